"""`srrt train`: trains or fine-tunes a network, or packs data for that."""

from __future__ import annotations

import argparse
import logging
import os
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from srrt_core.bases.papers.settings import ARCHITECTURES, RESNETS
from srrt_core.checkpoint import Checkpoint
from srrt_core.cli.options import TRAINING_DATA, add_corpus_options, at_least, positive
from srrt_core.regulators.learned.settings import BACKBONES
from srrt_core.runtime.cache import digest
from srrt_core.runtime.devices import choose_device, usable_cores
from srrt_core.weights import PackagedFile

logger = logging.getLogger(__name__)

_NETWORKS = {
    "lite": "the `lite` base tracker",
    "regulator": "the learned regulator",
    "transt": "TransT, a network for each radius",
    "siamrpn": "SiamRPN++, a network for each radius",
    "skrt": "SKRT, the key-region transformer",
}
_SHIPPED = "shipped"
_FINE_TUNING = 0.25  # of the preset's rates, so that a little data does not undo a long training


def _add_exclusion_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--exclude", type=Path, metavar="FILE", help="sequences or images to leave out, one a line"
    )


def _add_shape_options(parser: argparse.ArgumentParser, model: str) -> None:
    """Each is named as the field of the network's settings that it replaces."""
    add = parser.add_argument_group("the network, in place of the preset's").add_argument
    if model != "lite":
        add("--backbone", choices=RESNETS if model in ARCHITECTURES else BACKBONES)
    if model in ARCHITECTURES:
        add("--radii", type=at_least(2), nargs="+", metavar="R", help="the radii to train for")
    if model in ("transt", "siamrpn"):
        add("--single", action="store_const", const=True, help="one network for all: STracker")
    if model == "skrt":
        switch = argparse.BooleanOptionalAction
        add("--frames", type=at_least(1), metavar="N", help="how many are superimposed")
        regions = "from the template and the search region; 0 takes every cell"
        add("--key-regions", type=at_least(0), nargs=2, metavar=("M", "N"), help=regions)
        add("--transformer", action=switch, help="or else convolutions")
        add("--centre", action=switch, help="or else the corners alone give the box")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    models = parser.add_subparsers(dest="model", required=True, metavar="MODEL")
    for name, summary in _NETWORKS.items():
        model = models.add_parser(name, help=summary, description=f"Train {summary}.")
        add = model.add_argument
        add_corpus_options(model)
        _add_exclusion_option(model)
        out = Path(PackagedFile(name).name)
        add(
            "--out", type=Path, default=out, metavar="FILE", help=f"the checkpoint (default: {out})"
        )
        length = model.add_mutually_exclusive_group().add_argument
        length("--minutes", type=positive, metavar="N", help="fit the schedule into this time")
        length("--steps", type=at_least(1), metavar="N", help="in place of the preset's")
        shipped = "" if name in ARCHITECTURES else f", or `{_SHIPPED}`"
        add("--from", dest="start", metavar="FILE", help=f"fine-tune a checkpoint{shipped}")
        large = "gpu" if name == "lite" else "paper"
        add("--preset", default="small", help=f"small (default) or {large}")
        _add_shape_options(model, name)
        add("--batch", type=at_least(1), metavar="N", help="scenes in a step, for each process")
        add("--rate", type=positive, metavar="R", help="the peak learning rate")
        add("--seed", type=at_least(0), default=0, metavar="N")
        add("--device", default="auto", help="auto, cpu, cuda or cuda:N")
        add("--threads", type=at_least(1), metavar="N", help="for torch, in each process")
        add("--workers", type=at_least(0), metavar="N", help="processes that draw the batches")
        model.set_defaults(action=_train)
    summary = "pack one PATH into a few compact files, to train on later or elsewhere"
    pack = models.add_parser("pack", help=summary, description=summary)
    pack.add_argument("--data", required=True, metavar="PATH", help=TRAINING_DATA)
    _add_exclusion_option(pack)
    pack.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="a new folder")
    pack.set_defaults(action=_pack)


def run(arguments: argparse.Namespace) -> None:
    arguments.action(arguments)


def _pack(arguments: argparse.Namespace) -> None:
    from tempfile import TemporaryDirectory

    from srrt_core.training.exclusions import read_exclusions
    from srrt_core.training.pack import read_pack
    from srrt_core.training.sources import pack

    out: Path = arguments.out
    if out.exists():
        raise ValueError(f"{out} exists already; name a new folder")
    out.parent.mkdir(parents=True, exist_ok=True)
    # Named only once it is whole, since half a pack would train without a complaint.
    with TemporaryDirectory(dir=out.parent, prefix=".packing") as scratch:
        (draft := Path(scratch, out.name)).mkdir()
        pack(arguments.data, read_exclusions(arguments.exclude), draft)
        draft.rename(out)
    print(f"Packed {len(read_pack(out))} objects into {out}")


def _lesson(arguments: argparse.Namespace, start: Checkpoint | None) -> Any:
    from srrt_core.training.presets import PRESETS

    presets = PRESETS[arguments.model]
    if arguments.preset not in presets:
        raise ValueError(f"{arguments.model} has the presets {' and '.join(presets)}")
    lesson: Any = presets[arguments.preset]
    settings, schedule = lesson.settings, lesson.schedule
    for name in (each.name for each in fields(settings)):
        if (value := getattr(arguments, name, None)) is not None:
            if start:
                option = name.replace("_", "-")
                raise ValueError(f"a checkpoint fixes the network, so give --from or --{option}")
            settings = replace(settings, **{name: value})
    scale = arguments.rate / schedule.rate if arguments.rate else _FINE_TUNING if start else 1
    schedule = replace(
        schedule,
        steps=arguments.steps or schedule.steps,
        batch=arguments.batch or schedule.batch,
        rate=scale * schedule.rate,
        pretrained_rate=scale * schedule.pretrained_rate,
    )
    settings = start.settings_as(type(settings)) if start else settings
    if arguments.model in ARCHITECTURES and settings.published != lesson.settings.published:
        fitting = "paper" if settings.published else "small"
        raise ValueError(f"{arguments.start} needs --preset {fitting}")
    return replace(lesson, settings=settings, schedule=schedule)


def _shares(arguments: argparse.Namespace, lesson: Any) -> list[float] | None:
    if not (datasets := getattr(lesson, "datasets", ())):
        return arguments.shares
    logger.info("The paper trains on %s. Give each as a PATH.", ", ".join(datasets))
    return arguments.shares or [1.0] * len(arguments.data)


def _train(arguments: argparse.Namespace) -> None:
    import torch

    from srrt_core.training.exclusions import read_exclusions
    from srrt_core.training.sources import gather
    from srrt_core.training.team import join_team
    from srrt_core.training.trainer import Run, Trainer, run_folder

    out: Path = arguments.out
    if out.exists():
        raise ValueError(f"{out} exists already; choose another --out, or delete it")
    given = None if arguments.start == _SHIPPED else arguments.start
    if arguments.start == _SHIPPED and arguments.model in ARCHITECTURES:
        raise ValueError(f"{arguments.model} ships no weights; give --from a checkpoint")
    start_file = arguments.start and PackagedFile(arguments.model).locate(given)
    start = Checkpoint.read(start_file, arguments.model) if start_file else None
    lesson, excluded = _lesson(arguments, start), read_exclusions(arguments.exclude)
    device = choose_device(arguments.device)
    cores = max(usable_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", "1")), 1)
    spare = cores // 8 if device == "cpu" else cores - 1
    workers = spare if arguments.workers is None else arguments.workers
    torch.set_num_threads(arguments.threads or max(cores - workers, 1))
    corpus = gather(arguments.data, _shares(arguments, lesson), excluded, run_folder(out))
    description = {
        "model": arguments.model,
        **asdict(lesson.settings),
        **asdict(lesson.schedule),
        "minutes": arguments.minutes,
        "seed": arguments.seed,
        "objects": [len(source) for source in corpus.sources],
        "shares": list(corpus.shares),
        "start": start_file and digest([start_file])[:16],
    }
    run = Run(
        arguments.model,
        lesson,
        corpus,
        out,
        arguments.minutes,
        arguments.seed,
        workers,
        start,
        description,
    )
    run_folder(out).mkdir(parents=True, exist_ok=True)
    try:
        with join_team(device) as team, FileLock(run_folder(out) / f"{team.rank}.lock", timeout=0):
            figures = Trainer(run, team).train()
    except Timeout:
        raise ValueError(f"another run is training {out} now") from None
    if team.leads:
        scores = ", ".join(f"{name} {value:.3f}" for name, value in figures.items())
        print(f"Saved {out}. Validation: {scores}\nCurves: tensorboard --logdir {run_folder(out)}")
