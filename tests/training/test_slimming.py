import copy

import pytest
import torch
from torch import nn

from srrt_core.bases.sam2.slim import Passage
from srrt_core.training.slimming.choice import Usage, choose
from srrt_core.training.slimming.mending import Stream, mend_block
from srrt_core.training.slimming.regression import fitted_to, gram, with_ones


def perceptron(hidden=128):
    torch.manual_seed(0)
    layers = nn.Sequential(nn.Linear(16, hidden), nn.ReLU(), nn.Linear(hidden, 16))
    return layers.requires_grad_(False)


def usage_of(layers, price=1, sensitivity=1.0):
    rows = with_ones(layers[:2](torch.randn(4000, 16)))
    return Usage(gram(rows), sensitivity * torch.eye(16), len(rows), price)


def passage_of(layers, head_width=None):
    return Passage((layers[0],), layers[2], head_width)


def test_dead_and_repeated_channels_go_without_a_trace():
    layers = perceptron()
    layers[0].bias[:32] = -100
    layers[0].weight[32:64], layers[0].bias[32:64] = layers[0].weight[96:], layers[0].bias[96:]
    usage, inputs = usage_of(layers), torch.randn(50, 16)
    before = layers(inputs)
    [kept] = choose({"only": passage_of(layers)}, {"only": usage}, 0.25).values()
    assert kept.tolist() == list(range(32, 128))
    distinct = torch.arange(64, 128)
    passage_of(layers).narrow(distinct, *fitted_to(layers[2], distinct, usage.channels))
    assert (layers[0].out_features, layers[2].in_features) == (64, 64)
    assert (layers(inputs) - before).norm() < 0.02 * before.norm()


@pytest.mark.parametrize("cheap", [{"price": 100}, {"sensitivity": 0.01}])
def test_the_cuts_fall_where_they_save_much_or_matter_little(cheap):
    layers = perceptron()
    usages = {"plain": usage_of(layers), "cheap": usage_of(layers, **cheap)}
    assert list(choose(dict.fromkeys(usages, passage_of(layers)), usages, 0.2)) == ["cheap"]


def test_a_head_goes_whole_and_the_last_one_stays():
    layers = perceptron(hidden=144)
    layers[2].weight[:, 48:96] *= 100
    kept = choose({"heads": passage_of(layers, 48)}, {"heads": usage_of(layers)}, 0.99)
    assert kept["heads"].tolist() == list(range(48, 96))


def test_mending_undoes_an_error_in_what_a_block_is_given():
    whole = perceptron()
    slim = copy.deepcopy(whole)
    streams = [Stream(each, 0.6 * each + 0.3) for each in torch.randn(8, 500, 16)]
    before = (whole(streams[0].whole) - slim(streams[0].slim)).norm()
    mend_block(whole, slim, slim[2], streams)
    assert (streams[0].whole - streams[0].slim).norm() < 0.4 * before
