from dataclasses import replace

import numpy as np
import pytest

from srrt_core import Box, State, Track
from srrt_core.depth import DepthImage
from srrt_core.track import Silhouette

SIZE = 80, 60
BOX = Box(20, 10, 40, 40)
TRACK = Track(State.TRACKING, BOX, 1.0, 3.0, BOX.scaled(3))


def decoded(samples, encoding, padding=0):
    rows = np.pad(samples.view(np.uint8), [(0, 0), (0, padding)])
    big_endian = samples.dtype.byteorder == ">"
    return DepthImage.decode(rows.tobytes(), encoding, *samples.shape, rows.shape[1], big_endian)


@pytest.mark.parametrize(
    ("encoding", "kind", "value", "holes"),
    [
        ("16UC1", "<u2", 2500, [0, 65535, 0]),
        ("mono16", ">u2", 2500, [0, 0, 0]),
        ("32FC1", "<f4", 2.5, [np.nan, np.inf, -np.inf]),
    ],
)
def test_holes_are_left_out_and_the_unit_follows_the_encoding(encoding, kind, value, holes):
    samples = np.tile([value, *holes], (60, 20)).astype(kind)
    assert decoded(samples, encoding, padding=3).depth_of(TRACK, SIZE) == 2.5


def test_only_the_mask_counts_where_there_is_one():
    samples = np.full((30, 40), 9000, np.uint16)  # at half the resolution
    samples[5:25, 10:15] = 2000
    left_edge = Silhouette(np.array([[1.0, -1, -1, -1]]), BOX, SIZE)
    depth = decoded(samples, "16UC1")
    assert depth.depth_of(replace(TRACK, silhouette=left_edge), SIZE) == 2.0
    assert depth.depth_of(TRACK, SIZE) == 9.0


def test_there_is_no_depth_without_a_valid_pixel():
    assert decoded(np.zeros((60, 80), np.uint16), "16UC1").depth_of(TRACK, SIZE) is None


def test_broken_and_unaligned_depth_is_refused():
    with pytest.raises(ValueError, match="not a 80x60 16UC1 image"):
        DepthImage.decode(bytes(99), "16UC1", 60, 80, 160)
    with pytest.raises(ValueError, match="not aligned"):
        decoded(np.ones((45, 80), np.uint16), "16UC1").depth_of(TRACK, SIZE)
