import subprocess
import sys
import zipfile

import numpy as np
import pytest

from tests.datasets.bags.script import BagScript
from tests.datasets.samples import box

KCF = ["--model", "opencv-kcf"]


@pytest.fixture
def clips(write_clip, tmp_path):
    write_clip(tmp_path / "clips" / "plain")
    write_clip(tmp_path / "clips" / "gone é", frames=15, absent=[9, 10], seed=1)
    return tmp_path / "clips"


def test_models_are_scored_whole_by_sequence_and_by_attribute(srrt, clips, capsys):
    models = [*KCF, "--model", "opencv-csrt"]
    status, figures = srrt("eval", clips, *models, "--workers", 2, "--by", "sequence")
    assert status == 0
    assert list(figures) == ["opencv-kcf", "opencv-csrt"]
    csrt = figures["opencv-csrt"]
    assert (csrt["format"], csrt["sequences"], csrt["frames"]) == (1, 2, 27)
    assert csrt["by_sequence"]["plain"]["auc"] > 70
    assert csrt["by_attribute"]["absence"] == csrt["by_sequence"]["gone é"]
    printed = capsys.readouterr().out
    assert f"{csrt['auc']:.1f} |" in printed
    assert "| gone é " in printed


def test_sequences_and_frames_can_be_chosen(srrt, clips):
    chosen = ["--sequences", "*", "--exclude", "pl*", "--every", 3, "--max-frames", 4]
    _, figures = srrt("eval", clips, *KCF, *chosen)
    assert list(figures["opencv-kcf"]["by_sequence"]) == ["gone é"]
    assert figures["opencv-kcf"]["frames"] == 4


def test_the_two_parts_share_out_the_sequences_by_name(srrt, clips, write_clip):
    write_clip(clips / "boat")

    def names(part):
        return set(srrt("eval", clips, *KCF, "--part", part)[1]["opencv-kcf"]["by_sequence"])

    assert (names("tuning"), names("held-out")) == ({"plain", "gone é"}, {"boat"})


def test_only_what_changed_is_tracked_again(srrt, clips, write_clip):
    def times(*options):
        by_sequence = srrt("eval", clips, *KCF, *options)[1]["opencv-kcf"]["by_sequence"]
        return np.array([by_sequence[name]["ms"] for name in ("plain", "gone é")])

    first = times()
    write_clip(clips / "plain", seed=5)
    second = times()
    assert (second == first).tolist() == [False, True]
    assert (times("--rerun") != second).all()


def test_broken_sequences_are_named_and_cost_no_other(srrt, clips, write_clip, caplog):
    for name in "bad truth", "bad start", "bad frame":
        write_clip(clips / name)
    (clips / "bad truth" / "groundtruth.txt").write_text("1,2,3,4\n")
    (clips / "bad start" / "00000001.jpg").write_bytes(b"")
    (clips / "bad frame" / "00000007.jpg").write_bytes(b"not a picture")
    status, figures = srrt("eval", clips, *KCF)
    assert status == 1
    assert set(figures["opencv-kcf"]["by_sequence"]) == {"plain", "gone é"}
    assert set(figures["opencv-kcf"]["failures"]) == {"bad truth", "bad start", "bad frame"}
    assert "00000007.jpg" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([*KCF, "--sequences", "nowhere"], "is named 'nowhere'"),
        ([*KCF, "--exclude", "*"], "every sequence is excluded"),
        ([*KCF, "--sequences", "plain", "--part", "held-out"], "in the held-out part"),
        ([*KCF, "--hard", "cut"], "none of the chosen sequences suits --hard cut"),
        ([*KCF, "--hard", "blind", "--max-frames", "15"], "--max-frames stops before it"),
        ([*KCF, "--hard", "cut", "--as-flown"], "--hard edits the frames"),
        (["--model", "opencv-nano"], "--peers"),
        (["--model", "recorded"], "no bag with recorded tracks"),
        ([*KCF, "--submit", "archives"], "needs sequences of GOT-10k or TrackingNet"),
        ([*KCF, "--submit", "archives", "--every", 2], "needs every frame"),
    ],
)
def test_a_run_that_cannot_work_is_refused_before_it_starts(srrt, clips, capsys, options, message):
    assert srrt("eval", clips, *options) == (1, None)
    assert message in capsys.readouterr().err


def test_a_file_that_cannot_be_written_is_refused_before_the_run(srrt, clips, capsys):
    with pytest.raises(SystemExit):
        srrt("eval", clips, *KCF, "--report", clips / "missing" / "report.html")
    assert "cannot write" in capsys.readouterr().err


def test_a_network_that_does_not_load_stops_the_run_with_its_name(srrt, clips, tmp_path, capsys):
    (tmp_path / "object_tracking_vittrack_2023sep.onnx").write_bytes(b"cut short")
    assert srrt("eval", clips, "--model", "opencv-vit", "--peers", tmp_path) == (1, None)
    assert "opencv-vit" in capsys.readouterr().err.splitlines()[-1]


def test_a_trackingnet_archive_has_a_box_for_every_frame(srrt, write_clip, tmp_path):
    chunk = tmp_path / "TrackingNet" / "TEST"
    (chunk / "anno").mkdir(parents=True)
    boxes = write_clip(chunk, absent=range(6, 12), truth="anno/-a_0.txt", images="frames/-a_0")
    np.savetxt(chunk / "anno" / "-a_0.txt", boxes[:1], "%g", ",")
    status, figures = srrt("eval", chunk.parent, *KCF, "--submit", tmp_path / "out")
    assert (status, figures["opencv-kcf"]["auc"]) == (0, None)
    with zipfile.ZipFile(tmp_path / "out" / "TrackingNet-opencv-kcf.zip") as archive:
        assert archive.namelist() == ["-a_0.txt"]
        submitted = np.loadtxt(archive.open("-a_0.txt"), delimiter=",")
    assert submitted.shape == (12, 4)
    assert (submitted[0] == boxes[0]).all()
    assert (submitted[6:] == submitted[5]).all()


def test_no_archive_is_written_without_one_of_its_sequences(srrt, write_got10k, tmp_path):
    names = write_got10k(tmp_path / "got", "test", [4, 4])
    (tmp_path / "got" / "test" / names[1] / "00000003.jpg").write_bytes(b"")
    status, _ = srrt("eval", tmp_path / "got", *KCF, "--submit", tmp_path / "out")
    assert (status, list((tmp_path / "out").iterdir())) == (1, [])


def test_a_bags_recorded_tracks_are_scored_beside_a_run_on_every_frame(srrt, tmp_path):
    script = BagScript().images(range(8)).init(0).tracks([0, 2, 4, 6], lost=[6])
    bag, truth = script.write(tmp_path / "bag"), tmp_path / "truth.txt"
    np.savetxt(truth, [box(frame) for frame in range(8)], "%g", ",")
    status, figures = srrt("eval", bag, *KCF, "--truth", truth, "--report", tmp_path / "r.html")
    assert (status, figures["opencv-kcf"]["frames"], figures["recorded"]["frames"]) == (0, 8, 4)
    assert figures["recorded"]["off_target"] == 0
    assert figures["recorded"]["visible_lost"] == pytest.approx(100 / 3)


def test_a_bag_without_truth_or_images_still_tells_how_the_live_run_went(srrt, tmp_path, capsys):
    bag = BagScript().init(0).tracks(range(6), lost=[3]).write(tmp_path / "bag")
    status, figures = srrt("eval", bag, "--model", "recorded", "--report", tmp_path / "r.html")
    assert (status, list(figures), figures["recorded"]["auc"]) == (0, ["recorded"], None)
    assert figures["recorded"]["by_sequence"]["bag"]["recording"]["lost_spells"] == 1
    assert "25.0 Hz" in capsys.readouterr().out


def test_tracking_imports_no_evaluation_and_the_commands_no_network_library():
    program = """
import sys
from srrt_core import Tracker
assert "srrt_core.evaluation" not in sys.modules
from srrt_core.cli import analyse, bench, eval
print(*{"torch", "transformers", "onnxruntime", "openvino", "jinja2"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program]).split() == []


@pytest.mark.parametrize("option", ["--json", "--report"])
@pytest.mark.parametrize("name", ["groundtruth.txt", "00000001.jpg"])
def test_no_output_replaces_an_input(srrt, write_clip, tmp_path, capsys, option, name):
    write_clip(tmp_path / "clip")
    victim = tmp_path / "clip" / name
    before = victim.read_bytes()
    assert srrt("eval", tmp_path / "clip", "--model", "opencv-kcf", option, victim)[0] == 1
    assert victim.read_bytes() == before
    assert "part of the input" in capsys.readouterr().err


def test_a_run_with_nothing_to_track_gets_no_score(srrt, write_clip, tmp_path, capsys):
    write_clip(tmp_path / "clip")
    assert srrt("eval", tmp_path / "clip", "--model", "opencv-kcf", "--every", 50) == (1, None)
    assert "only the first frame" in capsys.readouterr().err
