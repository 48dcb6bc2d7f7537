"""The last test needs a GPU. The others check on a CPU what a graph capture depends on."""

import numpy as np
import pytest
import torch

from srrt_core import Tracker
from srrt_core.models import Model, Plan
from srrt_core.runtime.cuda import HalfPrecision
from srrt_core.settings import TrackerSettings


@pytest.fixture
def plan():
    return Plan.of(TrackerSettings(device="cpu"))


@torch.no_grad()
def test_no_pass_reads_a_value_or_touches_the_host(plan):
    # Meta tensors hold no values and mix with no CPU tensor, so either would raise.
    for module, examples in plan.network.passes().values():
        inputs = [torch.tensor(array).to("meta") for array in examples]
        outputs = HalfPrecision(module).to("meta")(*inputs)
        assert {(each.device.type, each.dtype) for each in outputs} == {("meta", torch.float32)}


def assert_tracks_like(tracker, reference, flyover, frames):
    for each in (tracker, reference):
        each.init(flyover.frame(0), flyover.boxes[0])
    for frame in map(flyover.frame, frames):
        actual, expected = tracker.update(frame), reference.update(frame)
        assert actual.box.overlap(expected.box) > 0.9
        assert actual.score == pytest.approx(expected.score, abs=0.05)


def test_half_precision_tracks_like_float32(plan, small_flyover):
    def program(module):
        half = torch.no_grad()(HalfPrecision(module))
        return lambda *inputs: [np.asarray(each) for each in half(*map(torch.tensor, inputs))]

    programs = {name: program(module) for name, (module, _) in plan.network.passes().items()}
    tracker = Tracker(Model(plan.recipe.base(programs), plan.recipe.regulator))
    assert_tracks_like(tracker, Tracker(device="cpu", runtime="torch"), small_flyover, [1])


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_graphs_track_like_plain_torch(small_flyover):
    tracker, reference = Tracker(device="cuda"), Tracker(device="cuda", runtime="torch")
    assert tracker.device == "cuda float16"
    assert_tracks_like(tracker, reference, small_flyover, range(1, 40))
