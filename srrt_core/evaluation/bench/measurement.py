"""Measures one tracker's start-up, frames and memory."""

from __future__ import annotations

import re
import sys
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from srrt_core.datasets.sequence import Sequence
from srrt_core.evaluation.contender import Contender
from srrt_core.evaluation.experiment import Outcome
from srrt_core.evaluation.trace import Sampling, follow
from srrt_core.evaluation.workers import run_isolated


@dataclass(frozen=True)
class Measurement:
    device: str
    startup_seconds: float
    """Importing its runtime, loading the networks and warming up."""
    peak_mb: int | None
    peak_gpu_mb: int | None
    outcome: Outcome


def measure(
    contender: Contender, sequences: list[Sequence], sampling: Sampling
) -> Measurement | BaseException:
    """The measurement, or what kept the tracker from loading or killed its process."""
    # A model's first load on a machine also downloads and prepares it, which is not start-up.
    for timed in [sequences] if contender.is_peer else [[], sequences]:
        [(_, result)] = run_isolated(partial(_measure_here, timed, sampling), [contender], 1)
        if isinstance(result, BaseException):
            break
    return result


def _measure_here(
    sequences: list[Sequence], sampling: Sampling, contender: Contender
) -> Measurement:
    began = time.perf_counter()
    loaded = contender.load()
    startup = time.perf_counter() - began
    outcome = Outcome()
    for sequence in sequences:
        try:
            outcome.traces[sequence.name] = follow(loaded, sequence, sampling)
        except Exception as error:  # Whatever it is, the other sequences can still be timed.
            outcome.failures[sequence.name] = str(error).strip()
    return Measurement(loaded.follower.device, startup, _peak_mb(), peak_gpu_mb(), outcome)


def _peak_mb() -> int | None:
    # `getrusage` would report the parent's peak if that is higher.
    status = Path("/proc/self/status")
    found = re.search(r"VmHWM:\s*(\d+) kB", status.read_text()) if status.exists() else None
    return round(int(found[1]) * 1024 / 1e6) if found else None


def peak_gpu_mb() -> int | None:
    """What torch reserved, which covers CUDA graphs. None if this process never used CUDA."""
    torch = sys.modules.get("torch")
    if torch is None or not torch.cuda.is_initialized():
        return None
    return round(sum(map(torch.cuda.max_memory_reserved, range(torch.cuda.device_count()))) / 1e6)
