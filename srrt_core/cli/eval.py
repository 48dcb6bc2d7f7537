"""`srrt eval`: scores models, peers and a bag's recorded tracks on annotated sequences."""

from __future__ import annotations

import argparse
import logging
from pathlib import Path

from srrt_core.cli import experiment_options as options
from srrt_core.evaluation import tables
from srrt_core.evaluation.experiment import Outcome
from srrt_core.evaluation.recorded import RecordedRun, recorded_run
from srrt_core.evaluation.results import Results
from srrt_core.evaluation.submission import check_submittable, write_submissions
from srrt_core.evaluation.trace import Trace
from srrt_core.settings import TrackerSettings

logger = logging.getLogger(__name__)

RECORDED = "recorded"
"""The label of the tracks in a bag. As the only `--model`, it runs no tracker."""

_BREAKDOWNS = {"sequence": tables.sequence_table, "attribute": tables.attribute_table}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_experiment_options(parser)
    add = parser.add_argument
    add("--by", action="append", default=[], choices=_BREAKDOWNS, help="also print AUC by this")
    add("--submit", type=Path, metavar="FOLDER", help="write GOT-10k or TrackingNet archives here")


def run(arguments: argparse.Namespace) -> int:
    names = arguments.models or [TrackerSettings.model]
    contenders = options.contenders(arguments, (name for name in names if name != RECORDED))
    sequences, broken = options.select_sequences(arguments)
    experiment = options.plan_experiment(arguments, sequences)
    if arguments.submit:
        check_submittable(sequences, broken, experiment.sampling)
    recorded = {s.name: found for s in sequences if (found := recorded_run(s))}
    if RECORDED in names and not recorded:
        raise ValueError(f"{arguments.path} holds no bag with recorded tracks")

    outcomes = experiment.run(contenders)
    if recorded:
        outcomes[RECORDED] = Outcome({name: _as_trace(found) for name, found in recorded.items()})
    results = Results(sequences, experiment.sampling, outcomes)

    overview = tables.overview(results)
    for table in [*overview, *(_BREAKDOWNS[by](results) for by in arguments.by)]:
        print(table.markdown())
    for name, found in recorded.items():
        print(f"Recorded in {name}\n\n{found.describe()}\n")
    figures = results.as_json()
    for own in figures.values():
        own["failures"] = own["failures"] | {sequence.name: sequence.reason for sequence in broken}
    for name, found in recorded.items():
        figures[RECORDED]["by_sequence"][name]["recording"] = found.summary
    options.write_json(arguments, figures)
    if arguments.submit:
        for archive in write_submissions(results, arguments.submit):
            logger.info("wrote %s", archive)
    return options.conclude(arguments, results, overview, broken)


def _as_trace(recording: RecordedRun) -> Trace:
    return Trace.untimed(recording.indices, recording.tracks, device=RECORDED)
