"""Chooses the device, and the runtime for it."""

from __future__ import annotations

import logging
import os
import re
from pathlib import Path

from srrt_core.errors import SetupError
from srrt_core.runtime import Runtime

logger = logging.getLogger(__name__)

# The device files of a desktop driver, a Jetson and WSL. Looking costs less than importing torch.
_GPU_FILES = ("/dev/nvidiactl", "/dev/nvhost-gpu", "/dev/nvgpu", "/usr/lib/wsl/lib/libcuda.so.1")
_MOST_USEFUL_THREADS = 4


def _gpu_is_offered() -> bool:
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    return not hidden and any(Path(file).exists() for file in _GPU_FILES)


def _cuda_fault(device: str) -> str | None:
    """Why this device cannot be used, or None if it can."""
    import torch

    if torch.version.cuda is None:
        return f"torch {torch.__version__} was built without CUDA"
    try:
        # A launch also catches a build with no kernels for this GPU, which `is_available` passes.
        torch.ones(1, device=device).add_(1).item()
    except RuntimeError as error:
        return str(error).splitlines()[0]
    return None


def choose_device(wanted: str) -> str:
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", wanted):
        raise ValueError(f"device must be auto, cpu, cuda or cuda:N, not {wanted!r}")
    if wanted == "cpu" or (wanted == "auto" and not _gpu_is_offered()):
        return "cpu"
    device = "cuda" if wanted == "auto" else wanted
    fault = _cuda_fault(device)
    if fault is None:
        return device
    if wanted != "auto":
        raise SetupError(f"device {wanted!r} cannot be used: {fault}")
    logger.warning("There is an NVIDIA GPU, but it cannot be used: %s. Running on the CPU.", fault)
    return "cpu"


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def choose_threads(wanted: int | None, spared_cores: int = 0) -> int:
    return wanted or min(max(usable_cores() - spared_cores, 1), _MOST_USEFUL_THREADS)


def choose_runtime(device: str, tuned: bool, threads: int) -> Runtime:
    """`device` is one that `choose_device` gave."""
    if not tuned:
        from srrt_core.runtime.eager import EagerRuntime

        return EagerRuntime(device, threads)
    if device == "cpu":
        from srrt_core.runtime.cpu import CpuRuntime

        return CpuRuntime(threads)
    from srrt_core.runtime.cuda import CudaRuntime

    return CudaRuntime(device)
