"""What `srrt train` can train. `small` learns on a CPU; `paper` has the published sizes."""

from __future__ import annotations

from typing import Any

from srrt_core.bases.lite.settings import LiteSettings
from srrt_core.bases.papers.settings import SiamRpnSettings, SkrtSettings, TransTSettings
from srrt_core.regulators.learned.settings import RegulatorSettings
from srrt_core.training.lessons import Lesson, Schedule
from srrt_core.training.lessons.lite import LiteLesson
from srrt_core.training.lessons.papers.lesson import PaperLesson
from srrt_core.training.lessons.regulator import RegulatorLesson

_SMALL: dict[str, Any] = {"published": False, "backbone": "resnet18", "target_size": 24}
_SMALL_SCHEDULE = Schedule(10_000, batch=4, rate=3e-3, pretrained_rate=0, weight_decay=0.02)
# TransT's, which the paper also gives SiamRPN++: 1,000 epochs of 1,000 steps.
_TRANST_SCHEDULE = Schedule(1_000_000, 38, 1e-4, 1e-5, 1e-4, drops=(0.5,), orthogonalise=False)
# 500 epochs, of STARK's 60,000 search regions. A scene has three.
_SKRT_SCHEDULE = Schedule(312_500, 32, 1e-5, 1e-5, 5e-4, drops=(0.8,), orthogonalise=False)
_DATASETS = ("LaSOT", "GOT-10k", "TrackingNet", "COCO")

PRESETS: dict[str, dict[str, Lesson]] = {
    "lite": {
        "small": LiteLesson(
            LiteSettings(),
            Schedule(10_000, batch=6, rate=2e-3, pretrained_rate=6e-4, weight_decay=0.02),
        ),
        "gpu": LiteLesson(
            LiteSettings(),
            Schedule(
                60_000,
                batch=64,
                rate=2e-3,
                pretrained_rate=6e-4,
                weight_decay=0.05,
                echoes=2,
                replayable=True,
            ),
        ),
    },
    "regulator": {
        "small": RegulatorLesson(
            RegulatorSettings("conv5", reference_size=48, width=64),
            Schedule(8_000, batch=4, rate=3e-3, pretrained_rate=3e-4, weight_decay=0.02),
            candidates=4,
        ),
        # 90 epochs of 50,000 samples.
        "paper": RegulatorLesson(
            RegulatorSettings("resnet50", reference_size=128, width=256, points=False),
            Schedule(
                90 * 50_000 // 32,
                batch=32,
                rate=1e-3,
                pretrained_rate=1e-3,
                weight_decay=1e-4,
                drops=(1 / 3, 2 / 3),
                orthogonalise=False,
            ),
            candidates=1,
        ),
    },
    "transt": {
        "small": PaperLesson(
            TransTSettings(**_SMALL, window_penalty=0.25, width=64, heads=2, hidden=128, layers=1),
            _SMALL_SCHEDULE,
        ),
        "paper": PaperLesson(TransTSettings(), _TRANST_SCHEDULE, _DATASETS),
    },
    "siamrpn": {
        "small": PaperLesson(
            SiamRpnSettings(**_SMALL, window_penalty=0.25, widths=(48, 48)), _SMALL_SCHEDULE
        ),
        "paper": PaperLesson(SiamRpnSettings(), _TRANST_SCHEDULE, _DATASETS),
    },
    "skrt": {
        "small": PaperLesson(
            SkrtSettings(
                **_SMALL,
                radii=(2, 4, 6),
                update_interval=20,
                width=64,
                heads=2,
                layers=2,
                head_widths=(32, 24),
                region_side=3,
                key_regions=(3, 6),
            ),
            _SMALL_SCHEDULE,
        ),
        "paper": PaperLesson(SkrtSettings(), _SKRT_SCHEDULE, (*_DATASETS, "ImageNet VID")),
    },
}
