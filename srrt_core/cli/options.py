"""Options that several commands share."""

from __future__ import annotations

import argparse
import math
from collections.abc import Callable, Container
from dataclasses import fields

from srrt_core.geometry import Box
from srrt_core.settings import TrackerSettings

TRAINING_DATA = "what `srrt eval` reads, COCO, ImageNet VID, images with masks"


def add_tracker_options(parser: argparse.ArgumentParser, without: Container[str] = ()) -> None:
    group = parser.add_argument_group("tracker")
    for setting in fields(TrackerSettings):
        if setting.name in without:
            continue
        kind = setting.metadata["type"]
        reading = {"action": argparse.BooleanOptionalAction} if kind is bool else {"type": kind}
        shown = "" if setting.default is None else f" (default: {setting.default})"
        group.add_argument(
            f"--{setting.name.replace('_', '-')}",
            default=argparse.SUPPRESS,
            help=setting.metadata["help"] + shown,
            **reading,
        )


def tracker_settings(arguments: argparse.Namespace) -> TrackerSettings:
    names = {setting.name for setting in fields(TrackerSettings)}
    settings = TrackerSettings(**{k: v for k, v in vars(arguments).items() if k in names})
    name, _, listed = settings.model.partition(":")
    if "=" in listed:
        raise ValueError(
            "only eval, analyse and bench take settings after a model's name; "
            f"here they are options, as in --model {name} --weights FILE"
        )
    return settings


def add_corpus_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", nargs="+", required=True, metavar="PATH", help=f"{TRAINING_DATA}, packs")
    add("--shares", type=positive, nargs="+", metavar="N", help="how often to use each PATH")


def box_argument(text: str) -> Box:
    try:
        return Box(*map(float, text.replace(",", " ").split()))
    except (TypeError, ValueError):
        raise argparse.ArgumentTypeError(f"expected x,y,width,height, not {text!r}") from None


def at_least(least: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(
                f"expected a whole number from {least} up, not {text!r}"
            )
        return int(text)

    return read


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"expected a number above 0, not {text!r}")
    return float(text)
