import cv2
import numpy as np
import pytest
import torch

from srrt_core.training.sources import gather


@pytest.fixture(autouse=True)
def whole_floats_afterwards():
    """Training flushes tiny floats to zero, which later tests must not inherit."""
    yield
    torch.set_flush_denormal(False)


@pytest.fixture(scope="session")
def stills(tmp_path_factory):
    """Six red discs on noise, with their masks."""
    folder, random = tmp_path_factory.mktemp("stills"), np.random.default_rng(0)
    for kind in ("images", "masks"):
        (folder / kind).mkdir()
    for index in range(6):
        image = random.integers(0, 60, (120, 160, 3), np.uint8)
        mask = cv2.circle(np.zeros((120, 160), np.uint8), (60 + 8 * index, 60), 20, 255, -1)
        image[mask > 0] = 0, 0, 255
        cv2.imwrite(str(folder / "images" / f"disc{index}.png"), image)
        cv2.imwrite(str(folder / "masks" / f"disc{index}.png"), mask)
    return folder


@pytest.fixture(scope="session")
def corpus(stills, tmp_path_factory):
    return gather([str(stills)], None, frozenset(), tmp_path_factory.mktemp("packs"))
