import os
import subprocess
import sys
import zipfile

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from srrt_core.cli import main
from srrt_core.datasets import regions
from srrt_core.datasets.images import ImageFiles
from srrt_core.datasets.objects import coco
from srrt_core.datasets.objects.labelled import read_image
from srrt_core.datasets.table import read_lines
from srrt_core.training.exclusions import read_exclusions


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("groundtruth.txt", read_lines),
        ("exclude.txt", read_exclusions),
        ("instances.json", coco.find),
        ("1.png", lambda file: list(ImageFiles.at(file.parent))),
    ],
)
def test_a_huge_file_is_refused_unread(tmp_path, name, read):
    (file := tmp_path / name).touch()
    os.truncate(file, 5 * 10**9)
    with pytest.raises(ValueError, match="has 5000 MB, and the limit is"):
        read(file)


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("file_size", 5 * 10**9, "1.png: has 5000 MB, and the limit is"),
        ("file_size", 3, "Bad CRC"),
        ("flag_bits", 1, "is encrypted"),
        ("compress_type", 9, "method is not supported"),
    ],
)
def test_an_image_in_a_zip_archive_is_refused_by_its_entry(tmp_path, field, value, cause):
    with zipfile.ZipFile(file := tmp_path / "frames.zip", "w") as archive:
        archive.writestr("1.png", b"pixels")
        setattr(archive.getinfo("1.png"), field, value)
    with pytest.raises(ValueError, match=f"frames.zip.*{cause}"):
        list(ImageFiles.at(file))


@pytest.fixture(scope="module")
def bounds_of(tmp_path_factory):
    file = tmp_path_factory.mktemp("mask") / "groundtruth.txt"
    return lambda row: file.write_text(row) and regions.mask(*read_lines(file))


def test_a_masks_area_costs_no_memory(bounds_of):
    assert bounds_of("m0,0,60000,60000,0,3600000000") == (0, 0, 60000, 60000)


@given(runs=st.lists(st.integers(0, 9), min_size=1, max_size=8))
def test_a_masks_bounds_are_those_of_its_pixels(bounds_of, runs):
    pixels = np.zeros(72, np.uint8)
    pixels[: sum(runs)] = np.repeat(np.arange(len(runs)) % 2, runs)
    expected = cv2.boundingRect(pixels.reshape(9, 8)) if pixels.any() else None
    assert bounds_of(",".join(["m0,0,8,9", *map(str, runs)])) == expected


def test_an_image_of_too_many_pixels_is_named(tmp_path):
    cv2.imwrite(str(tmp_path / "1.png"), np.zeros((16500, 16500), np.uint8))
    command = [sys.executable, "-m", "srrt_core.cli", "track", tmp_path, "--box", "1,1,9,9"]
    assert (
        "1.png: not a readable image: an image's sides must be at most 16384"
        in subprocess.run(command, capture_output=True).stderr.decode()
    )


@pytest.mark.parametrize("read", [read_image, lambda file: list(ImageFiles.at(file.parent))])
def test_too_wide_an_image_is_named(tmp_path, read):
    cv2.imwrite(str(file := tmp_path / "1.jpg"), np.zeros((2, 16385), np.uint8))
    with pytest.raises(ValueError, match=r"1\.jpg: .* at most 16384 pixels, not 16385"):
        read(file)


def test_too_wide_a_first_frame_loses_no_result(tmp_path):
    cv2.imwrite(str(tmp_path / "1.png"), np.zeros((20, 17000), np.uint8))
    (out := tmp_path / "track.csv").write_text("earlier")
    assert main(["track", str(tmp_path), "--box", "1,1,9,9", "--out", str(out)]) == 1
    assert out.read_text() == "earlier"
