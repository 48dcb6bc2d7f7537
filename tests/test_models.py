import os
import shutil
import subprocess
import sys

import huggingface_hub
import numpy as np
import pytest
from safetensors.numpy import save_file

from srrt_core import SetupError, Tracker
from srrt_core.models import Plan, fingerprint
from srrt_core.settings import TrackerSettings
from srrt_core.weights import HubFile


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"model": "sam9"}, "choose from sam2"),
        ({"device": "tpu"}, "auto, cpu, cuda"),
        ({"radius": 0}, "radius must be from 1.5 to 16"),
        ({"radius": float("nan")}, "radius must be"),
        ({"radius": "4"}, "radius must be of type float"),
        ({"redetect": "false"}, "redetect must be of type bool"),
        ({"threads": 0}, "at least 1"),
        ({"give_up_after": 0}, "above 0 seconds"),
        ({"carry": -1}, "carry must be"),
        ({"runtime": "fast"}, "'tuned' or 'torch'"),
    ],
)
def test_a_bad_setting_is_named(keywords, cause):
    with pytest.raises(ValueError, match=cause):
        Tracker(**keywords)


def test_missing_wrong_and_damaged_weights_are_named(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    file = tmp_path / "model.safetensors"
    with pytest.raises(SetupError, match=r"no weights at .*model\.safetensors"):
        Tracker(weights=tmp_path)
    save_file({"other": np.zeros(3, np.float32)}, file)
    with pytest.raises(SetupError, match=r"is not the model\.safetensors of SAM 2\.1 tiny"):
        Tracker(weights=tmp_path)
    file.write_bytes(b"half a download")
    with pytest.raises(SetupError, match="is damaged"):
        Tracker(weights=file)


def test_a_failed_download_says_how_to_work_offline(monkeypatch):
    def unreachable(*arguments, **keywords):
        raise ConnectionError("no route")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", unreachable)
    with pytest.raises(SetupError, match=r"(?s)no route.*srrt models fetch MODEL --to"):
        HubFile("nobody/nothing", "model.safetensors", 1).locate(None)


def test_a_slimming_and_its_ranges_belong_to_the_exact_weights(sam2_weights, tmp_path):
    copy = shutil.copyfile(sam2_weights, tmp_path / "model.safetensors")
    from_folder = TrackerSettings(weights=tmp_path)
    assert Plan.of(from_folder).network.ranges.is_file()
    assert fingerprint(from_folder) == fingerprint(TrackerSettings())
    with copy.open("rb+") as stream:
        stream.seek(-4, os.SEEK_END)
        stream.write(b"\0\0\0\0")
    assert Plan.of(from_folder).network.ranges is None
    assert fingerprint(from_folder) != fingerprint(TrackerSettings())


def test_the_fingerprint_follows_what_changes_a_track():
    variants = [{}, {"radius": 4}, {"redetect": False}, {"carry": 0}, {"runtime": "torch"}]
    assert len({fingerprint(TrackerSettings(**each)) for each in variants}) == len(variants)
    assert fingerprint(TrackerSettings(threads=1)) == fingerprint(TrackerSettings())


PREPARED_START = """
import sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit(f"used the network: {arguments}")
sys.addaudithook(refuse)
from srrt_core import Tracker
print(Tracker(device="cpu").device, "torch" in sys.modules)
"""


def test_a_prepared_model_starts_without_the_network_or_torch():
    Tracker(device="cpu")
    started = subprocess.check_output([sys.executable, "-c", PREPARED_START], text=True)
    assert started == "cpu int8 False\n"
