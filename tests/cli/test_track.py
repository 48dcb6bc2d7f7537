import csv
import io
import os
import signal
from dataclasses import replace

import pytest

from srrt_core.cli import main
from srrt_core.cli import track as command
from srrt_core.datasets.flyover import Flyover
from srrt_core.datasets.frames import open_frames
from srrt_core.datasets.layouts import find_sequences
from srrt_core.geometry import Box
from srrt_core.rendering import VideoWriter
from srrt_core.track import State, Track
from tests.datasets.bags.script import BagScript
from tests.datasets.samples import write_images, write_sequence


class StillTracker:
    """Holds its first box, except in its second update. It lets a test follow the command."""

    def __init__(self):
        self.settings, self.times, self.on_update = None, [], lambda: None

    def load(self, **settings):
        self.settings = settings
        return self

    def init(self, frame, box):
        self.track = Track(State.TRACKING, box, 1.0, 2.0, box.scaled(2))
        return self.track

    def update(self, frame, time):
        self.on_update()
        self.times.append(time)
        lost = Track(State.LOST, None, 0.125, 6.0, self.track.region)
        refound = int(len(self.times) > 2)
        return lost if len(self.times) == 2 else replace(self.track, times_refound=refound)


@pytest.fixture
def tracker(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    write_sequence(tmp_path / "clip", 10)
    still = StillTracker()
    monkeypatch.setattr(command, "Tracker", still.load)
    return still


def track(line):
    return main(["track", *line.split()])


def column(text, name):
    return [row[name] for row in csv.DictReader(io.StringIO(text))]


def test_each_frame_gives_a_row_and_a_rendered_frame(tracker, tmp_path, capsys):
    assert track("clip/video.mp4 --box 5.5,6,20,10 --out t.csv --render t.mp4 --radius 4") == 0
    assert (tmp_path / "t.csv").read_text().splitlines()[:5] == [
        "frame,time,x,y,width,height,score,state,radius,times_refound",
        "0,0.0000,5.50,6.00,20.00,10.00,1.000,TRACKING,2.00,0",
        "1,0.0400,5.50,6.00,20.00,10.00,1.000,TRACKING,2.00,0",
        "2,0.0800,,,,,0.125,LOST,6.00,0",
        "3,0.1200,5.50,6.00,20.00,10.00,1.000,TRACKING,2.00,1",
    ]
    assert (open_frames("t.mp4").count, open_frames("t.mp4").rate) == (10, 25)
    assert tracker.settings["radius"] == 4
    assert "10/10" in capsys.readouterr().err


def test_its_csv_can_serve_as_ground_truth(tracker):
    track("clip --out t.csv")
    [sequence], _ = find_sequences("clip", "t.csv")
    assert sequence.boxes[:3] == (Box(10, 8, 12, 9), Box(10, 8, 12, 9), None)


def test_chosen_frames_keep_their_numbers_and_times(tracker, tmp_path, capsys):
    write_images(tmp_path / "stills", range(12))
    assert track("stills --box 1,1,9,9 --start 2 --every 3 --max-frames 3 --rate 10") == 0
    assert column(capsys.readouterr().out, "frame") == ["2", "5", "8"]
    assert tracker.times == [0.5, 0.8]


def test_a_bag_starts_from_its_init_message_and_its_rows_carry_stamps(tracker, tmp_path, capsys):
    BagScript().images(range(5)).init(1).init(3, "dog").write(tmp_path / "bag")
    assert track("bag") == 1
    assert "--target: bag-car, bag-dog" in capsys.readouterr().err
    assert track("bag --target bag-dog --out bag/metadata.yaml") == 1
    assert "part of the input" in capsys.readouterr().err
    assert track("bag --target bag-dog") == 0
    rows = capsys.readouterr().out
    assert column(rows, "x") == ["13.00"] * 2
    assert column(rows, "stamp") == ["1700000000.243456789", "1700000000.283456789"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_rows_and_video_survive_an_interruption(tracker, tmp_path, stop):
    tracker.on_update = lambda: len(tracker.times) == 3 and os.kill(os.getpid(), stop)
    # A shell's background job starts with Ctrl-C ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert track("clip --out t.csv --render t.mp4") == 130
    finally:
        signal.signal(signal.SIGINT, before)
    assert column((tmp_path / "t.csv").read_text(), "frame") == ["0", "1", "2", "3"]
    assert len(list(open_frames("t.mp4"))) == 4


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("absent.mp4 --box 1,1,9,9", "absent.mp4: no such file"),
        ("clip --box 100,100,9,9 --out old.csv", "outside the 64x48 frame"),
        ("clip --box 1,1,0,9", "at least 2 pixels"),
        ("clip --box 1,1,9,9 --start 10", "ends before frame 10"),
        ("clip --start 1", "--start needs --box"),
        ("clip --target dog", "--target: clip"),
        ("link.mp4", "link.txt"),
        ("clip --console --port 70000 --out old.csv", "cannot listen on port 70000"),
        ("clip --rate 10", "--rate is for image folders"),
        ("clip --render link.mp4", "part of the input"),
        ("clip --out clip/groundtruth.txt", "part of the input"),
        ("clip --out a.mp4 --render ./a.mp4", "the same file"),
        ("clip --out a.mp4", "give --render a.mp4"),
        ("clip --out nowhere/t.csv", "no folder nowhere"),
        ("clip --render t.gif --out old.csv", "must end in"),
    ],
)
def test_a_mistake_is_named_before_the_model_loads_or_a_file_changes(
    tracker, tmp_path, capsys, line, complaint
):
    (tmp_path / "link.mp4").symlink_to("clip/video.mp4")
    (tmp_path / "link.txt").write_text("no boxes")
    (tmp_path / "old.csv").write_text("yesterday's result")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*.*")}
    assert track(line) == 1
    assert complaint in capsys.readouterr().err
    assert tracker.settings is None
    assert {file: file.read_bytes() for file in tmp_path.rglob("*.*")} == before


def test_the_default_model_follows_the_flyovers_car(tmp_path, capsys):
    flyover = Flyover((640, 360))
    with VideoWriter(tmp_path / "flyover.mp4", flyover.rate) as video:
        for index in range(8):
            video.write(flyover.frame(index))
    box = ",".join(map(str, flyover.boxes[0]))
    assert main(["track", str(tmp_path / "flyover.mp4"), "--box", box]) == 0
    *_, last = csv.reader(io.StringIO(capsys.readouterr().out))
    assert Box(*map(float, last[2:6])).overlap(flyover.boxes[7]) > 0.6


def test_settings_after_a_models_name_are_pointed_to_their_options(tracker, capsys):
    assert track("clip --model lite:weights=mine.safetensors") == 1
    assert "--model lite --weights FILE" in capsys.readouterr().err


def test_a_broken_image_is_skipped_unless_the_box_is_drawn_on_it(tracker, tmp_path, capsys, caplog):
    (write_images(tmp_path / "stills", range(6)) / "3.jpg").write_bytes(b"")
    assert track("stills --box=-2,1,8,8") == 0
    assert column(capsys.readouterr().out, "frame") == list("01245")
    assert "3.jpg: not a readable image" in caplog.text
    assert "overhangs the frame; tracking 0,1,6,8" in caplog.text
    assert track("stills --box 1,1,8,8 --start 3") == 1
