import pickle

import pytest

from srrt_core.datasets.layouts import find_sequences
from tests.datasets.samples import (
    box,
    numbers,
    rows,
    write,
    write_images,
    write_sequence,
    write_video,
)


def names(path, truth=None):
    sequences, broken = find_sequences(path, truth)
    assert broken == []
    return [sequence.name for sequence in sequences]


def test_a_sequence_is_found_by_its_folder_or_its_video_and_survives_pickling(
    tmp_path, monkeypatch
):
    folder = write_sequence(tmp_path / "vol d'été")
    monkeypatch.chdir(folder)
    for path in (folder, tmp_path, ".", "video.mp4"):
        [sequence], _ = pickle.loads(pickle.dumps(find_sequences(path)))
        assert (sequence.name, sequence.start) == ("vol d'été", box(0))
        assert sequence.boxes == tuple(map(box, numbers(sequence.frames)))
        assert sequence.files == (folder / "video.mp4", folder / "groundtruth.txt")


def test_a_folder_may_mix_every_way_of_pairing_frames_with_truth(tmp_path):
    write_video(tmp_path / "clip10.MP4", 4), write(tmp_path / "clip10.txt", rows(4))
    write_video(tmp_path / "clip2.avi", 4), write(tmp_path / "clip2_gt.csv", rows(4))
    write_images(tmp_path / "stills", range(4)), write(tmp_path / "stills.txt", rows(4))
    write_images(tmp_path / "flat", range(4)), write(tmp_path / "flat/GT.TXT", rows(4))
    write_images(tmp_path / "deep/pair/img", range(4))
    for target in (1, 2):
        write(tmp_path / f"deep/pair/groundtruth_rect.{target}.txt", rows(4))
    write_sequence(tmp_path / "__MACOSX" / "flat")
    (tmp_path / "deep" / "loop").symlink_to(tmp_path)
    assert names(tmp_path) == ["clip2", "clip10", "flat", "pair.1", "pair.2", "stills"]


def test_namesakes_are_told_apart_by_their_folders(tmp_path):
    write_sequence(tmp_path / "monday" / "run"), write_sequence(tmp_path / "tuesday" / "run")
    assert names(tmp_path) == ["monday-run", "tuesday-run"]


def test_a_named_truth_file_replaces_the_one_beside_the_frames(tmp_path):
    labels = write(tmp_path / "labels.csv", "1,2,3,4\n" * 4)
    [sequence], _ = find_sequences(write_sequence(tmp_path / "run"), labels)
    assert sequence.start == (1, 2, 3, 4)


def test_broken_sequences_say_why_and_cost_no_other_its_place(tmp_path):
    write_sequence(tmp_path / "good")
    write(write_sequence(tmp_path / "few") / "groundtruth.txt", rows(3))
    write(write_sequence(tmp_path / "many") / "groundtruth.txt", rows(5))
    write(write_sequence(tmp_path / "typo") / "groundtruth.txt", rows(3) + "1,2,x,4")
    write(write_sequence(tmp_path / "late") / "groundtruth.txt", "0,0,0,0\n" + rows(3))
    write(write_sequence(tmp_path / "corrupt") / "video.mp4", b"junk")
    write(write_sequence(tmp_path / "twice") / "gt.csv", rows(4))
    (write_sequence(tmp_path / "unlabelled") / "groundtruth.txt").unlink()
    (write_sequence(tmp_path / "unfilmed") / "video.mp4").unlink()
    sequences, broken = find_sequences(tmp_path)
    assert [sequence.name for sequence in sequences] == ["good"]
    expected = {
        "corrupt": "not a video",
        "few": "3 boxes for 4 frames",
        "late": "absent in the first frame",
        "many": "5 boxes for 4 frames",
        "twice": "several ground-truth files",
        "typo": "groundtruth.txt, line 4",
        "unfilmed": "holds no video",
        "unlabelled": "no ground truth",
    }
    assert [sequence.name for sequence in broken] == list(expected)
    for sequence in broken:
        assert expected[sequence.name] in sequence.reason


def test_a_folder_without_sequences_is_an_error(tmp_path):
    with pytest.raises(ValueError, match="no sequence found"):
        find_sequences(tmp_path)


def test_real_footage_has_a_box_for_every_frame(shared_data):
    sequences, broken = find_sequences(shared_data / "dev")
    assert (len(sequences), broken) == (45, [])
    assert sum(len(sequence.boxes) for sequence in sequences) == 20_617
    assert next(s for s in sequences if s.name == "tlp-Bike").boxes.count(None) == 93
