import numpy as np
import pytest
import torch

from srrt_core.training import batches
from srrt_core.training.presets import PRESETS
from srrt_core.training.replay import Replayed


def test_each_batch_is_echoed_later_and_without_echoes_nothing_changes(monkeypatch):
    monkeypatch.setattr(batches, "_ECHO_SPACING", 2)
    assert list(batches.echoed(iter(range(6)), 0)) == list(range(6))
    assert list(batches.echoed(iter(range(6)), 2)) == [0, 1, 2, 0, 3, 1, 4, 2, 0, 5, 3, 1]


def test_a_replayable_step_reads_no_value_on_the_host(corpus):
    lesson = PRESETS["lite"]["gpu"]
    batch = lesson.batch(corpus, np.random.default_rng(0), 2)
    network, tensors = lesson.network(), {key: torch.tensor(batch[key]) for key in batch}
    with torch.autograd.profiler.profile() as profile:
        lesson.assess(network, tensors)["loss"].backward()
    called = {event.name for event in profile.function_events}
    assert called & {"aten::item", "aten::nonzero", "aten::conv2d"} == {"aten::conv2d"}


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_a_replayed_step_leaves_the_gradients_of_each_new_batch():
    weight = torch.ones(1, device="cuda", requires_grad=True)
    weight.grad = torch.zeros_like(weight)

    def step(batch):
        weight.grad.zero_()
        loss = (weight * batch["values"]).sum()
        loss.backward()
        return {"loss": loss.detach()}

    replayed = Replayed(step, weight.device)
    for values in ([1.0, 2.0], [5.0], [3.0, 4.0]):
        figures = replayed({"values": torch.tensor(values, device="cuda")})
        assert figures["loss"].item() == weight.grad.item() == sum(values)
