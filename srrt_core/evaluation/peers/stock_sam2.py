"""SAM 2.1 as transformers streams it: every whole frame, stretched to 1024 pixels."""

from __future__ import annotations

from importlib import metadata
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from huggingface_hub import snapshot_download, try_to_load_from_cache
from torch.nn.functional import interpolate

from srrt_core.errors import SetupError
from srrt_core.evaluation.peers.answer import PeerAnswer
from srrt_core.geometry import Box, Image
from srrt_core.settings import TrackerSettings

_REPOSITORY = "facebook/sam2.1-hiera-tiny"
_FILES = ["config.json", "model.safetensors"]
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_CORNER_LABELS = (2, 3)


class StockSam2:
    def __init__(self, settings: TrackerSettings) -> None:
        _transformers_version()
        from transformers import Sam2VideoModel, logging

        logging.disable_progress_bar()
        if settings.threads:
            torch.set_num_threads(settings.threads)
        self.device = _choose_device(settings.device)
        self._dtype = torch.float32 if self.device == "cpu" else torch.bfloat16
        model: Any = Sam2VideoModel.from_pretrained(_find_weights(settings))
        self._model = model.to(self.device, self._dtype).eval()
        config = model.config
        self._size: int = config.image_size
        self._frames_recalled: int = max(config.num_maskmem, config.max_object_pointers_in_encoder)

    @staticmethod
    def made_of(settings: TrackerSettings) -> tuple[str, list[Path]]:
        """The libraries, device and files that decide its results."""
        folder = _find_weights(settings)
        identity = (_transformers_version(), torch.__version__, _choose_device(settings.device))
        return " ".join(identity), [Path(__file__), *(folder / name for name in _FILES)]

    def init(self, frame: Image, box: Box) -> PeerAnswer:
        from transformers import Sam2VideoInferenceSession

        # The session is prompted directly, because transformers' processor needs torchvision.
        self._session: Any = Sam2VideoInferenceSession(
            inference_device=self.device,
            inference_state_device=self.device,
            video_storage_device=self.device,
            dtype=self._dtype,
        )
        unit = box.relative_to(Box.of_frame(frame))
        corners = torch.tensor([[[[unit.x, unit.y], [unit.right, unit.bottom]]]]) * self._size
        labels = torch.tensor([[_CORNER_LABELS]], dtype=torch.int32)
        prompt = {"point_coords": corners.float(), "point_labels": labels}
        self._session.add_point_inputs(self._session.obj_id_to_idx(1), 0, prompt)
        self._session.obj_with_new_inputs = [1]
        self._index = -1
        self.update(frame)
        return PeerAnswer(box, 1.0)

    @torch.inference_mode()
    def update(self, frame: Image, time: float | None = None) -> PeerAnswer:
        self._index += 1
        output = self._model(self._session, frame_idx=self._index, frame=self._pixels(frame))
        self._forget_what_is_never_read_again()
        mask = interpolate(output.pred_masks.float(), frame.shape[:2], mode="bilinear")[0, 0] > 0
        box = Box(*map(float, cv2.boundingRect(mask.cpu().numpy().astype(np.uint8))))
        return PeerAnswer(box if box.area else None, output.object_score_logits.sigmoid().item())

    def _pixels(self, frame: Image) -> torch.Tensor:
        """1 x 3 x size x size."""
        rgb = torch.from_numpy(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)).to(self.device) / 255
        normalised = (rgb - rgb.new_tensor(_MEAN)) / rgb.new_tensor(_DEVIATION)
        batch = normalised.permute(2, 0, 1)[None]
        return interpolate(batch, (self._size, self._size), mode="bilinear", antialias=True)

    def _forget_what_is_never_read_again(self) -> None:
        # A session keeps every frame and mask, some 20 MB a frame.
        self._session.processed_frames.pop(self._index - 1, None)
        outputs = self._session.output_dict_per_obj[0]["non_cond_frame_outputs"]
        outputs.pop(self._index - self._frames_recalled, None)


def _transformers_version() -> str:
    try:
        return metadata.version("transformers")
    except metadata.PackageNotFoundError:
        raise SetupError("stock-sam2 needs transformers: pip install transformers") from None


def _choose_device(asked: str) -> str:
    present = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    device = {"auto": present[:2][-1], "cuda": "cuda:0"}.get(asked, asked)
    if device not in present:
        raise SetupError(f"stock-sam2 has no device {asked!r} here, only {', '.join(present)}")
    return device


def _find_weights(settings: TrackerSettings) -> Path:
    if settings.weights is not None:
        folder = Path(settings.weights)
        if not all((folder / name).is_file() for name in _FILES):
            raise SetupError(f"stock-sam2 needs a folder with {' and '.join(_FILES)}: {folder}")
        return folder
    cached = [try_to_load_from_cache(_REPOSITORY, name) for name in _FILES]
    if all(isinstance(file, str) for file in cached):
        return Path(str(cached[0])).parent
    try:
        return Path(snapshot_download(_REPOSITORY, allow_patterns=_FILES))
    except Exception as error:  # Its type depends on the HTTP client of the hub's version.
        raise SetupError(f"stock-sam2 could not fetch {_REPOSITORY}: {error}") from error
