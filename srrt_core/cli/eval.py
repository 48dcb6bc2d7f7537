"""`srrt eval`: scores models, peers and a bag's recorded tracks on annotated sequences."""

from __future__ import annotations

import argparse
import logging
import math
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from srrt_core.cli import experiment_options as options
from srrt_core.cli.options import tracker_settings
from srrt_core.datasets.sequence import BAG, Sequence
from srrt_core.evaluation import tables
from srrt_core.evaluation.experiment import Outcome
from srrt_core.evaluation.hard_cases import HARD_CASES
from srrt_core.evaluation.hard_cases.excerpt import ONSET
from srrt_core.evaluation.recorded import RecordedRun, recorded_run
from srrt_core.evaluation.results import Results
from srrt_core.evaluation.submission import check_submittable, write_submissions
from srrt_core.evaluation.trace import Trace
from srrt_core.settings import TrackerSettings

if TYPE_CHECKING:
    from srrt_core.evaluation.as_flown import Replay

logger = logging.getLogger(__name__)

RECORDED = "recorded"
"""The label of the tracks in a bag. As the only `--model`, it runs no tracker."""
AS_FLOWN = "as-flown"
"""The label of a replay of those tracks."""

_BREAKDOWNS = {"sequence": tables.sequence_table, "attribute": tables.attribute_table}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_experiment_options(parser)
    add = parser.add_argument
    add("--by", action="append", default=[], choices=_BREAKDOWNS, help="also print AUC by this")
    add(
        "--hard",
        nargs="+",
        action="extend",
        default=[],
        choices=HARD_CASES,
        help="score these hard cases, made out of the sequences, in place of the sequences",
    )
    add("--submit", type=Path, metavar="FOLDER", help="write GOT-10k or TrackingNet archives here")
    add(
        "--as-flown",
        action="store_true",
        help="repeat a bag's live run, with its settings and on the frames that the node "
        "processed, and name the first divergence",
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.hard and (arguments.submit or arguments.as_flown or RECORDED in arguments.models):
        raise ValueError(
            f"--hard edits the frames, so it rules out --submit, --as-flown and --model {RECORDED}"
        )
    if arguments.hard and ((arguments.max_frames or math.inf) - 1) * arguments.every < ONSET:
        raise ValueError(f"a hard case begins at frame {ONSET}, and --max-frames stops before it")
    names = arguments.models or ([] if arguments.as_flown else [TrackerSettings.model])
    contenders = options.contenders(arguments, (name for name in names if name != RECORDED))
    sequences, broken = options.select_sequences(arguments, arguments.hard)
    experiment = options.plan_experiment(arguments, sequences)
    if arguments.submit:
        check_submittable(sequences, broken, experiment.sampling)
    recorded = {s.name: found for s in sequences if (found := recorded_run(s))}
    if RECORDED in names and not recorded:
        raise ValueError(f"{arguments.path} holds no bag with recorded tracks")
    if arguments.as_flown and not any(sequence.dataset == BAG for sequence in sequences):
        raise ValueError(f"--as-flown needs a bag, and {arguments.path} holds none")

    replays, unflown = _replay(arguments, sequences) if arguments.as_flown else ({}, {})
    outcomes = experiment.run(contenders)
    if recorded:
        outcomes[RECORDED] = Outcome({name: _as_trace(found) for name, found in recorded.items()})
    if arguments.as_flown:
        outcomes[AS_FLOWN] = Outcome({name: own.trace for name, own in replays.items()}, unflown)
    results = Results(sequences, experiment.sampling, outcomes)

    overview = tables.overview(results)
    for table in [*overview, *(_BREAKDOWNS[by](results) for by in arguments.by)]:
        print(table.markdown())
    for name, found in recorded.items():
        print(f"Recorded in {name}\n\n{found.describe()}\n")
    for name, replay in replays.items():
        print(f"As flown in {name}\n\n{replay.describe()}\n")
    figures = results.as_json()
    for own in figures.values():
        own["failures"] = own["failures"] | {sequence.name: sequence.reason for sequence in broken}
    for name, found in recorded.items():
        figures[RECORDED]["by_sequence"][name]["recording"] = found.summary
    for name, replay in replays.items():
        figures[AS_FLOWN]["by_sequence"][name]["replay"] = replay.summary()
    options.write_json(arguments, figures)
    if arguments.submit:
        for archive in write_submissions(results, arguments.submit):
            logger.info("wrote %s", archive)
    status = options.conclude(arguments, results, overview, broken)
    partings = {name: replay.first_divergence for name, replay in replays.items()}
    divergences = [f"{name} diverges at {pair}" for name, pair in partings.items() if pair]
    return options.exit_status(divergences) or status


def _replay(
    arguments: argparse.Namespace, sequences: list[Sequence]
) -> tuple[dict[str, Replay], dict[str, str]]:
    """By the sequence's name: the replays, and why there is none."""
    from srrt_core.evaluation.as_flown import Replayer  # Only a bag needs its libraries.

    settings = asdict(tracker_settings(arguments))
    replayer = Replayer({name: value for name, value in settings.items() if name in arguments})
    replays, failures = {}, {}
    for sequence in sequences:
        try:
            replays[sequence.name] = replayer.replay(sequence)
        except ValueError as error:
            failures[sequence.name] = str(error)
    return replays, failures


def _as_trace(recording: RecordedRun) -> Trace:
    return Trace.untimed(recording.indices, recording.tracks, device=RECORDED)
