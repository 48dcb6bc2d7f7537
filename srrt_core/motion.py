"""Where to expect the target next. Shifts are complex numbers: NumPy is slow on so few values."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from srrt_core.geometry import Box, Point, has_turned

# Of the velocity across the picture. Raising it suits steady motion, and overshoots after a jerk.
_LEAD = 0.7
_LONGEST_LEAD = 1.9  # steps. A camera stops following a target that it cannot see.
# How quickly velocities and errors follow. Raising them suits sudden turns, and noisy boxes less.
_AGILITY, _FORGETTING = 0.6, 0.25
# Of its velocity, what an unseen target loses each step: from a steady one to an erratic one.
# Lowering them suits traffic, and overshoots.
_LEAST_DRAG, _MOST_DRAG = 0.02, 0.1
_LONGEST_STEP = 5.0  # in steps. Over a longer gap, a velocity is neither measured nor trusted.
_FIRST_ERROR = 0.3
# The camera's measured motion is distrusted once its forecast has this many times the other's error
# and a fair one besides, as when it flips between a crowd and the ground.
_CLEAR_LEAD, _FAIR_ERROR = 4.0, 0.2**2
_LEAST_MISS, _WORST_MISS = 1e-4, 4.0
# How quickly the expected size follows. A half-hidden target must not narrow its own search.
_GROWTH, _SHRINKAGE = 0.5, 0.1
_MOST_LAG = 1.25  # beyond this many times the size seen, it follows quickly all the same
# A region around a tinier or thinner box would hold no context, and be left within one frame.
_LEAST_SIDE = 12.0
_MOST_ELONGATION = 4.0
_MOST_THICKENING = 2.5  # beyond it, a pole would be too thin in the crop to be seen
_MOST_SQUARING = 1.6  # raising it reaches further, and distorts the target more


def roomy(box: Box) -> Box:
    """The box, enlarged if need be to one that a search region can be built on."""
    short, long = sorted(box[2:])
    least = max(_LEAST_SIDE, min(long / _MOST_ELONGATION, short * _MOST_THICKENING))
    return box.thickened(least)


def squarer(box: Box) -> Box:
    """For a wide search: a thin target strays no less across its width than along it."""
    short, long = sorted(box[2:])
    least = min(math.sqrt(short * long), _MOST_SQUARING * short)
    return box.thickened(least)


def _steadied(side: float, seen: float) -> float:
    steadied = side + (seen - side) * (_GROWTH if seen > side else _SHRINKAGE)
    return min(steadied, max(_MOST_LAG * seen, (side + _MOST_LAG * seen) / 2))


def _clipped(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def _in_sides(shift: complex, box: Box) -> complex:
    return complex(shift.real / box.width, shift.imag / box.height)


class _Forecaster(NamedTuple):
    velocity: complex = 0j
    """In pixels a step."""
    error: float = _FIRST_ERROR**2
    """The mean square, in the target's size."""

    def taught(self, velocity: complex, miss: complex) -> _Forecaster:
        square = _clipped(abs(miss) ** 2, _LEAST_MISS, _WORST_MISS)
        return _Forecaster(
            self.velocity + _AGILITY * (velocity - self.velocity),
            self.error + _FORGETTING * (square - self.error),
        )

    def coasted(self, steps: float, box: Box) -> complex:
        """How far it has gone unseen."""
        unsteadiness = self.error / (self.error + abs(_in_sides(self.velocity, box)) ** 2)
        drag = max(_MOST_DRAG * unsteadiness, _LEAST_DRAG)
        return self.velocity * (1 - (1 - drag) ** steps) / drag

    def hastened(self, factor: float) -> _Forecaster:
        return _Forecaster(self.velocity * factor, self.error)


@dataclass(frozen=True, eq=False)
class Motion:
    """Two forecasts, weighted by how well each has done lately.

    One takes the target to keep its way across the picture, as when the camera follows it. The
    other takes it to keep its way over the ground, and adds the camera's own motion.
    """

    box: Box
    """The last position, with a steadied size."""
    time: float | None = None
    interval: float | None = None
    """The seconds of a step: those between two frames, when the target was last seen in both."""
    steps: float = 0.0
    """Since the last sighting."""
    panned: complex | None = 0j
    """How far the scenery has moved since; None if that is unknown."""
    across: _Forecaster = field(default_factory=_Forecaster)
    over: _Forecaster = field(default_factory=_Forecaster)

    def seconds_until(self, time: float | None) -> float:
        """0 if either time is unknown, or the clock stood still or was set back."""
        return 0.0 if time is None or self.time is None else max(time - self.time, 0.0)

    def entering(self, time: float | None, pan: Point | None) -> Motion:
        """One frame later, which is one step unless the times say otherwise."""
        elapsed = self.seconds_until(time)
        step = min(elapsed / self.interval, _LONGEST_STEP) if elapsed and self.interval else 1.0
        panned = None if pan is None or self.panned is None else self.panned + complex(*pan)
        if self.steps and pan is None:
            panned = self.panned
        if self.steps or not elapsed:
            return replace(self, time=time, steps=self.steps + step, panned=panned)
        # From here on, a step is as long as this one.
        across, over = self.across.hastened(step), self.over.hastened(step)
        return Motion(self.box, time, elapsed, 1.0, panned, across, over)

    @cached_property
    def _forecasts(self) -> tuple[complex, complex]:
        """Each one's shift from the last position."""
        width, height = roomy(self.box)[2:]
        lead = _LEAD * self.across.velocity * min(self.steps, _LONGEST_LEAD)
        # The shift may have been the camera's jerk, so the last place stays in a narrow search.
        across = complex(_clipped(lead.real, -width, width), _clipped(lead.imag, -height, height))
        if self.panned is None:
            return across, across
        return across, self.panned + self.over.coasted(self.steps, roomy(self.box))

    @property
    def may_be_jerked(self) -> bool:
        """The forecast across the picture leads, but too narrowly to rule out a jerk."""
        return self.across.error <= self.over.error < _CLEAR_LEAD * self.across.error + _FAIR_ERROR

    @cached_property
    def places(self) -> list[Box]:
        """Where to expect it: between the forecasts, or if they are far apart at each in turn."""
        box, (across, over) = roomy(self.box), self._forecasts
        gap = over - across
        if abs(gap.real) > box.width or abs(gap.imag) > box.height:
            shifts = [across, over] if self.across.error <= self.over.error else [over, across]
        else:
            shifts = [across + gap * self.across.error / (self.across.error + self.over.error)]
        return [box.shifted(shift.real, shift.imag) for shift in shifts]

    @property
    def spread(self) -> float:
        """How far from its forecast the target typically is, in its own size."""
        error = min(self.across.error, math.inf if self.panned is None else self.over.error)
        return math.sqrt(error * max(self.steps, 1))

    def after(self, seen: Box) -> Motion:
        shift = complex(*seen.centre) - complex(*self.box.centre)
        steadied = Box.centred(*seen.centre, *map(_steadied, self.box[2:], seen[2:]))
        box = seen if has_turned(self.box, seen) else steadied
        misses = [_in_sides(each - shift, roomy(self.box)) for each in self._forecasts]
        across, over = self.across, self.over
        if self.steps >= _LONGEST_STEP:
            across, over = across.hastened(0), over.hastened(0)
        else:
            across = across.taught(shift / self.steps, misses[0])
            if self.panned is not None:
                over = over.taught((shift - self.panned) / self.steps, misses[1])
        return Motion(box, self.time, self.interval, across=across, over=over)

    def rescaled(self, before: Box, after: Box) -> Motion:
        """For a camera that changed its resolution from one frame size to another."""
        return Motion(self.box.relative_to(before).placed_in(after), self.time, self.interval)
