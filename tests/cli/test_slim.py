import pytest

from srrt_core import Tracker
from srrt_core.bases.sam2.slim import passages
from srrt_core.checkpoint import Checkpoint
from srrt_core.cli import main
from srrt_core.datasets.flyover import Flyover
from srrt_core.models import Plan
from srrt_core.settings import TrackerSettings
from srrt_core.training import slimming
from srrt_core.weights import made_slimming


def test_other_weights_are_slimmed_once_and_still_track(
    other_weights, small_flyover, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    name = Plan.of(TrackerSettings(weights=other_weights)).weights_hash
    # Weighing every passage would take a minute.
    last = "recall.3.mlp"
    monkeypatch.setattr(slimming, "passages", lambda network: {last: passages(network)[last]})
    Flyover(size=(320, 180)).save(tmp_path / "clip")
    command = ["models", "slim", "--weights", str(other_weights), "--data", str(tmp_path / "clip")]
    command += ["--cut", "0.25", "--batches", "1"]
    assert main(command) == 0
    network = Plan.of(TrackerSettings(weights=other_weights)).network
    assert network.ranges == made_slimming(name)
    widths = Checkpoint.read(network.ranges, "sam2-slimming").settings["widths"]
    layers = network.passes()["check"].module.network.memory_attention.layers
    assert layers[3].linear1.out_features == widths[last] == 1536

    tracker = Tracker(weights=other_weights, device="cpu", runtime="torch")
    tracker.init(small_flyover.frame(0), small_flyover.boxes[0])
    for index in range(1, 5):
        track = tracker.update(small_flyover.frame(index))
        assert track.box.overlap(small_flyover.boxes[index]) > 0.7
    assert main(command) == 1
    assert "have a slimming already" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("option", "cause"), [("--cut=50", "a share under 1"), ("--batches=5000", "at most 1000")]
)
def test_a_bad_request_is_refused_before_any_work(capsys, option, cause):
    assert main(["models", "slim", "--data", "nowhere", option]) == 1
    assert cause in capsys.readouterr().err
