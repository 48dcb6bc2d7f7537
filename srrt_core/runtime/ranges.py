"""Activation ranges: what each input channel of each linear layer was seen to hold.

A file is safetensors, with one 3 x channels tensor (low, mean, high) under "pass/layer".
A checkpoint holds its own, under "*/layer" for every pass.
"""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file

from srrt_core.runtime import Array

EVERY_PASS = "*"


class Range(NamedTuple):
    low: Array
    mean: Array
    high: Array


def load_ranges(file: Path, pass_name: str) -> dict[str, Range]:
    return {
        key.partition("/")[2]: Range(*rows.astype(np.float32))
        for key, rows in load_file(file).items()
        if key.startswith((f"{pass_name}/", f"{EVERY_PASS}/"))
    }
