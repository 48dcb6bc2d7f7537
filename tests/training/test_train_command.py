import os
import socket
import subprocess
import sys

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from srrt_core import Tracker
from srrt_core.checkpoint import Checkpoint
from srrt_core.cli import main
from srrt_core.training import trainer


def command(model, stills, out, *more):
    usual = ["--batch", "1", "--threads", "1", "--workers", "0", "--device", "cpu"]
    return ["train", model, "--data", str(stills), "--out", str(out), *usual, *map(str, more)]


def same_weights(one, other):
    one, other = (Checkpoint.read(file, "regulator").tensors for file in (one, other))
    return all(np.array_equal(one[name], other[name]) for name in one)


def test_training_lowers_the_loss_and_draws_curves(stills, tmp_path):
    assert main(command("regulator", stills, tmp_path / "r", "--steps", 80)) == 0
    curves = EventAccumulator(str(tmp_path / "r.run")).Reload()
    first, *_, last = curves.Scalars("training/loss")
    assert last.value < first.value
    assert curves.Scalars("validation/accuracy")[-1].step == 80


def test_an_interrupted_run_ends_as_an_unbroken_one_does(stills, tmp_path, monkeypatch, capsys):
    whole, broken, other = (tmp_path / name for name in ("whole", "broken", "other"))
    main(command("regulator", stills, whole, "--steps", 6))
    main(command("regulator", stills, other, "--steps", 6, "--seed", 1))
    save = trainer.Trainer._save_state

    def save_and_die(self):
        save(self)
        if self._step == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(trainer, "_SAVE_SECONDS", 0)
    monkeypatch.setattr(trainer.Trainer, "_save_state", save_and_die)
    assert main(command("regulator", stills, broken, "--steps", 6)) == 130
    assert main(command("regulator", stills, broken, "--steps", 7)) == 1
    assert "had steps 6, not 7" in capsys.readouterr().err
    assert main(command("regulator", stills, broken, "--steps", 6, "--workers", 1)) == 0
    assert same_weights(whole, broken)
    assert not same_weights(whole, other)


def test_a_fine_tuned_lite_loads_and_still_tracks(stills, tmp_path, small_flyover):
    out = tmp_path / "mine.safetensors"
    assert main(command("lite", stills, out, "--from", "shipped", "--minutes", 0.005)) == 0
    tracker = Tracker("lite", weights=out, device="cpu", runtime="torch", carry=0)
    tracker.init(small_flyover.frame(0), small_flyover.boxes[0])
    assert tracker.update(small_flyover.frame(3)).box.overlap(small_flyover.boxes[3]) > 0.6
    assert any("/" in name for name in Checkpoint.read(out, "lite").tensors)


def test_two_processes_train_one_network(stills, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    torchrun += ["--master-addr", "127.0.0.1", "--master-port", str(port), "-m", "srrt_core.cli"]
    together = command("regulator", stills, tmp_path / "two", "--steps", 3)
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    printed = subprocess.check_output(torchrun + together, env=environment, text=True, timeout=240)
    assert printed.count("Saved") == 1
    main(command("regulator", stills, tmp_path / "one", "--steps", 3))
    assert not same_weights(tmp_path / "one", tmp_path / "two")


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--shares", 1, 2], "for each path: 1, not 2"),
        (["--preset", "paper"], "lite has the presets small and gpu"),
        (["--from", "nowhere"], "no weights at nowhere"),
        (["--data", "nowhere"], "nowhere: no such file"),
    ],
)
def test_a_bad_request_is_named(stills, tmp_path, capsys, more, cause):
    assert main(command("lite", stills, tmp_path / "out", *more)) == 1
    assert cause in capsys.readouterr().err


def test_an_existing_file_is_never_replaced(stills, tmp_path):
    (tmp_path / "out").write_text("a week of training")
    assert main(command("regulator", stills, tmp_path / "out", "--steps", 1)) == 1
    assert (tmp_path / "out").read_text() == "a week of training"
