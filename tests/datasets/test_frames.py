import pytest

from srrt_core.datasets.frames import is_camera, open_frames
from tests.datasets.samples import encoded, numbers, write, write_images, write_video


def test_a_sequences_folder_stands_for_its_frames(tmp_path):
    write_images(tmp_path / "a" / "img", [1, 2])
    write_video(tmp_path / "b" / "video.mp4", 3)
    write_video(tmp_path / "b" / "rendered.mp4", 1)
    write(tmp_path / "b" / "preview.jpg", encoded(7))
    assert numbers(open_frames(tmp_path / "a")) == [1, 2]
    assert numbers(open_frames(tmp_path / "b")) == [0, 1, 2]


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("absent.mp4", "no such file"),
        ("empty.mp4", "not a video"),
        ("boxes.txt", "not a video"),
        ("photo.jpg", "name its folder"),
        ("bare", "holds no video, images or bag"),
        ("two", r"several videos \(a.mp4, b.mp4\)"),
        ("two/a.mp4:/image", "not a bag"),
    ],
)
def test_what_is_no_footage_is_refused_by_name(tmp_path, name, complaint):
    write(tmp_path / "empty.mp4", b"")
    write(tmp_path / "boxes.txt", "1,2,3,4\n" * 1000)
    write(tmp_path / "photo.jpg", encoded(0))
    (tmp_path / "bare").mkdir()
    write_video(tmp_path / "two" / "a.mp4", 1), write_video(tmp_path / "two" / "b.mp4", 1)
    with pytest.raises(ValueError, match=f"{name.split(':')[0]}: .*{complaint}"):
        open_frames(f"{tmp_path}/{name}")


def test_a_number_is_a_camera_unless_a_folder_has_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "1").mkdir()
    sources = ["0", "/dev/video2", "rtsp://localhost/front", "1", "clip.mp4"]
    assert list(map(is_camera, sources)) == [True, True, True, False, False]
