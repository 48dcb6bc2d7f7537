"""Teaches `lite`. Every view of a scene is searched, and serves the others as a reference."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from srrt_core.bases.lite.network import Answer, Lite
from srrt_core.bases.lite.references import sampling
from srrt_core.bases.lite.settings import STRIDE, TARGET_CELLS, LiteSettings
from srrt_core.geometry import Box
from srrt_core.runtime import Array
from srrt_core.training.corpus import Corpus
from srrt_core.training.lessons import Schedule
from srrt_core.training.lighting import relight
from srrt_core.training.scenes import Scene, View
from srrt_core.weights import HubFile

_IMAGENET = HubFile("timm/mobilenetv3_large_100.ra_in1k", "model.safetensors", megabytes=22)
_VIEWS = 4
_NARROW, _WIDE = 128, 192  # pixels
_WIDE_SHARE = 0.12  # of the batches. Raising it costs time, and steadies the wide searches.
_HIDDEN = 0.13  # of the views after the first
_SUDDEN = 0.08  # of the views: the target has changed its shape at once
_ONE_REFERENCE = 0.2  # of the searches: as just after a start, the latest is the first
_SLIP = 0.12  # of the latest reference's box, in its size: the tracker drew it, not a person
_COVERAGE = 0.95  # of the next frames that the predicted radius should hold


@dataclass(frozen=True)
class LiteLesson:
    settings: LiteSettings
    schedule: Schedule

    def network(self) -> Lite:
        return Lite(self.settings)

    def start_from_published(self, network: Lite) -> None:
        network.encoder.load_published(load_file(_IMAGENET.locate(None)))

    def pretrained(self, network: Lite) -> list[nn.Parameter]:
        return list(network.encoder.parameters())

    def batch(self, corpus: Corpus, random: Generator, scenes: int) -> dict[str, Array]:
        size = _WIDE if random.random() < _WIDE_SHARE else _NARROW
        examples = [_example(corpus, random, size) for _ in range(scenes)]
        return {key: np.stack([each[key] for each in examples]) for key in examples[0]}

    def assess(self, network: Lite, batch: Mapping[str, Tensor]) -> dict[str, Tensor]:
        [pixels] = relight(batch["pixels"])
        features = network.encode(pixels.flatten(0, 1))
        by_scene = features.unflatten(0, pixels.shape[:2])
        scenes = torch.arange(len(pixels), device=pixels.device)[:, None, None]
        references = batch["sampling"] @ by_scene[scenes, batch["references"]]
        answer = network(features, references.flatten(0, 1).flatten(1, 2))
        truth = (batch[key].flatten(0, 1) for key in ("corners", "next_radius"))
        return _losses(Answer(*(each.float() for each in answer)), *truth)


def _example(corpus: Corpus, random: Generator, size: int) -> dict[str, Array]:
    speeds = np.exp(random.uniform(math.log(0.03), math.log(0.9), _VIEWS)) * (size / _NARROW) ** 2
    views = _views(corpus, random, size, speeds)
    boxes = np.array([view.box or (0, 0, 0, 0) for view in views], np.float32)
    seen = [index for index, view in enumerate(views) if view.box]
    references = np.array(
        [random.choice([i for i in seen if i != index] or seen, 2) for index in range(_VIEWS)]
    )
    marked = boxes[references]
    slip = random.normal(0, _SLIP, (_VIEWS, 4)) * random.uniform(0.3, 1.7, (_VIEWS, 1))
    slip = slip.clip(-0.4, 0.4) * np.tile(marked[:, 1, 2:], 2)
    marked[:, 1] += np.hstack([slip[:, :2] - slip[:, 2:] / 2, slip[:, 2:]])
    alone = random.random(_VIEWS) < _ONE_REFERENCE
    references[alone, 1], marked[alone, 1] = references[alone, 0], marked[alone, 0]
    next_shifts = abs(random.laplace(0, speeds[:, None], (_VIEWS, 2))).max(axis=1)
    return {
        "pixels": np.stack([view.pixels for view in views]),
        "corners": np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]),
        "references": references,
        "sampling": sampling(marked, size // STRIDE),
        "next_radius": np.log(1.2 + 2 * next_shifts, dtype=np.float32),
    }


def _views(corpus: Corpus, random: Generator, size: int, speeds: Array) -> list[View]:
    scene = Scene(corpus, random)
    views: list[View] = []
    for index, speed in enumerate(speeds):
        scale = random.normal(0, 0.18) - (0.25 if size == _WIDE and index else 0)
        stretch = random.normal(0, 0.3 if random.random() < _SUDDEN else 0.1, 2)
        sides = TARGET_CELLS * STRIDE / size * np.exp(scale + stretch)
        shift = (random.laplace(0, speed + 0.04, 2) * sides).clip(-0.48, 0.48)
        if index == 0:
            place = Box.centred(*(0.5 + shift.clip(-0.15, 0.15)), *sides)
            views.append(scene.view(place, size, clear=True))
        else:
            blur = min(speed, 0.5) * random.random() ** 2
            place = Box.centred(*(0.5 + shift), *sides)
            views.append(scene.view(place, size, hidden=random.random() < _HIDDEN, blur=blur))
    return views if views[0].box else _views(corpus, random, size, speeds)


def _overlaps(corners: Tensor, truth: Tensor) -> tuple[Tensor, Tensor]:
    """IoU and generalised IoU."""

    def area(start: Tensor, end: Tensor) -> Tensor:
        return (end - start).clamp(min=0).prod(-1)

    (start, end), (true_start, true_end) = corners.split(2, -1), truth.split(2, -1)
    shared = area(start.maximum(true_start), end.minimum(true_end))
    union = area(start, end) + area(true_start, true_end) - shared + 1e-7
    hull = area(start.minimum(true_start), end.maximum(true_end)) + 1e-7
    return shared / union, shared / union - (hull - union) / hull


def _losses(answer: Answer, truth: Tensor, next_radius: Tensor) -> dict[str, Tensor]:
    truth, side = truth[:, None], math.isqrt(answer.score.shape[1])
    size = (truth[..., 2:] - truth[..., :2]).clamp(min=1 / side)
    is_present = (truth[..., 2] > truth[..., 0]).float()
    steps = (torch.arange(side, device=truth.device) + 0.5) / side
    centres = torch.cartesian_prod(steps, steps).flip(1)
    offsets = (centres - (truth[..., :2] + truth[..., 2:]) / 2) / size
    nearness = (-offsets.square().sum(2) / (2 * 0.3**2)).exp()
    nearness = nearness / nearness.amax(1, keepdim=True).clamp(min=1e-6) * is_present
    weights = nearness * (offsets.abs().amax(2) <= 0.55)
    weights = weights / weights.sum().clamp(min=1e-6)

    overlap, generalised = _overlaps(answer.corners, truth)
    misses = ((answer.corners - truth) / size.repeat(1, 1, 2)).abs().mean(2)
    box_loss = (weights * (1 - generalised + 2 * misses)).sum()
    wanted = overlap.detach() * nearness
    score_loss = functional.binary_cross_entropy_with_logits(answer.score, wanted, reduction="none")
    # The cell that wins is the one that is reported, so its score counts again.
    best = answer.score.argmax(1, keepdim=True)
    winner = overlap.detach().gather(1, best)
    winner_loss = functional.binary_cross_entropy_with_logits(answer.score.gather(1, best), winner)
    shortfall = next_radius[:, None] - answer.radius
    radius_loss = (weights * shortfall * (_COVERAGE - (shortfall < 0).float())).sum()
    return {
        "loss": 2 * box_loss + score_loss.sum(1).mean() / 4 + winner_loss / 2 + radius_loss,
        "overlap": winner.sum() / is_present.sum().clamp(min=1),
    }
