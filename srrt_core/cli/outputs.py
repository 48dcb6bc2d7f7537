"""Keeps a command's results from replacing footage or labels."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from srrt_core.datasets.layouts.plain import truths_beside, truths_in


def refuse_to_overwrite(output: Path, inputs: Iterable[Path]) -> None:
    if not output.is_file():
        return
    files = [file for file in inputs if file.exists()]
    # A bag is read without its metadata, but ROS cannot play it so.
    if output.name == "metadata.yaml" or any(map(output.samefile, files)):
        raise ValueError(f"{output} is part of the input; choose another name for the output")
    beside = truths_beside(files[0]) if files else []
    if any(map(output.samefile, truths_in(output.parent) + beside)):
        raise ValueError(f"{output} holds ground truth; choose another name for the output")
