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
from srrt_core.bases.lite.passes import SIZES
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
_CROSSED = 2  # of a scene's views are also searched for its rival
# Pixels, and their shares of the batches. A wide batch has fewer scenes, so that it costs the same.
_SIZES = dict(zip(SIZES.values(), (0.78, 0.13, 0.09), strict=True))
_NARROW = min(_SIZES)
_HIDDEN = 0.13  # of the views after the first
_SUDDEN = 0.15  # of the views: the target has changed its size and shape at once
_ONE_REFERENCE = 0.15  # of the searches: as just after a start, the latest is the first
_SLIP = 0.12  # of the latest reference's box, in its size: the tracker drew it, not a person
_TAINTED = 0.3  # of the latest references: the box has taken in something beside the target
_COVERAGE = 0.95  # of the next frames that the predicted radius should hold
_WARINESS = 0.01  # against scoring a rival. Raising it also loses targets whose look has changed.
_ON_TARGET = 0.25  # the overlap from which a box is about the object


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
        """Scenes come in pairs of rivals."""
        size = int(random.choice(list(_SIZES), p=list(_SIZES.values())))
        examples = []
        for _ in range(math.ceil(scenes / 2 * (_NARROW / size) ** 2)):
            first, example = _example(corpus, random, size, None)
            second, other = _example(corpus, random, size, first)
            kinship = {
                "same_clip": np.array(first.subject.name == second.subject.name),
                "distinct": np.array(first.subject is not second.subject),
            }
            examples += [example | kinship, other | kinship]
        return {key: np.stack([each[key] for each in examples]) for key in examples[0]}

    def assess(self, network: Lite, batch: Mapping[str, Tensor]) -> dict[str, Tensor]:
        [pixels] = relight(batch["pixels"].unflatten(0, (-1, 2)).flatten(1, 2))
        features = network.encode(pixels.flatten(0, 1))
        by_scene = features.unflatten(0, (-1, _VIEWS))
        scenes = torch.arange(len(by_scene), device=pixels.device)[:, None, None]
        first, later, other = (batch["sampling"] @ by_scene[scenes, batch["references"]]).unbind(2)
        own = torch.cat([first, later + other], dim=2)
        rivals = own.unflatten(0, (-1, 2)).flip(1).flatten(0, 1)
        searched = torch.cat([features, by_scene[:, :_CROSSED].flatten(0, 1)])
        sought = torch.cat([own.flatten(0, 1), rivals[:, :_CROSSED].flatten(0, 1)])
        halves = (each.float().tensor_split([len(features)]) for each in network(searched, sought))
        right, wrong = map(Answer._make, zip(*halves, strict=True))
        truth, next_radius = (batch[key].flatten(0, 1) for key in ("corners", "next_radius"))
        figures = _losses(right, truth, next_radius)
        identity = _likeness_loss(right, _on_object(right, truth)) / 2 + _rival_loss(wrong, batch)
        return figures | {"loss": figures["loss"] + identity, "identity_loss": identity}


def _example(
    corpus: Corpus, random: Generator, size: int, rival_of: Scene | None
) -> tuple[Scene, dict[str, Array]]:
    speeds = np.exp(random.uniform(math.log(0.03), math.log(0.9), _VIEWS)) * (size / _NARROW) ** 2
    scene = Scene(corpus, random, rival_of)
    views = _views(scene, random, size, speeds)
    if views[0].box is None:
        return _example(corpus, random, size, rival_of)
    boxes = np.array([view.box or (0, 0, 0, 0) for view in views], np.float32)
    next_shifts = abs(random.laplace(0, speeds[:, None], (_VIEWS, 2))).max(axis=1)
    return scene, {
        "pixels": np.stack([view.pixels for view in views]),
        "corners": np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]),
        "next_radius": np.log(1.2 + 2 * next_shifts, dtype=np.float32),
        **_references(boxes, size // STRIDE, random),
    }


def _references(boxes: Array, side: int, random: Generator) -> dict[str, Array]:
    """For each view, three others: its first reference, and two that blend into its latest."""
    seen = np.flatnonzero(boxes[:, 2]).tolist()
    views = np.array(
        [random.choice([i for i in seen if i != index] or seen, 3) for index in range(_VIEWS)]
    )
    marked = boxes[views]
    slip = random.normal(0, _SLIP, (_VIEWS, 2, 4)) * random.uniform(0.3, 1.7, (_VIEWS, 1, 1))
    slip = slip.clip(-0.4, 0.4) * np.tile(marked[:, 1:, 2:], 2)
    marked[:, 1:] += np.dstack([slip[..., :2] - slip[..., 2:] / 2, slip[..., 2:]])
    tainted = random.random(_VIEWS) < _TAINTED
    for view in np.flatnonzero(tainted):
        marked[view, 2] = _strayed(Box(*marked[view, 2]), random)
    alone = random.random(_VIEWS) < _ONE_REFERENCE
    views[alone], marked[alone] = views[alone, :1], marked[alone, :1]
    blend = (random.uniform(0.5, 1.3, _VIEWS) - 0.6 * tainted).clip(0, 1)
    shares = np.column_stack([np.ones(_VIEWS), blend, 1 - blend]).astype(np.float32)
    return {"references": views, "sampling": sampling(marked, side) * shares[..., None, None]}


def _strayed(box: Box, random: Generator) -> Box:
    """Swollen to one side, or slid there."""
    angle, reach = random.uniform(0, 2 * math.pi), random.uniform(0.4, 1.0)
    x, y = reach * math.cos(angle), reach * math.sin(angle)
    swollen = Box(min(x, 0), min(y, 0), 1 + abs(x), 1 + abs(y))
    return (swollen if random.random() < 0.65 else Box(x, y, 1, 1)).placed_in(box)


def _views(scene: Scene, random: Generator, size: int, speeds: Array) -> list[View]:
    views = []
    for index, speed in enumerate(speeds):
        wideness = math.log(size / _NARROW) if index else 0
        scale = random.normal(-0.55 * wideness, 0.2 + 0.15 * wideness)
        stretch = random.normal(0, 0.12, 2)
        if index and random.random() < (0.5 if scene.tumbles else _SUDDEN):
            stretch = (random.normal(0, 0.36, 2) + random.normal(0, 0.25)).clip(-0.9, 0.8)
        sides = TARGET_CELLS * STRIDE / size * np.exp(scale + stretch)
        shift = (random.laplace(0, speed + 0.04, 2) * sides).clip(-0.48, 0.48)
        if index == 0:
            place = Box.centred(*(0.5 + shift.clip(-0.15, 0.15)), *sides)
            views.append(scene.view(place, size, clear=True))
        else:
            blur = min(speed, 0.5) * random.random() ** 2
            place = Box.centred(*(0.5 + shift), *sides)
            views.append(scene.view(place, size, hidden=random.random() < _HIDDEN, blur=blur))
    return views


def _overlaps(corners: Tensor, truth: Tensor) -> tuple[Tensor, Tensor]:
    """IoU and generalised IoU."""

    def area(start: Tensor, end: Tensor) -> Tensor:
        width, height = (end - start).clamp(min=0).unbind(-1)
        return width * height  # the gradient of `prod` reads a value on the host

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


def _on_object(answer: Answer, truth: Tensor) -> Tensor:
    return (_overlaps(answer.corners, truth[:, None])[0] > _ON_TARGET).float()


def _likeness_loss(answer: Answer, wanted: Tensor, known: Tensor | float = 1.0) -> Tensor:
    """A cell counts as far as it would be reported."""
    each = functional.binary_cross_entropy_with_logits(answer.likeness, wanted, reduction="none")
    return (each * known * (2 * answer.score.detach()).softmax(1)).sum(1).mean()


def _rival_loss(answer: Answer, batch: Mapping[str, Tensor]) -> Tensor:
    """For searches with a rival's references, which should recognise nothing."""
    truth = batch["corners"][:, :_CROSSED].flatten(0, 1)
    same_clip, distinct = (
        batch[key].repeat_interleave(_CROSSED)[:, None] for key in ("same_clip", "distinct")
    )
    # A rival of the same clip may really be in the crop, somewhere beside the object.
    known = torch.where(same_clip, _on_object(answer, truth), 1) * distinct
    mistaken = (functional.softplus(answer.score) * known).sum(1).mean()
    return _likeness_loss(answer, torch.zeros_like(known), known) / 2 + _WARINESS * mistaken
