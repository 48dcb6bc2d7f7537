"""`srrt analyse`: runs one of the paper's analyses."""

from __future__ import annotations

import argparse
import logging

from srrt_core.cli import experiment_options as options
from srrt_core.evaluation.analyses import ANALYSES
from srrt_core.evaluation.contender import Contender
from srrt_core.evaluation.results import RESULTS_FORMAT
from srrt_core.settings import TrackerSettings

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    listing = "; ".join(f"{name}: {summary}" for name, (_, summary) in ANALYSES.items())
    parser.add_argument("analysis", choices=ANALYSES, metavar="NAME", help=listing)
    options.add_experiment_options(parser, without={"radius", "redetect"})


def run(arguments: argparse.Namespace) -> int:
    model = _only_model(arguments)
    found, broken = options.select_sequences(arguments)
    sequences = [sequence for sequence in found if sequence.boxes]
    if not sequences:
        raise ValueError(f"an analysis needs every frame's truth, and {arguments.path} has none")
    if len(sequences) < len(found):
        logger.info("leaving out %d sequences with no ground truth", len(found) - len(sequences))

    analyse, _ = ANALYSES[arguments.analysis]
    findings = analyse(options.plan_experiment(arguments, sequences), model)

    for table in findings.tables:
        print(table.markdown())
    figures = {
        "format": RESULTS_FORMAT,
        "analysis": arguments.analysis,
        "model": model.label,
        "tables": {table.title: table.as_json() for table in findings.tables},
        "series": findings.series,
        "runs": findings.results.as_json(),
    }
    options.write_json(arguments, figures)
    return options.conclude(arguments, findings.results, findings.tables, broken)


def _only_model(arguments: argparse.Namespace) -> Contender:
    model, *others = options.contenders(arguments, arguments.models or [TrackerSettings.model])
    if others:
        raise ValueError("an analysis takes one --model, and compares variants of it")
    if model.is_peer:
        raise ValueError(f"{model.label} is a peer, whose search radius cannot be regulated")
    if model.settings.radius or any(model.regulation):
        raise ValueError("an analysis sets the radius itself: leave out radius, rule and the like")
    return model
