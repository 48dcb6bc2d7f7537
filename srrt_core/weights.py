"""Finds a model's weights, and the activation ranges and slimming that belong to them."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from pathlib import Path

from srrt_core.errors import SetupError
from srrt_core.runtime.cache import cache_folder

logger = logging.getLogger(__name__)

_TRAINED = Path(__file__).parent / "trained"


@dataclass(frozen=True)
class HubFile:
    repository: str
    name: str
    megabytes: int

    def cached(self) -> Path | None:
        """Asks only the disk."""
        from huggingface_hub import try_to_load_from_cache

        found = try_to_load_from_cache(self.repository, self.name)
        return Path(found) if isinstance(found, str) else None

    def download(self) -> Path:
        from huggingface_hub import hf_hub_download

        logger.info("Downloading %s (%d MB). This happens once.", self.repository, self.megabytes)
        try:
            # Left to itself, the client's greeting lists the libraries installed here.
            headers = {"user-agent": "srrt"}
            return Path(hf_hub_download(self.repository, self.name, headers=headers))
        except Exception as error:  # the client's HTTP library, and so its errors, vary by release
            raise SetupError(
                f"could not download {self.repository}: {error}\n"
                f"For a machine that is offline, put its {self.name} in a folder, as `srrt models "
                "fetch MODEL --to FOLDER` does on one that is not, and give that as the weights. "
                "For training, copy ~/.cache/huggingface from there."
            ) from error

    def locate(self, weights: str | Path | None) -> Path:
        """The user's file or folder if there is one, else the hub's copy."""
        return _given(weights, self.name) if weights else self.cached() or self.download()


VITTRACK = HubFile("opencv/object_tracking_vittrack", "object_tracking_vittrack_2023sep.onnx", 1)
IMAGENET_RESNETS = {
    f"resnet{depth}": HubFile(f"timm/resnet{depth}.a1_in1k", "model.safetensors", megabytes)
    for depth, megabytes in ((18, 47), (34, 87), (50, 102), (101, 179))
}


@dataclass(frozen=True)
class PackagedFile:
    """A checkpoint that ships with the package."""

    architecture: str

    @property
    def name(self) -> str:
        return f"{self.architecture}.safetensors"

    def locate(self, weights: str | Path | None) -> Path:
        return _given(weights or _TRAINED, self.name)


@dataclass(frozen=True)
class UsersFile(PackagedFile):
    """A checkpoint that does not ship: the user trains or imports it."""

    importable: str | None = None
    """What `srrt models import` takes for it."""

    @property
    def advice(self) -> str:
        model = self.architecture
        train = f"train them with `srrt train {model} --data PATH`"
        convert = f", or convert {self.importable} with `srrt models import {model} FILE`"
        return train + convert * bool(self.importable)

    def locate(self, weights: str | Path | None) -> Path:
        if not weights:
            raise SetupError(
                f"{self.architecture} comes without weights: {self.advice}. "
                f"Then give the file, {self.name}, as the weights."
            )
        file = _given(weights, self.name)
        if self.importable and ".pth" in file.suffixes:
            raise SetupError(f"convert it first: `srrt models import {self.architecture} {file}`")
        return file


def _given(weights: str | Path, name: str) -> Path:
    given = Path(weights).expanduser()
    file = given / name if given.is_dir() else given
    if not file.is_file():
        raise SetupError(f"there are no weights at {file}")
    return file


def measured_ranges(weights_hash: str) -> Path:
    """Where `srrt models calibrate` keeps the ranges of the weights with this SHA-256."""
    return cache_folder() / "ranges" / f"{weights_hash[:16]}.safetensors"


def find_ranges(weights_hash: str) -> Path | None:
    measured = measured_ranges(weights_hash)
    return measured if measured.is_file() else None


def made_slimming(weights_hash: str) -> Path:
    """Where `srrt models slim` keeps the slimming of the SAM weights with this SHA-256."""
    return cache_folder() / "slimmings" / f"sam2-{weights_hash[:16]}.safetensors"


def find_slimming(weights_hash: str) -> Path | None:
    made = made_slimming(weights_hash)
    return next((file for file in (made, _TRAINED / made.name) if file.is_file()), None)


def made_here() -> list[Path]:
    """The user's own ranges and slimmings, whichever weights they are for."""
    return sorted(
        file
        for place in (measured_ranges, made_slimming)
        for file in place("").parent.glob("*.safetensors")
    )
