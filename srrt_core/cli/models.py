"""`srrt models`: lists models, gets one ready to work offline, and imports public weights."""

from __future__ import annotations

import argparse
import shutil
from pathlib import Path

from srrt_core.catalogue import find_recipe, model_names
from srrt_core.checkpoint import Checkpoint
from srrt_core.cli.options import add_tracker_options, tracker_settings
from srrt_core.cli.slim import add_slim_options
from srrt_core.errors import SetupError
from srrt_core.models import Plan
from srrt_core.weights import HubFile, PackagedFile, UsersFile, made_here

_NOT_ABOUT_LOADING = ("model", "radius", "redetect", "give_up_after", "carry")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_list)
    actions = parser.add_subparsers(metavar="ACTION")

    def add(name: str, summary: str) -> argparse.ArgumentParser:
        action = actions.add_parser(name, help=summary, description=summary)
        action.add_argument("model", nargs="?", default="sam2", choices=model_names())
        add_tracker_options(action, without=(*_NOT_ABOUT_LOADING, "runtime"))
        return action

    actions.add_parser("list", help="list the models (the default)")
    fetch = add("fetch", "download a model and prepare it, so that it starts quickly and offline")
    fetch.add_argument(
        "--to", type=Path, metavar="FOLDER", help="also copy the weights here, for another machine"
    )
    fetch.set_defaults(action=_fetch)
    calibrate = add("calibrate", "measure the activation ranges that int8 needs for your weights")
    calibrate.add_argument(
        "--data", type=Path, required=True, metavar="PATH", help="sequences, as `srrt eval` takes"
    )
    calibrate.set_defaults(action=_calibrate)
    summary = "narrow your own SAM weights to what tracking needs, as the published ones are"
    slim = actions.add_parser("slim", help=summary, description=summary)
    add_slim_options(slim)
    summary = "convert the public TransT checkpoint, or a SiamRPN++ one of pysot"
    convert = actions.add_parser("import", help=summary, description=summary)
    option = convert.add_argument
    option("model", choices=("transt", "siamrpn"))
    option("file", type=Path, metavar="FILE", help="the authors' .pth, which serves radius 4")
    option("--beside", type=Path, metavar="FILE", help="a checkpoint with the other radii")
    option("--out", type=Path, metavar="FILE", help="the checkpoint (default: MODEL.safetensors)")
    convert.set_defaults(action=_import)


def run(arguments: argparse.Namespace) -> None:
    arguments.action(arguments)


def _list(arguments: argparse.Namespace) -> None:
    for name in model_names():
        try:
            recipe = find_recipe(name)
        except SetupError as error:
            print(f"{name}: {error}")
            continue
        print(f"{name}: {recipe.summary}")
        if isinstance(source := recipe.weights, HubFile):
            absent = f"no; `srrt models fetch {name}` gets them, or give a folder as --weights"
            print(f"  weights     {source.repository}, {source.megabytes} MB")
            print(f"  downloaded  {source.cached() or absent}")
        elif isinstance(source, UsersFile):
            print(f"  weights     {source.advice}")
        elif source:
            print("  weights     in the package")
    if files := made_here():
        print("Made here, and used with their weights until you delete them:", *files, sep="\n  ")


def _fetch(arguments: argparse.Namespace) -> None:
    plan = Plan.of(tracker_settings(arguments))
    model = plan.load()
    print(f"{arguments.model} is ready ({model.device}) and needs no network from now on.")
    if "weights" in arguments:
        print(f"Give {arguments.weights} as the weights each time you use it.")
    if arguments.to and plan.weights and plan.recipe.weights:
        arguments.to.mkdir(parents=True, exist_ok=True)
        copy = shutil.copyfile(plan.weights, arguments.to / plan.recipe.weights.name)
        print(f"Copied the weights to {copy}. Elsewhere, give that folder as --weights.")


def _import(arguments: argparse.Namespace) -> None:
    from srrt_core.bases.papers.published import convert

    model = arguments.model
    out = arguments.out or Path(PackagedFile(model).name)
    if out.exists():
        raise ValueError(f"{out} exists already; choose another --out, or delete it")
    beside = Checkpoint.read(arguments.beside, model) if arguments.beside else None
    checkpoint = convert(model, arguments.file, beside)
    checkpoint.write(out)
    radii = ", ".join(map(str, checkpoint.settings["radii"]))
    print(f"Saved {out}, with networks for radius {radii}. Give it as the weights of {model}.")


def _calibrate(arguments: argparse.Namespace) -> None:
    from srrt_core.datasets.layouts import find_sequences
    from srrt_core.training.calibration import calibrate

    sequences, broken = find_sequences(arguments.data)
    if broken:
        raise ValueError(f"{broken[0].name}: {broken[0].reason}")
    file = calibrate(tracker_settings(arguments), sequences)
    print(f"Saved the ranges as {file}. These weights now run with them, until you delete it.")
