"""Refits a narrowed network block by block, so that each also undoes the errors before it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from tqdm import tqdm

from srrt_core.bases.sam2.network import Search
from srrt_core.training.slimming.regression import damped, gram, with_ones
from srrt_core.training.slimming.samples import Batch


class Stream(NamedTuple):
    """One batch, on its way through both networks."""

    whole: Tensor
    slim: Tensor
    context: tuple[Tensor, ...] = ()


def mend_block(whole: nn.Module, slim: nn.Module, last: nn.Linear, streams: list[Stream]) -> None:
    """Moves the streams through a block. `last` is the slim one's layer that adds to its result."""
    seen: list[Tensor] = []
    products, errors = torch.zeros(()), torch.zeros(())
    with last.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0])):
        for index, stream in enumerate(streams):
            wanted = whole(stream.whole, *stream.context)
            error = wanted - slim(stream.slim, *stream.context)
            rows = with_ones(seen.pop())
            products, errors = products + gram(rows), errors + rows.T @ error.flatten(0, -2)
            streams[index] = stream._replace(whole=wanted)
    change = torch.cholesky_solve(errors.double(), torch.linalg.cholesky(damped(products))).T
    last.weight.add_(change[:, :-1])
    last.bias.add_(change[:, -1])
    for index, stream in enumerate(streams):
        streams[index] = stream._replace(slim=slim(stream.slim, *stream.context))


@torch.no_grad()
def mend(whole: Search, slim: Search, batches: Sequence[Batch]) -> None:
    encoder = whole.network.encoder
    streams = [Stream(grid, grid) for grid in (whole.embed(each.pixels) for each in batches)]
    stages = []
    blocks = tqdm(slim.network.encoder.blocks, "mending the encoder", unit="block")
    for index, block in enumerate(blocks):
        mend_block(encoder.blocks[index], block, block.mlp.proj_out, streams)
        if index in encoder.stage_ends[-2:]:
            stages.append(list(streams))
    streams = [
        Stream(
            whole.placed(encoder.coarse(third.whole, fourth.whole)),
            whole.placed(encoder.coarse(third.slim, fourth.slim)),
            whole.context(batch.memory),
        )
        for third, fourth, batch in zip(*stages, batches, strict=True)
    ]
    layers = tqdm(slim.network.memory_attention.layers, "mending the recall", unit="block")
    for original, layer in zip(whole.network.memory_attention.layers, layers, strict=True):
        mend_block(original, layer, layer.linear2, streams)
