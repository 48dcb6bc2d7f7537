import pickle
import struct

import numpy as np
import pytest

from srrt_core.datasets.frames import open_frames
from srrt_core.rendering import VideoWriter
from tests.datasets.samples import numbers, write, write_video


def test_a_video_gives_chosen_frames_with_their_times_again_and_again(tmp_path):
    video = open_frames(write_video(tmp_path / "vol d'été 100%d.mp4", 10))
    assert (video.count, video.rate, video.live) == (10, 25, False)
    assert numbers(video) == list(range(10))
    chosen = list(pickle.loads(pickle.dumps(video)).read([2, 3, 9, 10]))
    assert numbers(chosen) == [frame.index for frame in chosen] == [2, 3, 9]
    assert [frame.time for frame in chosen] == pytest.approx([0.08, 0.12, 0.36])


def test_a_relative_name_with_a_colon_is_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "take12:30.mp4", 2)
    assert numbers(open_frames("take12:30.mp4")) == [0, 1]


def test_a_phones_rotation_tag_turns_the_picture_upright(tmp_path):
    stored = np.zeros((48, 64, 3), np.uint8)
    stored[:16, :16] = 255
    with VideoWriter(tmp_path / "phone.mp4", 30) as video:
        video.write(stored)
    data = bytearray((tmp_path / "phone.mp4").read_bytes())
    quarter_turn_clockwise = 0, 1 << 16, 0, -1 << 16, 0, 0, 48 << 16, 0, 1 << 30
    struct.pack_into(">9i", data, data.rindex(b"tkhd") + 44, *quarter_turn_clockwise)
    [frame] = open_frames(write(tmp_path / "phone.mp4", bytes(data)))
    assert np.array_equal(frame.image > 128, np.rot90(stored, -1) > 128)


@pytest.fixture
def cut_video(tmp_path):
    data = write_video(tmp_path / "cut.avi", 20).read_bytes()
    eleventh_frame = [at for at in range(len(data)) if data.startswith(b"\xff\xd8", at)][10]
    return open_frames(write(tmp_path / "cut.avi", data[: eleventh_frame - 8]))


def test_a_video_cut_short_gives_what_it_holds_with_a_warning(cut_video, caplog):
    assert numbers(cut_video) == list(range(10))
    assert "ends after 10 of 20 frames" in caplog.text


def test_a_header_that_disagrees_with_the_boxes_is_checked_by_decoding(cut_video):
    assert (cut_video.count, cut_video.counted(10).count) == (20, 10)


def test_a_header_that_agrees_with_the_boxes_is_held_to_its_count(cut_video):
    with pytest.raises(ValueError, match="ends after 10 of 20 frames"):
        list(cut_video.counted(20))
