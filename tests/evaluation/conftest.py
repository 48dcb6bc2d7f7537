import json

import cv2
import numpy as np
import pytest

from srrt_core.cli import main
from srrt_core.datasets.images import ImageFiles
from srrt_core.datasets.sequence import PLAIN, Sequence
from srrt_core.evaluation.comparison import Comparison
from srrt_core.evaluation.peers.answer import PeerAnswer
from srrt_core.evaluation.trace import Trace
from srrt_core.geometry import Box


@pytest.fixture
def write_clip():
    """Writes 160 x 120 frames of a drifting patch and its truth, and returns the true boxes."""

    def write(folder, frames=12, absent=(), seed=0, truth="groundtruth.txt", images="."):
        random = np.random.default_rng(seed)
        ground = cv2.resize(random.integers(90, 130, (12, 16, 3), np.uint8), (160, 120))
        patch = cv2.resize(random.integers(0, 256, (6, 6, 3), np.uint8), (32, 32))
        (folder / images).mkdir(parents=True, exist_ok=True)
        boxes = np.array([(20 + 2 * index, 30 + index, 32, 32) for index in range(frames)], float)
        for index, (x, y, _, _) in enumerate(boxes.astype(int)):
            image = ground.copy()
            if index not in absent:
                image[y : y + 32, x : x + 32] = patch
            cv2.imencode(".jpg", image)[1].tofile(folder / images / f"{index + 1:08}.jpg")
        boxes[list(absent)] = np.nan
        np.savetxt(folder / truth, boxes, "%g", ",")
        return boxes

    return write


@pytest.fixture
def write_got10k(write_clip):
    """Writes a split of GOT-10k; in each sequence the frames `covered` are marked as hidden."""

    def write(root, split, lengths, covered=()):
        names = [f"GOT-10k_{split.title()}_{number:06}" for number in range(1, len(lengths) + 1)]
        for seed, (name, length) in enumerate(zip(names, lengths, strict=True)):
            folder = root / split / name
            boxes = write_clip(folder, length, seed=seed)
            if split == "test":
                np.savetxt(folder / "groundtruth.txt", boxes[:1], "%g", ",")
                continue
            hidden = np.isin(np.arange(length), covered)
            labels = {"cover": 8 * ~hidden, "absence": hidden, "cut_by_image": 0 * hidden}
            for label, values in labels.items():
                np.savetxt(folder / f"{label}.label", values, "%d")
            (folder / "meta_info.ini").write_text("[METAINFO]\nresolution: (160, 120)\n")
        (root / split / "list.txt").write_text("\n".join(names))
        return names

    return write


@pytest.fixture
def compare(tmp_path):
    """Makes a `Comparison` from true and reported boxes, either of which may be None."""

    def make(truth, boxes, scores=None, radii=None, indices=None, **sequence_fields):
        truth = tuple(box and Box(*box) for box in truth)
        described = {"name": "clip", "dataset": PLAIN, "frames": ImageFiles(tmp_path, ())}
        sequence = Sequence(**described | sequence_fields, start=truth[0], boxes=truth)
        answers = map(
            PeerAnswer, boxes, scores or [1.0] * len(boxes), radii or [np.nan] * len(boxes)
        )
        return Comparison(sequence, Trace.untimed(indices or range(len(boxes)), answers, "cpu"))

    return make


@pytest.fixture
def srrt(tmp_path):
    """Runs a command with a store of its own, and returns its exit status and JSON."""

    def run(command, *arguments):
        figures = tmp_path / "figures.json"
        figures.unlink(missing_ok=True)
        own = [] if command == "bench" else ["--store", tmp_path / "store", "--workers", 1]
        status = main([command, *map(str, ["--json", figures, *own, *arguments])])
        return status, json.loads(figures.read_text()) if figures.exists() else None

    return run
