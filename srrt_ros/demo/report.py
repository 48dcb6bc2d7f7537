"""Turns the tracker's answers into a video and a summary."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from statistics import mean, median

from srrt_core.datasets.frames import FrameSource
from srrt_core.geometry import Box
from srrt_core.rendering import VideoWriter, draw_track
from srrt_ros.demo.operator_node import Answer
from srrt_ros.messages import SECOND

_MAX_SPELLS_SHOWN = 12
_FEW_FRAMES = 0.7


def render(clip: FrameSource, answers: Mapping[int, Answer], path: Path) -> list[Answer | None]:
    """Write the video, and return each frame's answer. A skipped frame is left bare."""
    by_frame: list[Answer | None] = []
    with VideoWriter(path, clip.rate) as video:
        for frame in clip:
            answer = answers.get(round(frame.time * SECOND))
            by_frame.append(answer)
            video.write(draw_track(frame.image, answer.track) if answer else frame.image)
    return by_frame


def summarise(
    answers: Sequence[Answer | None], truth: Sequence[Box | None], timed: bool
) -> dict[str, str]:
    """`truth` may be empty. Latency means nothing unless the stamps were `timed` by the clock."""
    tracks = {index: answer.track for index, answer in enumerate(answers) if answer}
    spells = []
    for state, run in groupby(tracks, key=lambda index: tracks[index].state):
        indices = list(run)
        spells.append(f"{state} {indices[0]}-{indices[-1]}")
    if len(spells) > _MAX_SPELLS_SHOWN:
        spells[_MAX_SPELLS_SHOWN:] = [f"and {len(spells) - _MAX_SPELLS_SHOWN} more"]
    radii = [track.radius for track in tracks.values()]
    lines = {
        "Frames": f"{len(tracks)} processed of {len(answers)} published",
        "States": ", ".join(spells),
        "Radius": f"{median(radii):.1f} usually, {max(radii):.1f} at most",
    }
    pairs = [(track.box, truth[index]) for index, track in tracks.items() if index < len(truth)]
    if overlaps := [box.overlap(true) if box else 0.0 for box, true in pairs if true]:
        lines["Overlap"] = f"{mean(overlaps):.2f} on average with the truth, while in view"
    if absent := [box for box, true in pairs if not true]:
        lines["Absent"] = f"reported lost in {absent.count(None)} of {len(absent)} frames"
    # Frame 0's answer includes the wait for the box.
    if timed and (latencies := sorted(1000 * answer.latency for answer in answers[1:] if answer)):
        slow = latencies[int(0.95 * len(latencies))]
        lines["Latency"] = (
            f"{median(latencies):.0f} ms median, {slow:.0f} ms at the 95th percentile"
        )
    if len(tracks) < _FEW_FRAMES * len(answers):
        lines["Note"] = "this computer is slow or busy; --lockstep shows tracking on every frame"
    return lines
