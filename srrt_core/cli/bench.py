"""`srrt bench`: times models and peers side by side."""

from __future__ import annotations

import argparse
import logging
import tempfile
from pathlib import Path

from srrt_core.cli import experiment_options as options
from srrt_core.cli.options import at_least
from srrt_core.datasets.sequence import Sequence
from srrt_core.errors import SetupError
from srrt_core.evaluation.bench.measurement import Measurement, measure
from srrt_core.evaluation.bench.resized import at_sizes
from srrt_core.evaluation.bench.scenes import SIZES, TARGETS, write_scenes
from srrt_core.evaluation.bench.summary import Summary
from srrt_core.evaluation.contender import Contender
from srrt_core.evaluation.peers import OPENCV_PEERS
from srrt_core.evaluation.trace import Sampling

logger = logging.getLogger(__name__)

_GENERATED_FRAMES = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", type=Path, nargs="?", help="sequences to time on; without it, generated scenes"
    )
    options.add_contender_options(parser)
    sizes = "frame sizes (default: all for generated scenes, and a path's own)"
    parser.add_argument("--sizes", nargs="+", type=str.lower, choices=SIZES, help=sizes)
    add = parser.add_argument_group("generated scenes").add_argument
    add("--targets", nargs="+", choices=TARGETS, help="target sizes (default: both)")
    add(
        "--frames",
        type=at_least(1),
        metavar="N",
        help=f"frames with the target in each scene (default: {_GENERATED_FRAMES})",
    )
    options.add_selection_options(parser)


def run(arguments: argparse.Namespace) -> int:
    contenders = options.contenders(arguments, arguments.models or default_models(arguments))
    sampling = Sampling(arguments.every, arguments.max_frames)
    with tempfile.TemporaryDirectory(prefix="srrt-bench-") as folder:
        scenes, problems = _scenes(arguments, Path(folder))
        # In turns, so that a machine whose speed wanders slows every scene alike.
        sequences = [each for turn in zip(*scenes.values(), strict=True) for each in turn]
        measurements = {}
        for contender in contenders:
            logger.info("timing %s", contender.label)
            result = measure(contender, sequences, sampling)
            if isinstance(result, Measurement):
                measurements[contender.label] = result
                problems += result.outcome.describe_failures(contender.label)
            elif _is_optional(contender, arguments) and isinstance(result, SetupError):
                logger.info("leaving it out: %s", result)
            else:
                problems.append(f"{contender.label} could not be timed: {result}")
    if measurements:
        summary = Summary(scenes, measurements)
        for table in summary.tables():
            print(table.markdown())
        options.write_json(arguments, summary.as_json())
    return options.exit_status(problems)


def default_models(arguments: argparse.Namespace) -> list[str]:
    """OpenCV's trackers, and every model: on the CPU and on a GPU, unless a device is named."""
    from srrt_core.catalogue import MODELS
    from srrt_core.runtime.devices import choose_device

    if "device" in arguments or choose_device("auto") == "cpu":
        return [*OPENCV_PEERS, *MODELS]
    on_both = (
        f"{name}:device={device}"
        for name, recipe in MODELS.items()
        for device in (("cpu", "cuda") if recipe.network else ("cpu",))
    )
    return [*OPENCV_PEERS, *on_both]


def _is_optional(contender: Contender, arguments: argparse.Namespace) -> bool:
    is_foreign = contender.is_peer or contender.settings.model == "vittrack"
    return is_foreign and not arguments.models


def _scenes(
    arguments: argparse.Namespace, folder: Path
) -> tuple[dict[str, list[Sequence]], list[str]]:
    """The sequences to time together, by a name for them, and what could not be read."""
    if arguments.path:
        return _real_scenes(arguments)
    if arguments.truth or arguments.sequences or arguments.exclude:
        raise ValueError("--truth, --sequences and --exclude need a path")
    sizes, targets = (
        dict.fromkeys(arguments.sizes or SIZES),
        dict.fromkeys(arguments.targets or TARGETS),
    )
    generated = write_scenes(folder, sizes, targets, arguments.frames or _GENERATED_FRAMES)
    return {sequence.name: [sequence] for sequence in generated}, []


def _real_scenes(arguments: argparse.Namespace) -> tuple[dict[str, list[Sequence]], list[str]]:
    if arguments.targets or arguments.frames:
        raise ValueError("--targets and --frames are for generated scenes, not a path")
    sequences, broken = options.select_sequences(arguments)
    scenes = {str(arguments.path): sequences}
    if arguments.sizes:
        sized, unreadable = at_sizes(sequences, arguments.sizes)
        scenes = {f"{arguments.path} at {size}": own for size, own in sized.items()}
        broken += unreadable
    return scenes, [*map(options.describe_broken, broken)]
