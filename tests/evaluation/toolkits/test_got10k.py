import zipfile
from functools import partial

import numpy as np
import pytest
from got10k.experiments import ExperimentDTB70, ExperimentGOT10k, ExperimentUAV123

from srrt_core.datasets.layouts import find_sequences
from srrt_core.evaluation.comparison import Comparison
from srrt_core.evaluation.contender import Contender, Loaded
from srrt_core.evaluation.metrics import mean_curves, score
from srrt_core.evaluation.peers.answer import PeerAnswer
from srrt_core.evaluation.toolkits.got10k import Got10kTracker
from srrt_core.evaluation.trace import Sampling, follow
from srrt_core.geometry import Box
from srrt_core.settings import TrackerSettings


class Erratic:
    """Wanders about the drifting patch, over the frame's edges too, and is often lost."""

    device = "cpu"

    def init(self, frame, box):
        self._random, self._box = np.random.default_rng(0), np.array(box)
        return PeerAnswer(box, 1.0)

    def update(self, frame, time=None):
        self._box += (2, 1, 0, 0)
        spread = self._random.choice([1, 5, 40])
        x, y, width, height = (self._box + self._random.normal(0, spread, 4)).round(3)
        lost = self._random.random() < 0.2
        return PeerAnswer(None if lost else Box(x, y, abs(width), abs(height)), 1.0)


def our_runs(root):
    sequences, _ = find_sequences(root)
    return [Comparison(s, follow(Loaded(Erratic()), s, Sampling())) for s in sequences]


def in_toolkit(kind, root, tracker, **options):
    """The toolkit's experiment after a run, with its plots, which take long, turned off."""
    folders = {name: str(root.parent / name) for name in ("result_dir", "report_dir")}
    experiment = kind(str(root), **options, **folders)
    experiment.plot_curves = lambda *_: None
    experiment.run(Got10kTracker(tracker))
    return experiment


def test_success_and_precision_equal_the_toolkits(write_clip, tmp_path):
    root = tmp_path / "DTB70"
    for name, frames, absent in [("short", 9, []), ("long", 45, [7, 8, 20])]:
        write_clip(root / name, frames, absent, truth="groundtruth_rect.txt", images="img")
    experiment = in_toolkit(ExperimentDTB70, root, Erratic())
    # UAV123's rule for absent frames; its own loader insists on all 123 sequences.
    experiment._calc_metrics = partial(ExperimentUAV123._calc_metrics, experiment)
    theirs = experiment.report(["SRRT"])["SRRT"]["overall"]

    runs = our_runs(root)
    assert 0.2 < theirs["success_score"] < 0.8
    assert mean_curves(runs).success / 100 == pytest.approx(theirs["success_curve"])
    assert mean_curves(runs).precision / 100 == pytest.approx(theirs["precision_curve"])
    assert score(runs).auc / 100 == pytest.approx(theirs["success_score"])
    assert score(runs).precision / 100 == pytest.approx(theirs["precision_score"])


def test_ao_and_success_rates_equal_the_toolkits(write_got10k, tmp_path):
    root = tmp_path / "got"
    write_got10k(root, "val", [9, 45], covered=[3, 4])
    theirs = in_toolkit(ExperimentGOT10k, root, Erratic()).report(["SRRT"])["SRRT"]["overall"]
    ours = score(our_runs(root))
    expected = np.array([theirs["ao"], theirs["sr"], theirs["succ_curve"][75]])
    assert [ours.ao, ours.sr50, ours.sr75] == pytest.approx(100 * expected)


def test_the_submission_is_the_one_that_the_toolkit_makes(
    srrt, write_got10k, tmp_path, monkeypatch
):
    root = tmp_path / "got"
    write_got10k(root, "test", [5, 7])
    monkeypatch.setattr("time.sleep", lambda _: None)
    kcf = Contender.parse("opencv-kcf", TrackerSettings()).load().follower
    in_toolkit(ExperimentGOT10k, root, kcf, subset="test").report(["SRRT"])
    monkeypatch.undo()
    srrt("eval", root, "--model", "opencv-kcf", "--submit", tmp_path)

    def contents(file):
        with zipfile.ZipFile(file) as archive:
            texts = {n: archive.read(n) for n in archive.namelist() if n.endswith(".txt")}
        return {n: len(text.split()) if "_time" in n else text for n, text in texts.items()}

    theirs = contents(tmp_path / "result_dir" / "GOT-10k" / "SRRT.zip")
    assert len(theirs) == 4
    assert contents(tmp_path / "GOT-10k-opencv-kcf.zip") == theirs


def test_the_default_model_tracks_inside_the_toolkit(sam2, write_got10k, tmp_path):
    write_got10k(tmp_path / "got", "val", [5])
    experiment = in_toolkit(ExperimentGOT10k, tmp_path / "got", sam2.spawn())
    assert experiment.report(["SRRT"])["SRRT"]["overall"]["ao"] > 0.7
