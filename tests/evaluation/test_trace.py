from dataclasses import replace

import numpy as np
import pytest

from srrt_core.datasets.layouts import find_sequences
from srrt_core.evaluation.contender import Loaded
from srrt_core.evaluation.peers.answer import PeerAnswer
from srrt_core.evaluation.trace import Sampling, follow
from srrt_core.regulators.oracle import Oracle
from srrt_core.rendering import VideoWriter


class Motionless:
    """Keeps its first box, and reports the radius that the oracle picks around it."""

    device = "cpu"

    def __init__(self):
        self.oracle, self.times = Oracle([1.5, 2, 4]), []

    def init(self, frame, box):
        self.box = box
        return PeerAnswer(box, 1.0)

    def update(self, frame, time=None):
        self.times.append(time)
        return PeerAnswer(self.box, 0.5, self.oracle.choose(frame, self.box))


def test_the_tracker_gets_the_kept_frames_their_times_and_the_oracle_their_truth(
    write_clip, tmp_path
):
    write_clip(tmp_path, frames=20)
    [sequence], _ = find_sequences(tmp_path)
    tracker = Motionless()
    trace = follow(Loaded(tracker, tracker.oracle), sequence, Sampling(every=3, max_frames=4))
    assert trace.indices.tolist() == [0, 3, 6, 9]
    assert tracker.times == pytest.approx([0.1, 0.2, 0.3])
    assert trace.radii[1:].tolist() == [1.5, 2, 4]
    assert trace.frame_size.tolist() == [160, 120]


def test_a_video_without_truth_is_followed_but_not_by_the_oracle(tmp_path):
    with VideoWriter(tmp_path / "video.mp4", 30) as video:
        for _ in range(3):
            video.write(np.zeros((48, 64, 3), np.uint8))
    (tmp_path / "groundtruth.txt").write_text("1,2,8,8\n" * 3)
    [sequence], _ = find_sequences(tmp_path)
    sequence, tracker = replace(sequence, boxes=()), Motionless()
    assert len(follow(Loaded(tracker), sequence, Sampling()).indices) == 3
    with pytest.raises(ValueError, match="oracle needs the truth"):
        follow(Loaded(tracker, tracker.oracle), sequence, Sampling())
