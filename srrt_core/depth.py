"""A target's depth, from a depth image that is aligned with the tracked one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from srrt_core.lens import same_shape
from srrt_core.track import Track

# Each encoding's sample, and the metres in one unit of it.
_ENCODINGS = {"16UC1": ("u2", 0.001), "mono16": ("u2", 0.001), "32FC1": ("f4", 1.0)}
_SATURATED = 65535  # some 16-bit sensors' word for "too far"
_GRID = 32  # samples along each side of the box, which bound the cost for a large target
# Of the box's sides, the middle part that is taken for the target if there is no mask. Raising it
# finds more valid pixels, and more background.
_CORE = 0.5


@dataclass(frozen=True, eq=False)
class DepthImage:
    samples: NDArray[Any]
    unit: float
    """In metres."""

    @classmethod
    def decode(
        cls, data: Any, encoding: str, height: int, width: int, step: int, big_endian: bool = False
    ) -> DepthImage:
        """A view of a buffer whose rows are `step` bytes apart."""
        if encoding not in _ENCODINGS:
            raise ValueError(f"unknown depth encoding {encoding!r}; use {', '.join(_ENCODINGS)}")
        kind, unit = _ENCODINGS[encoding]
        sample = np.dtype((">" if big_endian else "<") + kind)
        if min(height, width) < 1 or step < width * sample.itemsize or len(data) < height * step:
            raise ValueError(
                f"{len(data)} bytes with step {step} are not a {width}x{height} {encoding} image"
            )
        return cls(np.ndarray((height, width), sample, data, strides=(step, sample.itemsize)), unit)

    def depth_of(self, track: Track, frame_size: tuple[int, int]) -> float | None:
        """Metres along the optical axis: the median of the valid pixels on the target, if any."""
        height, width = self.samples.shape
        if not same_shape((width, height), frame_size):
            raise ValueError(
                f"{width}x{height} depth is not aligned with {frame_size[0]}x{frame_size[1]} images"
            )
        if track.box is None:
            return None
        box = track.box if track.silhouette else track.box.scaled(_CORE)
        steps = (np.arange(_GRID) + 0.5) / _GRID
        points = box[:2] + np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2) * box[2:]
        if track.silhouette:
            points = points[track.silhouette.covers(points)]
        cells = np.array([width, height])
        columns, rows = (points / frame_size * cells).astype(int).clip(0, cells - 1).T
        values = self.samples[rows, columns]
        valid = values[np.isfinite(values) & (values > 0) & (values != _SATURATED)]
        return float(np.median(valid)) * self.unit if valid.size else None
