"""From pixels to directions. Axes are a camera's optical ones: x right, y down, z forward."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from srrt_core.geometry import Box

# By their names in ROS's `sensor_msgs/CameraInfo`, with how many coefficients each takes.
_COEFFICIENTS = {"plumb_bob": 5, "rational_polynomial": 8, "equidistant": 4, "fisheye": 4}
_FISHEYES = ("equidistant", "fisheye")
_NEWTON_STEPS = 30
_TOLERANCE = 1e-9
_NUDGE = 1e-6  # for derivatives
# How far two aspect ratios may differ and still be one view, rounded to whole pixels.
_ASPECT_TOLERANCE = 0.01
# In pixels. A box this near to the frame's edge may show only part of its target.
_EDGE_MARGIN = 1.0


class Vector(NamedTuple):
    x: float
    y: float
    z: float

    def scaled(self, factor: float) -> Vector:
        return Vector(self.x * factor, self.y * factor, self.z * factor)


def same_shape(first: tuple[float, float], second: tuple[float, float]) -> bool:
    """Whether one width and height is the other, scaled."""
    return math.isclose(first[0] * second[1], first[1] * second[0], rel_tol=_ASPECT_TOLERANCE)


@dataclass(frozen=True)
class Lens:
    """A calibration as OpenCV and ROS state it, in which a pixel's centre is a whole number.

    One that cannot be used raises `ValueError`.
    """

    focal: tuple[float, float]
    centre: tuple[float, float]
    size: tuple[int, int]
    """The width and height of the images that it describes."""
    model: str = "plumb_bob"
    distortion: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, (*self.focal, *self.centre, *self.distortion))):
            raise ValueError("the calibration holds a number that is not finite")
        if min(self.focal) <= 0:
            raise ValueError("the camera is not calibrated: its focal length is not positive")
        if min(self.size) <= 0:
            raise ValueError("the calibration states no image size")
        if any(self.distortion[_COEFFICIENTS.get(self.model, 0) :]):
            known = ", ".join(f"{name} with {count}" for name, count in _COEFFICIENTS.items())
            raise ValueError(
                f"cannot undo {self.model!r} with {len(self.distortion)} coefficients; use {known}"
            )

    def cropped(self, x: int, y: int, width: int, height: int) -> Lens:
        return replace(self, centre=(self.centre[0] - x, self.centre[1] - y), size=(width, height))

    def resized(self, size: tuple[int, int]) -> Lens:
        """For the same view in more or fewer pixels."""
        across, down = size[0] / self.size[0], size[1] / self.size[1]
        return replace(
            self,
            focal=(self.focal[0] * across, self.focal[1] * down),
            centre=((self.centre[0] + 0.5) * across - 0.5, (self.centre[1] + 0.5) * down - 0.5),
            size=size,
        )

    def bearing(self, x: float, y: float) -> Vector | None:
        """The unit vector to a point given as a `Box` would; None where no ray reaches it."""
        seen = complex(
            (x - 0.5 - self.centre[0]) / self.focal[0], (y - 0.5 - self.centre[1]) / self.focal[1]
        )
        try:
            ideal = self._undistort(seen)
        except ArithmeticError:
            return None
        if self.model not in _FISHEYES:
            return Vector(ideal.real, ideal.imag, 1).scaled(1 / math.hypot(abs(ideal), 1))
        # A fisheye's ideal radius is the angle from the axis, which may pass a right angle.
        angle = abs(ideal)
        sideways = ideal * math.sin(angle) / angle if angle else 0j
        return Vector(sideways.real, sideways.imag, math.cos(angle)) if angle < math.pi else None

    def distance(self, box: Box, width: float | None, height: float | None) -> float | None:
        """How far away a target of that real width or height fills `box`, in the same unit.

        A side that the frame's edge cuts short is not used. None if that leaves neither.
        """
        x, y = box.centre
        spans = []
        if width and min(box.x, self.size[0] - box.right) > _EDGE_MARGIN:
            spans.append((width, self.bearing(box.x, y), self.bearing(box.right, y)))
        if height and min(box.y, self.size[1] - box.bottom) > _EDGE_MARGIN:
            spans.append((height, self.bearing(x, box.y), self.bearing(x, box.bottom)))
        # Two unit vectors' sum and difference are as the cosine and sine of half their angle.
        distances = [
            side / 2 * math.dist(first, last.scaled(-1)) / math.dist(first, last)
            for side, first, last in spans
            if first and last and first != last
        ]
        return math.prod(distances) ** (1 / len(distances)) if distances else None

    def _distort(self, point: complex) -> complex:
        terms = (*self.distortion, *[0.0] * 8)
        r2 = abs(point) ** 2
        if self.model in _FISHEYES:
            k1, k2, k3, k4 = terms[:4]
            return point * (1 + r2 * (k1 + r2 * (k2 + r2 * (k3 + r2 * k4))))
        k1, k2, p1, p2, k3, k4, k5, k6 = terms[:8]
        radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))
        x, y = point.real, point.imag
        return point * radial + complex(
            2 * p1 * x * y + p2 * (r2 + 2 * x * x), p1 * (r2 + 2 * y * y) + 2 * p2 * x * y
        )

    def _undistort(self, seen: complex) -> complex:
        """By Newton's method: OpenCV's few fixed steps stop short in a wide lens's corners."""
        point = seen
        for _ in range(_NEWTON_STEPS):
            here = self._distort(point)
            across = (self._distort(point + _NUDGE) - here) / _NUDGE
            down = (self._distort(point + _NUDGE * 1j) - here) / _NUDGE
            area, error = _cross(across, down), seen - here
            if abs(error) < _TOLERANCE:
                # Beyond the calibrated field the polynomial folds over, and has false solutions.
                if area > 0 and across.real > 0:
                    return point
                break
            point += complex(_cross(error, down), _cross(across, error)) / area
        raise ArithmeticError("no ray is bent to this point")


def _cross(first: complex, second: complex) -> float:
    return first.real * second.imag - first.imag * second.real


def facing(bearing: Vector) -> tuple[float, float, float, float]:
    """The quaternion, as x, y, z and w, that turns x along `bearing` and z to the image's top.

    For a level camera that is the attitude of a robot that faces the target.
    """
    yaw = math.atan2(-bearing.x, bearing.z) / 2
    pitch = math.atan2(bearing.y, math.hypot(bearing.x, bearing.z)) / 2
    x, y = -math.sin(yaw) * math.sin(pitch), math.cos(yaw) * math.sin(pitch)
    z, w = math.sin(yaw) * math.cos(pitch), math.cos(yaw) * math.cos(pitch)
    # That turn is in a body's axes. This is its product with the one from optical axes to those.
    return (w + x - y - z) / 2, (x + y - z - w) / 2, (w + x + y + z) / 2, (w - x + y - z) / 2
