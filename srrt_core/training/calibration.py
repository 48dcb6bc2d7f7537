"""Measures a model's activation ranges by tracking with it."""

from __future__ import annotations

import itertools
from collections.abc import Sequence as Several
from dataclasses import replace
from pathlib import Path

import cv2
from safetensors.numpy import save
from tqdm import tqdm

from srrt_core.datasets.sequence import Sequence
from srrt_core.files import write_whole
from srrt_core.models import Plan
from srrt_core.runtime.calibration import CalibratingRuntime
from srrt_core.settings import TrackerSettings
from srrt_core.tracker import Tracker
from srrt_core.weights import find_slimming, measured_ranges

_FRAMES = range(0, 33, 8)
# Drones see small, blurred targets, which footage of large ones does not show the network.
_SCALES = (1.0, 0.25, 0.5, 0.125)
_SMALLEST_TARGET = 8


def calibrate(settings: TrackerSettings, sequences: Several[Sequence]) -> Path:
    plan = Plan.of(replace(settings, runtime="torch", carry=0))
    if plan.network is None:
        raise ValueError(f"{settings.model} does not run in int8, so it needs no ranges")
    if settings.weights is None or find_slimming(plan.weights_hash):
        raise ValueError(
            "a model's own weights need no calibration, nor do slimmed ones; "
            "give others as --weights"
        )
    runtime = CalibratingRuntime(plan.runtime)
    recipe = replace(plan.recipe, glances=False, scout=None)
    tracker = Tracker(replace(plan, recipe=recipe, runtime=runtime).load())
    runtime.recorder.forget()  # the warm-up's blank frames
    for sequence, wanted in zip(tqdm(sequences, unit="sequence"), itertools.cycle(_SCALES)):
        scale = min(max(wanted, _SMALLEST_TARGET / min(sequence.start[2:])), 1.0)
        for frame in sequence.frames.read(_FRAMES):
            image = cv2.resize(frame.image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            if frame.index == 0:
                tracker.init(image, [value * scale for value in sequence.start])
            else:
                tracker.update(image)
    file = measured_ranges(plan.weights_hash)
    write_whole(file, save(runtime.recorder.ranges()))
    return file
