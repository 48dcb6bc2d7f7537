"""The shape of a `lite` network, as its checkpoint records it."""

from __future__ import annotations

from dataclasses import dataclass

REFERENCES = 2
STRIDE = 16  # pixels in a cell
TARGET_CELLS = 3.0  # across the target, typically


@dataclass(frozen=True)
class LiteSettings:
    width: int = 128
    head_blocks: int = 3
