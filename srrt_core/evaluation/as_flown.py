"""Repeats the live node's calls of the library on a bag's images, and compares the answers."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from srrt_core.datasets.bags.flight import Flight, StartEvent, Step
from srrt_core.datasets.bags.record import SECOND
from srrt_core.datasets.bags.sequences import BagSequence
from srrt_core.datasets.sequence import Sequence
from srrt_core.evaluation.trace import Trace
from srrt_core.geometry import Box, Image
from srrt_core.pixels import decode_compressed
from srrt_core.settings import TrackerSettings
from srrt_core.track import Track
from srrt_core.tracker import Tracker

# Pixels by which two boxes may differ and count as the same, for the rounding of float32.
_SAME_PIXELS = 0.01
# Two boxes that overlap less are on different things. Raising it reports more of the jitter that
# JPEG or another processor causes.
_DIVERGED_OVERLAP = 0.5


@dataclass(frozen=True)
class Pair:
    """The two answers to one step."""

    step: int
    frame: int
    """Among the bag's images, from 0."""
    stamp: int
    flown: Box | None
    replayed: Box | None

    @property
    def is_same(self) -> bool:
        if self.flown is None or self.replayed is None:
            return self.flown is self.replayed
        return math.dist(self.flown, self.replayed) <= _SAME_PIXELS

    @property
    def has_diverged(self) -> bool:
        if self.flown is None or self.replayed is None:
            return self.flown is not self.replayed
        return self.flown.overlap(self.replayed) < _DIVERGED_OVERLAP

    def __str__(self) -> str:
        flown, replayed = (
            ", ".join(f"{value:.2f}" for value in box).join("()") if box else "LOST"
            for box in (self.flown, self.replayed)
        )
        stamp = f"{self.stamp // SECOND}.{self.stamp % SECOND:09}"
        return (
            f"step {self.step}, frame {self.frame}, stamp {stamp}: "
            f"flown {flown}, replayed {replayed}"
        )


@dataclass(frozen=True)
class Replay:
    pairs: tuple[Pair, ...]
    trace: Trace
    """The replayed answers, by the sequence's frames."""
    unlike: tuple[str, ...]
    """The ways in which this replay is known not to be the flight."""

    @property
    def first_difference(self) -> Pair | None:
        return next((pair for pair in self.pairs if not pair.is_same), None)

    @property
    def first_divergence(self) -> Pair | None:
        return next((pair for pair in self.pairs if pair.has_diverged), None)

    def summary(self) -> dict[str, Any]:
        """Fit for JSON."""
        return {
            "steps": len(self.pairs),
            "identical": sum(pair.is_same for pair in self.pairs),
            "first_difference": self.first_difference and asdict(self.first_difference),
            "first_divergence": self.first_divergence and asdict(self.first_divergence),
            "unlike_the_flight": list(self.unlike),
        }

    def describe(self) -> str:
        """The summary as lines for a terminal."""
        rows = [
            ("steps", "{steps} replayed, {identical} identical".format(**self.summary())),
            ("first difference", self.first_difference or "none"),
            ("first divergence", self.first_divergence or "none"),
            *(("unlike the flight", reason) for reason in self.unlike),
        ]
        return "\n".join(f"{name:<19}{text}" for name, text in rows)


class Replayer:
    def __init__(self, changes: Mapping[str, Any]) -> None:
        """`changes` are fields of `TrackerSettings` that replace the flight's."""
        self._changes = changes
        self._loaded: dict[TrackerSettings, Tracker] = {}

    def replay(self, sequence: Sequence) -> Replay:
        """Raises `ValueError` if the bag lacks what that takes."""
        if not isinstance(sequence, BagSequence) or sequence.flight is None:
            raise ValueError(
                "no event tells of its start; record the tracker's ~/events and ~/tracks, "
                "as `srrt-ros recorder` does"
            )
        flight, frames = sequence.flight, sequence.flight.frames
        frames.require_images()
        if not any(frames.stamps):
            raise ValueError("the images have no stamps to tell which of them the node processed")
        tracker = self._tracker_for(flight.start)
        first = tracker.init(_first_image(flight), flight.start.point or flight.start.box)

        pairs, scored = [], {0: first}
        offset = frames.shots.index(sequence.frames.shots[0])
        for step, index, image in _steps_with_images(flight):
            track = self._repeat(tracker, step, image)
            pairs.append(Pair(step.number, index, step.stamp, step.box, track.box))
            if 0 < index - offset < sequence.frames.count:
                scored[index - offset] = replace(track, silhouette=None)
        trace = Trace.untimed(scored, scored.values(), tracker.device)
        return Replay(tuple(pairs), trace, tuple(self._unlike(flight, tracker, pairs)))

    def _tracker_for(self, start: StartEvent) -> Tracker:
        names = [setting.name for setting in fields(TrackerSettings)]
        flown = {name: start.settings[name] for name in names if name in start.settings}
        # The robot's GPU may not be here, and a GPU here would not repeat a CPU's answers.
        flown["device"] = "cpu" if start.device.startswith("cpu") else "auto"
        settings = TrackerSettings(**flown | dict(self._changes))
        if settings not in self._loaded:
            self._loaded[settings] = Tracker(**asdict(settings))
        return self._loaded[settings].spawn()

    def _repeat(self, tracker: Tracker, step: Step, image: Image) -> Track:
        tracker.retune(
            radius=self._changes.get("radius", step.fixed_radius),
            redetect=self._changes.get("redetect", step.redetect),
        )
        return tracker.update(image, step.time)

    def _unlike(self, flight: Flight, tracker: Tracker, pairs: list[Pair]) -> Iterator[str]:
        start = flight.start
        last = max((step.number for step in flight.steps), default=0)
        if left_out := sorted(set(range(1, last + 1)) - {pair.step for pair in pairs}):
            yield (
                f"the bag lacks the image or the track of {len(left_out)} of {last} steps, "
                f"first of step {left_out[0]}"
            )
        if tracker.weights_hash != start.weights_hash:
            yield f"the weights are {tracker.weights_hash[:12]}, not {start.weights_hash[:12]}"
        if tracker.device != start.device:
            yield f"it ran on {tracker.device}, not {start.device}"
        for name, value in self._changes.items():
            # Those three show above, where they matter.
            if name not in ("weights", "device", "threads") and value != start.settings.get(name):
                yield f"{name} is {value}, not {start.settings.get(name)}"
        if flight.frames.lossy and not all(pair.is_same for pair in pairs):
            yield "the images are JPEG; of a raw camera, `--images png` records the exact pixels"


def _first_image(flight: Flight) -> Image:
    start = flight.start
    if start.image:
        return decode_compressed(start.image)
    index = flight.frames.stamped(start.stamp, start.received)
    if index is None:
        raise ValueError("the bag lacks the image that it was started on; start recording earlier")
    [frame] = flight.frames.read([index])
    return frame.image


def _steps_with_images(flight: Flight) -> Iterator[tuple[Step, int, Image]]:
    """Each step whose image the bag has, with that image and its index."""
    frames = flight.frames
    at: dict[int, list[Step]] = {}
    reached = 0
    for step in flight.steps:
        index = frames.stamped(step.stamp, step.received)
        # An earlier one is of a previous pass of a looping bag.
        if index is not None and index >= reached:
            at.setdefault(index, []).append(step)
            reached = index
    for frame in frames.read(at):
        for step in at[frame.index]:
            yield step, frame.index, frame.image
