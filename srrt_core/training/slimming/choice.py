"""Chooses the channels to leave out: those whose loss changes SAM's answers least for their cost.

The harm is estimated to second order, with the remaining weights making up for what they can, as in
Optimal Brain Surgeon (Hassibi and Stork, 1993).
"""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn

from srrt_core.bases.sam2.network import Search
from srrt_core.bases.sam2.slim import Passage
from srrt_core.training.slimming.regression import damped, gram, joined, with_ones
from srrt_core.training.slimming.samples import Batch

_STEP = 32  # channels that go at once, which keeps the widths round for the runtimes
# Changes that count alike: of a mask in nats, of its quality, of the logit of presence, and of the
# pointers and the features as shares of their lengths.
_MASK, _QUALITY, _PRESENCE, _POINTER, _FEATURES = 10.0, 0.04, 0.9, 0.3, 0.15


@dataclass
class Usage:
    """Of one passage, as sums over samples."""

    channels: Tensor | float = 0.0
    """Their Gram matrix, with a last channel of ones, in which telling tokens count for more."""
    sensitivity: Tensor | float = 0.0
    """Of the answers to what the reader gives."""
    tokens: int = 0
    price: int = 0
    """A channel's multiply-adds in a search."""


class Cut(NamedTuple):
    harm: float
    """For each multiply-add that it saves."""
    saving: int
    passage: str
    kept: Tensor
    """With this cut and all before it."""


def _probe(*answers: Tensor) -> Tensor:
    """A random projection, whose gradient's expected square measures a change of the answers."""
    logits, quality, presence, pointers, features = (each.detach() for each in answers)
    say = (10 * quality).softmax(1) * presence.sigmoid().clamp(min=0.2)
    scales: tuple[Tensor | float, ...] = (
        (say[..., None, None] * logits.sigmoid() * (-logits).sigmoid() / (2 * _MASK)).sqrt(),
        say.sqrt() / _QUALITY,
        1 / _PRESENCE,
        say.sqrt()[..., None] / (_POINTER * pointers.norm(dim=2, keepdim=True)),
        1 / (_FEATURES * torch.linalg.vector_norm(features, dim=(1, 2, 3), keepdim=True)),
    )
    terms = zip(answers, scales, strict=True)
    return torch.stack([(a * torch.randn_like(a) * scale).sum() for a, scale in terms]).sum()


def measure(
    search: Search, passages: Mapping[str, Passage], batches: Iterable[Batch]
) -> dict[str, Usage]:
    seen: dict[nn.Module, tuple[Tensor, Tensor]] = {}

    def note(layer: nn.Module, inputs: tuple[Tensor], output: Tensor) -> None:
        seen[layer] = inputs[0].detach(), output.requires_grad_()

    layers = [layer for each in passages.values() for layer in (*each.writers, each.reader)]
    hooks = [layer.register_forward_hook(note) for layer in layers]
    usages = {name: Usage() for name in passages}
    for batch in batches:
        probe = _probe(*search(*batch))
        gradients = torch.autograd.grad(probe, [seen[each.reader][1] for each in passages.values()])
        for (name, passage), gradient in zip(passages.items(), gradients, strict=True):
            usage, (channels, output) = usages[name], seen[passage.reader]
            pulls = gradient.flatten(0, -2)
            weights = pulls.norm(dim=1, keepdim=True)
            usage.channels += gram(with_ones(channels) * (weights / weights.mean()).sqrt())
            usage.sensitivity += gram(pulls)
            usage.tokens += len(pulls)
            others = [output, *(seen[writer][0] for writer in passage.writers)]
            usage.price = sum(each.numel() for each in others) // len(batch.pixels)
    for hook in hooks:
        hook.remove()
    return usages


def _harm(weights: Tensor, inverse: Tensor, gone: Tensor) -> float:
    lost = weights[:, gone].T
    return (lost * torch.linalg.solve(inverse[gone][:, gone], lost)).sum().item()


def _cuts(name: str, passage: Passage, usage: Usage) -> Iterator[Cut]:
    """The least harmful first, down to a last step's width."""
    inverse = torch.linalg.inv(damped(torch.as_tensor(usage.channels) / usage.tokens))
    root = torch.linalg.cholesky(damped(torch.as_tensor(usage.sensitivity)))
    weights = root.T @ joined(passage.reader)
    kept, step = torch.arange(passage.reader.in_features), passage.head_width or _STEP
    while len(kept) > step:
        if passage.head_width:
            gone = min(torch.arange(len(kept)).split(step), key=partial(_harm, weights, inverse))
        else:
            gone = (weights.square().sum(0) / inverse.diagonal())[:-1].argsort()[:step]
        stays = torch.ones(len(inverse), dtype=torch.bool).index_fill(0, gone, False)
        kept, saving = kept[stays[:-1]], step * usage.price
        yield Cut(_harm(weights, inverse, gone) / saving, saving, name, kept)
        shift = torch.linalg.solve(inverse[gone][:, gone], inverse[gone][:, stays])
        weights = weights[:, stays] - weights[:, gone] @ shift
        inverse = inverse[stays][:, stays] - inverse[stays][:, gone] @ shift


def choose(
    passages: Mapping[str, Passage], usages: Mapping[str, Usage], share: float
) -> dict[str, Tensor]:
    """The channels to keep, of each passage that loses any, to save this share of their work."""
    wanted = share * sum(usages[name].price * p.reader.in_features for name, p in passages.items())
    queues = (_cuts(name, passage, usages[name]) for name, passage in passages.items())
    kept = {}
    for cut in heapq.merge(*queues, key=lambda cut: cut.harm):
        if wanted <= 0:
            break
        kept[cut.passage], wanted = cut.kept, wanted - cut.saving
    return kept
