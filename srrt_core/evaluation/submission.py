"""Archives for the benchmarks whose servers keep the truth of their test sequences."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Collection
from pathlib import Path

import numpy as np

from srrt_core.datasets.sequence import GOT10K, TRACKINGNET, BrokenSequence, Sequence
from srrt_core.evaluation.comparison import Comparison
from srrt_core.evaluation.results import Results
from srrt_core.evaluation.trace import Array, Sampling

_BENCHMARKS = (GOT10K, TRACKINGNET)


def check_submittable(
    sequences: Collection[Sequence], broken: Collection[BrokenSequence], sampling: Sampling
) -> None:
    for sequence in broken:
        raise ValueError(f"a submission would lack {sequence.name}: {sequence.reason}")
    if sampling != Sampling():
        raise ValueError("a submission needs every frame, so --every and --max-frames must go")
    if not any(sequence.dataset in _BENCHMARKS for sequence in sequences):
        raise ValueError(f"a submission needs sequences of {' or '.join(_BENCHMARKS)}")


def write_submissions(results: Results, folder: Path) -> list[Path]:
    """An archive for each benchmark and tracker, unless the tracker failed on a sequence of it."""
    folder.mkdir(parents=True, exist_ok=True)
    archives = []
    for benchmark in _BENCHMARKS:
        names = [sequence.name for sequence in results.sequences if sequence.dataset == benchmark]
        for label, runs in results.runs.items():
            if names and all(name in runs for name in names):
                archives.append(folder / re.sub(r"[^\w.=-]", "_", f"{benchmark}-{label}.zip"))
                with zipfile.ZipFile(archives[-1], "w", zipfile.ZIP_DEFLATED) as archive:
                    for name in names:
                        for member, text in _members(runs[name]).items():
                            archive.writestr(member, text)
    return archives


def _members(run: Comparison) -> dict[str, str]:
    name = run.sequence.name
    boxes = _as_text(run.held, "%.3f")
    if run.sequence.dataset == TRACKINGNET:
        return {f"{name}.txt": boxes}
    times = _as_text(run.trace.seconds, "%.8f")
    return {f"{name}/{name}_001.txt": boxes, f"{name}/{name}_time.txt": times}


def _as_text(rows: Array, number_format: str) -> str:
    text = io.StringIO()
    np.savetxt(text, rows, number_format, delimiter=",")
    return text.getvalue()
