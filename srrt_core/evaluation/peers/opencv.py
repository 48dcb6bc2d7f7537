"""OpenCV's trackers with their default parameters, lost whenever `update` returns false."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import cv2

from srrt_core.errors import SetupError
from srrt_core.evaluation.peers.answer import PeerAnswer
from srrt_core.geometry import Box, Image
from srrt_core.settings import TrackerSettings
from srrt_core.weights import VITTRACK

# The peer's name in `cv2`, and the build of OpenCV that has it.
_CLASSES = {
    "opencv-vit": ("TrackerVit", "OpenCV 4.9 or newer"),
    "opencv-nano": ("TrackerNano", "OpenCV 4.7 or newer"),
    "opencv-csrt": ("TrackerCSRT", "OpenCV's contrib build"),
    "opencv-kcf": ("TrackerKCF", "OpenCV's contrib build"),
}
# The file for each field of the tracker's parameters.
_NETWORKS = {
    "opencv-vit": {"net": VITTRACK.name},
    "opencv-nano": {
        "backbone": "nanotrack_backbone_sim.onnx",
        "neckhead": "nanotrack_head_sim.onnx",
    },
}


class OpenCvPeer:
    device = "cpu"

    def __init__(self, settings: TrackerSettings) -> None:
        self._class, build = _CLASSES[settings.model]
        if not hasattr(cv2, f"{self._class}_create"):
            raise SetupError(f"{settings.model} needs {build}, and this is {cv2.__version__}")
        self._networks = _find_networks(settings)
        try:
            self._tracker = self._create()
        except cv2.error as error:
            files = ", ".join(map(str, self._networks.values()))
            raise SetupError(f"{settings.model} cannot load {files}: {error.err}") from error

    @staticmethod
    def made_of(settings: TrackerSettings) -> tuple[str, list[Path]]:
        """The library version and the files that decide its results."""
        return cv2.__version__, [Path(__file__), *_find_networks(settings).values()]

    def init(self, frame: Image, box: Box) -> PeerAnswer:
        if not self._networks:
            # The correlation filters keep state from one `init` to the next.
            self._tracker = self._create()
        x, y, width, height = map(round, box)
        self._tracker.init(frame, (x, y, max(width, 1), max(height, 1)))
        return PeerAnswer(box, 1.0)

    def update(self, frame: Image, time: float | None = None) -> PeerAnswer:
        try:
            found, rectangle = self._tracker.update(frame)
        except cv2.error:
            # They assert when their box has collapsed or left the frame, which is a loss.
            return PeerAnswer(None, 0.0)
        box = Box(*map(float, rectangle))
        score = self._tracker.getTrackingScore() if self._networks else found
        return PeerAnswer(box if found and min(box.width, box.height) > 0 else None, float(score))

    def _create(self) -> Any:
        parameters = getattr(cv2, f"{self._class}_Params")()
        for name, file in self._networks.items():
            setattr(parameters, name, str(file))
        return getattr(cv2, f"{self._class}_create")(parameters)


def _find_networks(settings: TrackerSettings) -> dict[str, Path]:
    names = _NETWORKS.get(settings.model, {})
    return {field: _find_network(settings, name) for field, name in names.items()}


def _find_network(settings: TrackerSettings, name: str) -> Path:
    if settings.weights is not None:
        file = Path(settings.weights) / name
        if not file.is_file():
            raise SetupError(f"{settings.model} needs {file}, which is missing")
        return file
    advice = f"{settings.model} needs {name}: name a folder that holds it with --peers"
    if name != VITTRACK.name:
        raise SetupError(advice)
    try:
        return VITTRACK.locate(None)
    except SetupError as error:
        raise SetupError(f"{advice}, since it could not be fetched: {error.__cause__}") from error
