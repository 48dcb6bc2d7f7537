"""`srrt track`: follows one target through a video, an image folder, a bag or a camera."""

from __future__ import annotations

import argparse
import csv
import itertools
import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from srrt_core.cli.options import add_tracker_options, at_least, box_argument, tracker_settings
from srrt_core.cli.outputs import refuse_to_overwrite
from srrt_core.console.access import Access
from srrt_core.console.board import Board, Health
from srrt_core.console.footage import OperatedFootage
from srrt_core.console.options import add_console_options
from srrt_core.datasets.folders import split_part
from srrt_core.datasets.footage import Footage, choose_footage
from srrt_core.datasets.frames import is_camera, is_video
from srrt_core.datasets.layouts import find_sequences, plain
from srrt_core.datasets.source import Frame
from srrt_core.datasets.track_file import COLUMNS
from srrt_core.geometry import Box
from srrt_core.inputs import checked_box, checked_frame
from srrt_core.rendering import VideoWriter, check_writable, draw_track
from srrt_core.track import State, Track
from srrt_core.tracker import Tracker

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", help="a video, an image folder, a bag, BAG:/topic, a camera's index or a URL")
    marking = parser.add_mutually_exclusive_group()
    marking.add_argument(
        "--box",
        type=box_argument,
        metavar="X,Y,W,H",
        help="the target's top-left corner and size in the first frame, in pixels; without it, "
        "a bag's init message, the first box of the ground truth beside the source, or else "
        "what you mark in the browser",
    )
    marking.add_argument(
        "--console",
        action="store_true",
        help="mark the target in the browser, whatever is recorded",
    )
    add("--out", type=Path, metavar="FILE", help="write the CSV here, not to standard output")
    add("--render", type=Path, metavar="VIDEO", help="write a video that shows the tracking")
    add("--start", type=at_least(0), default=0, metavar="N", help="mark the target on frame N")
    add("--every", type=at_least(1), default=1, metavar="N", help="keep every Nth frame")
    add("--max-frames", type=at_least(1), metavar="N", help="stop after N kept frames")
    add("--rate", type=float, metavar="HZ", help="the frame rate of an image folder (default: 30)")
    add("--target", metavar="NAME", help="which of a bag's or a folder's sequences to track")
    add_tracker_options(parser)
    add_console_options(parser)


def run(arguments: argparse.Namespace) -> int:
    try:
        _track(arguments)
    except BrokenPipeError:
        # The reader has had enough, as `head` does. Python would complain as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _track(arguments: argparse.Namespace) -> None:
    settings = tracker_settings(arguments)
    footage = _choose_footage(arguments)
    _check_outputs([file for file in (arguments.out, arguments.render) if file], footage)
    if arguments.out and is_video(arguments.out):
        raise ValueError(f"--out writes a CSV file; for a video, give --render {arguments.out}")
    tally = _Tally()
    with ExitStack() as stack:
        rate = footage.frames.rate / arguments.every
        video = (
            stack.enter_context(VideoWriter(arguments.render, rate)) if arguments.render else None
        )
        frames = footage.frames.read(itertools.count(arguments.start, arguments.every))
        first = next(frames, None)
        if first is None:
            raise ValueError(f"{arguments.source} ends before frame {arguments.start}")
        checked_frame(first.image)
        if footage.box:
            if (inside := checked_box(footage.box, first.image)) != footage.box:
                logger.warning("the box overhangs the frame; tracking %g,%g,%g,%g", *inside)
            follow = partial(_follow, box=footage.box)
        else:
            operated = stack.enter_context(_console(arguments))
            follow = partial(operated.follow, live=footage.frames.live)

        # Loading takes seconds, so it comes after the checks; and no old result is lost to it.
        tracker = Tracker(**asdict(settings))
        out = sys.stdout
        if arguments.out:
            out = stack.enter_context(arguments.out.open("w", encoding="utf-8", newline=""))
        write_row = _row_writer(out, footage.frames.stamps)
        stack.enter_context(_sigterm_as_ctrl_c())
        stack.callback(tally.report)
        tracks = follow(tracker, itertools.chain([first], frames))
        progress = stack.enter_context(_progress(arguments, footage))
        for frame, track in itertools.islice(tracks, arguments.max_frames):
            write_row(frame, track)
            if video:
                video.write(draw_track(frame.image, track))
            tally.add(track)
            progress.set_postfix_str(str(track.state), refresh=False)
            progress.update()


def _choose_footage(arguments: argparse.Namespace) -> Footage:
    choose = partial(
        choose_footage, arguments.source, arguments.box, arguments.target, arguments.rate
    )
    try:
        footage = choose(to_draw=arguments.console)
    except ValueError:
        if arguments.box or arguments.target or _holds_a_box(arguments.source):
            raise
        return choose(to_draw=True)
    if arguments.start and not (arguments.box or arguments.console):
        raise ValueError("--start needs --box or --console, to mark the target in that frame")
    return footage


def _holds_a_box(source: str) -> bool:
    """A ground truth that cannot be read counts, since a script must fail on it and not wait."""
    if is_camera(source):
        return False
    path, _ = split_part(source)
    inside = plain.truths_in(path) if path.is_dir() else []
    if inside or plain.truths_beside(path) or plain.shared_truth(path):
        return True
    try:
        return bool(find_sequences(source)[0])
    except ValueError:
        return False


@contextmanager
def _console(arguments: argparse.Namespace) -> Iterator[OperatedFootage]:
    from srrt_core.console.server import Console  # Only the page needs a web server.

    board = Board()
    board.health = Health(trouble="the model is loading")
    operated = OperatedFootage(board)
    with Console(board, operated, Access(arguments.host), arguments.port) as console:
        logger.info("mark the target at %s", console.url)
        yield operated
        console.note_video_ended()


def _follow(tracker: Tracker, frames: Iterator[Frame], box: Box) -> Iterator[tuple[Frame, Track]]:
    first = next(frames)
    yield first, tracker.init(first.image, box)
    for frame in frames:
        yield frame, tracker.update(frame.image, frame.time)


@dataclass
class _Tally:
    frames: int = 0
    lost: int = 0

    def add(self, track: Track) -> None:
        self.frames += 1
        self.lost += track.state is State.LOST

    def report(self) -> None:
        logger.info("the target was lost in %d of %d frames", self.lost, self.frames)


def _check_outputs(outputs: list[Path], footage: Footage) -> None:
    if len({file.resolve() for file in outputs}) < len(outputs):
        raise ValueError("--out and --render name the same file")
    for file in outputs:
        check_writable(file)
        refuse_to_overwrite(file, footage.inputs)


def _row_writer(out: TextIO, stamps: tuple[int, ...]) -> Callable[[Frame, Track], None]:
    table = csv.writer(out, lineterminator="\n")
    header = [*COLUMNS, "times_refound"]
    table.writerow([*header, "stamp"] if stamps else header)

    def write(frame: Frame, track: Track) -> None:
        box = [f"{value:.2f}" for value in track.box] if track.box else [""] * 4
        row = [frame.index, f"{frame.time:.4f}", *box]
        row += [f"{track.score:.3f}", track.state, f"{track.radius:.2f}", track.times_refound]
        if stamps:
            row.append("{}.{:09d}".format(*divmod(stamps[frame.index], 10**9)))
        table.writerow(row)
        out.flush()  # A row outlives Ctrl-C, and reaches a pipe while it is fresh.

    return write


def _progress(arguments: argparse.Namespace, footage: Footage) -> tqdm:
    total, count = arguments.max_frames, footage.frames.count
    if count is not None:
        total = len(range(arguments.start, count, arguments.every)[:total])
    # Rows on the terminal are their own progress, and would tear the bar.
    rows_are_shown = arguments.out is None and sys.stdout.isatty()
    # A log gets an update now and then.
    interval = 0.1 if sys.stderr.isatty() else 10
    return tqdm(total=total, unit="frame", mininterval=interval, disable=rows_are_shown)


@contextmanager
def _sigterm_as_ctrl_c() -> Iterator[None]:
    """A video that is not closed cannot be played."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
