"""Where to expect the target next."""

from __future__ import annotations

from dataclasses import dataclass, replace

from srrt_core.geometry import Box

# Of the last velocity. Raising it suits steady motion, and overshoots after a jerk.
_LEAD = 0.5
_LONGEST_LEAD = 3.0  # in the intervals over which the velocity was measured
# How quickly the expected size follows. A half-hidden target must not narrow its own search.
_GROWTH, _SHRINKAGE = 0.5, 0.1
# A region around a tinier or thinner box would hold no context, and be left within one frame.
_LEAST_SIDE = 12.0
_MOST_ELONGATION = 4.0
_MOST_THICKENING = 2.5  # beyond it, a pole would be too thin in the crop to be seen


def roomy(box: Box) -> Box:
    """The box, enlarged if need be to one that a search region can be built on."""
    short, long = sorted(box[2:])
    least = max(_LEAST_SIDE, min(long / _MOST_ELONGATION, short * _MOST_THICKENING))
    return Box.centred(*box.centre, max(box.width, least), max(box.height, least))


def _steadied(side: float, seen: float) -> float:
    return side + (seen - side) * (_GROWTH if seen > side else _SHRINKAGE)


@dataclass(frozen=True)
class Motion:
    box: Box
    """The last position, with a steadied size."""
    time: float | None = None
    shift: tuple[float, float] = (0.0, 0.0)
    """In pixels, from the position before."""
    interval: float | None = None
    """The seconds that the shift took."""

    def _since(self, time: float | None) -> float | None:
        """None if either time is unknown, or the clock stood still or was set back."""
        return None if time is None or self.time is None or time <= self.time else time - self.time

    def expect(self, time: float | None) -> Box:
        elapsed = self._since(time)
        steps = min(elapsed / self.interval, _LONGEST_LEAD) if elapsed and self.interval else 1.0
        box = roomy(self.box)
        # The shift may have been the camera's jerk, so the last place stays in a narrow search.
        x, y = (
            centre + min(max(shift * steps * _LEAD, -side), side)
            for centre, shift, side in zip(box.centre, self.shift, box[2:], strict=True)
        )
        return box.moved_to(x, y)

    def after(self, seen: Box, time: float | None) -> Motion:
        (x, y), (last_x, last_y) = seen.centre, self.box.centre
        width, height = map(_steadied, self.box[2:], seen[2:])
        shift = x - last_x, y - last_y
        return Motion(Box.centred(x, y, width, height), time, shift, self._since(time))

    def stopped(self) -> Motion:
        return replace(self, shift=(0.0, 0.0))

    def rescaled(self, before: Box, after: Box) -> Motion:
        """For a camera that changed its resolution from one frame size to another."""
        return replace(self.stopped(), box=self.box.relative_to(before).placed_in(after))
