import struct

import cv2
import numpy as np
import pytest

from srrt_core.datasets.frames import open_frames
from tests.datasets.samples import encoded, numbers, write, write_images


@pytest.mark.parametrize("pattern", ["{}.jpg", "IMG_{:04d}.JPG", "frame ({}).png", "9.{:06d}.bmp"])
def test_frames_come_in_counting_order(tmp_path, pattern):
    frames = open_frames(write_images(tmp_path / "vol d'été", range(1, 13), pattern))
    assert numbers(frames) == list(range(1, 13))
    assert frames.count == 12


def test_stray_files_are_left_out_and_stray_images_named(tmp_path, caplog):
    write_images(tmp_path, range(3))
    for name in ("Thumbs.db", "._1.jpg", "notes.txt", "preview.png", "1 copy.jpg"):
        write(tmp_path / name, encoded(9))
    assert numbers(open_frames(tmp_path)) == [0, 1, 2]
    assert "1 copy.jpg, preview.png" in caplog.text


@pytest.mark.parametrize("second", ["{}.png", "depth_{}.jpg"])
def test_two_series_in_one_folder_are_refused(tmp_path, second):
    write_images(write_images(tmp_path, range(3)), range(3), second)
    with pytest.raises(ValueError, match="two series"):
        open_frames(tmp_path)


@pytest.mark.parametrize("content", [b"", b"not a picture"])
def test_only_a_frame_that_is_read_must_be_whole(tmp_path, content):
    write(write_images(tmp_path, range(5)) / "3.jpg", content)
    frames = open_frames(tmp_path)
    assert [frame.time for frame in frames.every(2)] == pytest.approx([0, 2 / 30, 4 / 30])
    with pytest.raises(ValueError, match=r"3\.jpg: not a readable image"):
        list(frames)


def test_a_thermal_frames_narrow_band_is_spread_over_the_range(tmp_path):
    band = np.tile(np.arange(7000, 7064, dtype=np.uint16), (48, 1))
    write(tmp_path / "1.png", cv2.imencode(".png", band)[1].tobytes())
    [frame] = open_frames(tmp_path)
    assert (frame.image.shape, frame.image.min(), frame.image.max()) == ((48, 64, 3), 0, 255)


def test_a_photo_is_turned_as_its_exif_tag_says(tmp_path):
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x0112, 3, 1, 6, 0, 0)
    segment = b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif
    write(tmp_path / "1.jpg", encoded(0)[:2] + segment + encoded(0)[2:])
    [frame] = open_frames(tmp_path)
    assert frame.image.shape == (64, 48, 3)
