"""What `srrt train` can train. `small` learns on a CPU; `paper` has the published sizes."""

from __future__ import annotations

from srrt_core.bases.lite.settings import LiteSettings
from srrt_core.regulators.learned.settings import RegulatorSettings
from srrt_core.training.lessons import Lesson, Schedule
from srrt_core.training.lessons.lite import LiteLesson
from srrt_core.training.lessons.regulator import RegulatorLesson

PRESETS: dict[str, dict[str, Lesson]] = {
    "lite": {
        "small": LiteLesson(
            LiteSettings(),
            Schedule(10_000, batch=6, rate=2e-3, pretrained_rate=6e-4, weight_decay=0.02),
        ),
        "gpu": LiteLesson(
            LiteSettings(),
            Schedule(60_000, batch=32, rate=2e-3, pretrained_rate=6e-4, weight_decay=0.05),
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
}
