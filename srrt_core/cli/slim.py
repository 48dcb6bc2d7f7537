"""`srrt models slim`: makes a slimming of SAM, which is then used with those weights."""

from __future__ import annotations

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from srrt_core.cli.options import add_corpus_options, at_least, positive
from srrt_core.models import Plan
from srrt_core.runtime.devices import usable_cores
from srrt_core.settings import TrackerSettings
from srrt_core.weights import made_slimming

_MOST_BATCHES = 1000


def add_slim_options(parser: argparse.ArgumentParser) -> None:
    add_corpus_options(parser)
    add = parser.add_argument
    add("--weights", type=Path, metavar="PATH", help="SAM 2.1 tiny's (default: the published)")
    cut = "how much of the work to save (default: 0.5)"
    add("--cut", type=positive, default=0.5, metavar="SHARE", help=cut)
    batches = "of 8 crops; each takes seconds, and 20 MB (default: 240)"
    add("--batches", type=at_least(1), default=240, metavar="N", help=batches)
    add("--threads", type=at_least(1), metavar="N", help="for torch (default: every core)")
    parser.set_defaults(action=_slim)


def _slim(arguments: argparse.Namespace) -> None:
    from srrt_core.training.slimming import make_slimming
    from srrt_core.training.sources import gather

    if arguments.cut >= 1:
        raise ValueError(f"--cut is a share under 1, such as 0.5, not {arguments.cut:g}")
    if arguments.batches > _MOST_BATCHES:
        raise ValueError(f"--batches may be at most {_MOST_BATCHES}, since all stay in memory")
    plan = Plan.of(TrackerSettings(weights=arguments.weights, device="cpu"))
    assert plan.weights
    out = made_slimming(plan.weights_hash)
    if out.exists():
        raise ValueError(f"these weights have a slimming already; delete {out} to make another")
    threads = arguments.threads or usable_cores()
    with TemporaryDirectory() as packs:
        corpus = gather(arguments.data, arguments.shares, frozenset(), Path(packs))
        made = make_slimming(plan.weights, corpus, arguments.cut, arguments.batches, threads)
    made.write(out)
    print(f"Saved {out}. These weights now run with it, until you delete it.")
