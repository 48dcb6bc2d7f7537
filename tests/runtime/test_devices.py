import pytest
import torch

from srrt_core import SetupError
from srrt_core.runtime import devices


@pytest.fixture
def gpu(tmp_path, monkeypatch):
    """The driver's device file is there, and nothing hides it."""
    monkeypatch.setattr(devices, "_GPU_FILES", [tmp_path])
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


def test_auto_takes_a_gpu_that_works(gpu, monkeypatch):
    monkeypatch.setattr(devices, "_cuda_fault", lambda device: None)
    assert devices.choose_device("auto") == "cuda"
    assert devices.choose_device("cpu") == "cpu"


def test_auto_warns_of_a_gpu_that_torch_cannot_use(gpu, monkeypatch, caplog):
    monkeypatch.setattr(torch.version, "cuda", None)
    assert devices.choose_device("auto") == "cpu"
    assert "built without CUDA" in caplog.text


def test_auto_is_quiet_when_the_gpus_are_hidden(gpu, monkeypatch, caplog):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert devices.choose_device("auto") == "cpu"
    assert not caplog.text


def test_asking_for_an_absent_gpu_fails_at_once():
    with pytest.raises(SetupError, match="'cuda:99' cannot be used"):
        devices.choose_device("cuda:99")
