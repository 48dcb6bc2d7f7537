"""The last test needs a GPU. The others check on a CPU what a graph capture depends on."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from srrt_core import Tracker, update_together
from srrt_core.models import Model, Plan
from srrt_core.regulators.learned import passes as regulator_passes
from srrt_core.runtime.convolutions import as_products
from srrt_core.runtime.cuda import HalfPrecision
from srrt_core.settings import TrackerSettings


@pytest.fixture(params=["sam2", "lite"])
def plan(request):
    return Plan.of(TrackerSettings(request.param, device="cpu"))


@torch.no_grad()
def test_no_pass_reads_a_value_or_touches_the_host(plan):
    # Meta tensors hold no values and mix with no CPU tensor, so either would raise.
    regulator, _ = regulator_passes.network(plan.regulator_weights)
    for module, examples, batched in (plan.network.passes() | regulator.passes()).values():
        inputs = [torch.tensor(each.repeat(1 + batched, axis=0)).to("meta") for each in examples]
        outputs = HalfPrecision(as_products(module)).to("meta")(*inputs)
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
        half = torch.no_grad()(HalfPrecision(as_products(module)))
        return lambda *inputs: [np.asarray(each) for each in half(*map(torch.tensor, inputs))]

    halves = SimpleNamespace(
        load=lambda network: {name: program(each.module) for name, each in network.passes().items()}
    )
    recipe = plan.recipe
    base = recipe.base(replace(plan, runtime=halves))
    tracker = Tracker(Model(base, recipe.rule, recipe.thresholds))
    reference = Tracker(plan.settings.model, device="cpu", runtime="torch")
    assert_tracks_like(tracker, reference, small_flyover, [1])


def test_a_batch_gives_each_target_what_it_would_get_alone(plan, small_flyover):
    first = Tracker(plan.settings.model, device="cpu", runtime="torch", carry=0)
    assert_batches_like_singles(first, small_flyover, targets=2)


def assert_batches_like_singles(first, flyover, targets):
    together, alone = ([first.spawn() for _ in range(targets)] for _ in range(2))
    for index, pair in enumerate(zip(together, alone, strict=True)):
        for tracker in pair:
            tracker.init(flyover.frame(0), flyover.boxes[0].scaled(1 + 0.3 * index))
    tracks = update_together(together, flyover.frame(1))
    for track, tracker in zip(tracks, alone, strict=True):
        assert track.box == pytest.approx(tracker.update(flyover.frame(1)).box, abs=1)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("model", ["sam2", "lite"])
def test_graphs_track_like_plain_torch(small_flyover, model):
    tracker = Tracker(model, device="cuda")
    reference = Tracker(model, device="cuda", runtime="torch")
    assert tracker.device == "cuda float16"
    assert_tracks_like(tracker, reference, small_flyover, range(1, 40))
    assert_batches_like_singles(tracker, small_flyover, targets=3)
