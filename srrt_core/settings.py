"""The settings that users see. Command-line options and ROS parameters derive from them."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from pathlib import Path
from typing import Any

MIN_RADIUS = 1.5
MAX_RADIUS = 16.0
MAX_CARRY = 10

_ACCEPTED: dict[type, Any] = {str: (str, Path), int: Integral, float: Real, bool: bool}


def _setting(default: Any, kind: type, description: str) -> Any:
    return field(default=default, metadata={"type": kind, "help": description})


@dataclass(frozen=True)
class TrackerSettings:
    """The keywords of `Tracker`. Each field's metadata holds its `type` and `help`."""

    model: str = _setting("sam2", str, "the model; `srrt models` lists them")
    weights: str | Path | None = _setting(
        None, str, "a folder or file with the model's weights, in place of the usual ones"
    )
    device: str = _setting("auto", str, "auto, cpu, cuda or cuda:N")
    runtime: str = _setting(
        "tuned",
        str,
        "tuned (int8 on a CPU, half-precision graphs on CUDA) or torch (plain float32)",
    )
    threads: int | None = _setting(None, int, "CPU threads; without it, up to 4, by the cores")
    radius: float | None = _setting(
        None, float, "a fixed search radius, in target sizes; without it the radius is regulated"
    )
    redetect: bool = _setting(True, bool, "search the whole frame for a lost target")
    give_up_after: float | None = _setting(
        None, float, "seconds after which a lost target is no longer sought; without it, never"
    )
    carry: int | None = _setting(
        None,
        int,
        "the most frames in a row that a shortcut may answer; without it, the model's own",
    )
    regulator: str | Path | None = _setting(
        None, str, "a checkpoint from `srrt train regulator`, in place of the shipped one"
    )

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, kind = getattr(self, setting.name), setting.metadata["type"]
            if not (isinstance(value, _ACCEPTED[kind]) or value is setting.default):
                raise ValueError(f"{setting.name} must be of type {kind.__name__}, not {value!r}")
        if self.runtime not in ("tuned", "torch"):
            raise ValueError(f"runtime must be 'tuned' or 'torch', not {self.runtime!r}")
        if self.threads is not None and self.threads < 1:
            raise ValueError(f"threads must be at least 1, not {self.threads}")
        if self.carry is not None and not 0 <= self.carry <= MAX_CARRY:
            raise ValueError(f"carry must be from 0 to {MAX_CARRY}, not {self.carry}")
        if self.give_up_after is not None and not self.give_up_after > 0:
            raise ValueError(f"give_up_after must be above 0 seconds, not {self.give_up_after}")
        if self.radius is not None and not MIN_RADIUS <= self.radius <= MAX_RADIUS:
            raise ValueError(
                f"radius must be from {MIN_RADIUS:g} to {MAX_RADIUS:g}, not {self.radius}"
            )
