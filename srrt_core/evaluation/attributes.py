"""Groups sequences by what makes them hard."""

from __future__ import annotations

import itertools
from collections.abc import Collection

from srrt_core.datasets.sequence import Sequence
from srrt_core.evaluation.trace import Sampling

_FAST_RADIUS = 2.0
"""The paper's narrowest search. A target that leaves it between two frames moved fast."""
_LARGE_CHANGE = 2.0
_SMALL_AREA = 1000.0


def group_by_attribute(sequences: Collection[Sequence]) -> dict[str, set[str]]:
    """The names of the sequences that have each attribute: their dataset's own, else derived."""
    annotated = {sequence.dataset for sequence in sequences if sequence.attributes}
    groups: dict[str, set[str]] = {}
    for sequence in sequences:
        own = sequence.dataset in annotated
        for attribute in sequence.attributes if own else derive_attributes(sequence):
            groups.setdefault(attribute, set()).add(sequence.name)
    return dict(sorted(groups.items()))


def derive_attributes(sequence: Sequence) -> frozenset[str]:
    start, boxes = sequence.start, [box for box in sequence.boxes if box]

    def changed(ratio: float) -> bool:
        return not 1 / _LARGE_CHANGE <= ratio <= _LARGE_CHANGE

    found = {
        "absence": len(boxes) + len(sequence.unlabelled) < len(sequence.boxes),
        "aspect ratio change": any(
            changed(box.width / box.height * start.height / start.width) for box in boxes
        ),
        "fast motion": any(radius > _FAST_RADIUS for radius in needed_radii(sequence, Sampling())),
        "low resolution": any(box.area < _SMALL_AREA for box in boxes),
        "scale variation": any(changed(box.area / start.area) for box in boxes),
    }
    return frozenset(name for name, present in found.items() if present)


def needed_radii(sequence: Sequence, sampling: Sampling) -> list[float]:
    """For each two frames in a row that show the target, the least radius that keeps it."""
    boxes = [sequence.boxes[index] for index in sampling.indices(len(sequence.boxes))]
    return [last.radius_to_hold(box) for last, box in itertools.pairwise(boxes) if last and box]
