"""The shape of a regulator's network, as its checkpoint records it, and what it is asked."""

from __future__ import annotations

from dataclasses import dataclass

BACKBONES = ("conv5", "resnet18", "resnet34", "resnet50")
REFERENCE_RADIUS = 2.0
CANDIDATE_RADIUS = 6.0
CLASSES = (2.0, 4.0, 6.0, 8.0)
"""The least radius that holds the target. The last stands for "not in the candidate region"."""


def class_of(needed_radius: float) -> int:
    return sum(needed_radius > radius for radius in CLASSES[:-1])


@dataclass(frozen=True)
class RegulatorSettings:
    backbone: str
    reference_size: int
    """In pixels; a multiple of 16."""
    width: int
    """The channels that are correlated."""
    points: bool = True
    """Its first map was taught where the target is, which the paper's is not. It learns sooner."""

    @property
    def candidate_size(self) -> int:
        return round(self.reference_size * CANDIDATE_RADIUS / REFERENCE_RADIUS)
