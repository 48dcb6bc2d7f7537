import numpy as np
import pytest
from safetensors.numpy import save_file

from srrt_core import SetupError, Tracker, checkpoint
from srrt_core.checkpoint import Checkpoint
from srrt_core.weights import PackagedFile

LITE, REGULATOR = (PackagedFile(name).locate(None) for name in ("lite", "regulator"))


def test_a_checkpoint_comes_back_as_it_was_written(tmp_path):
    strided = np.arange(6, dtype=np.float16).reshape(2, 3).T
    Checkpoint("lite", {"width": 8}, {"w": strided}, {"steps": 3}).write(tmp_path / "c")
    read = Checkpoint.read(tmp_path / "c", "lite")
    assert (read.settings, read.training) == ({"width": 8}, {"steps": 3})
    assert np.array_equal(read.tensors["w"], strided)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda whole: whole[:-100], "is damaged"),
        (lambda whole: whole[:-100] + bytes([whole[-100] ^ 1]) + whole[-99:], "its checksum"),
        (lambda whole: b"", "is damaged"),
        (lambda whole: REGULATOR.read_bytes(), "holds a regulator network, and a lite one"),
    ],
)
def test_a_damaged_or_wrong_checkpoint_is_refused(tmp_path, spoil, cause):
    (tmp_path / "c").write_bytes(spoil(LITE.read_bytes()))
    with pytest.raises(SetupError, match=cause):
        Tracker("lite", weights=tmp_path / "c")


@pytest.mark.parametrize("model", ["sam2", "vittrack"])
def test_a_checkpoint_given_to_another_model_names_its_own(model):
    with pytest.raises(SetupError, match="use it with model lite"):
        Tracker(model, weights=LITE)


def test_a_foreign_or_later_file_is_refused(tmp_path, monkeypatch):
    save_file({"w": np.zeros(1)}, tmp_path / "foreign")
    with pytest.raises(SetupError, match="not a checkpoint from `srrt train`"):
        Tracker("lite", regulator=tmp_path / "foreign")
    with monkeypatch.context() as later:
        later.setattr(checkpoint, "FORMAT", "9")
        Checkpoint("lite", {}, {}).write(tmp_path / "later")
    with pytest.raises(SetupError, match="format 9, and this SRRT reads 1"):
        Tracker("lite", weights=tmp_path / "later")


def test_all_the_shipped_weights_stay_under_30_megabytes():
    assert sum(file.stat().st_size for file in LITE.parents[1].rglob("*.safetensors")) < 30e6
