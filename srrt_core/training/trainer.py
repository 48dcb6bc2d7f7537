"""The one training loop, for whichever network a lesson describes."""

from __future__ import annotations

import io
import logging
import pickle
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from tensorboardX import SummaryWriter
from torch import nn
from tqdm import tqdm

from srrt_core.checkpoint import Checkpoint
from srrt_core.files import write_whole
from srrt_core.runtime.calibration import RangeRecorder
from srrt_core.runtime.ranges import EVERY_PASS
from srrt_core.training.batches import Batches, echoed
from srrt_core.training.corpus import Corpus
from srrt_core.training.lessons import Lesson
from srrt_core.training.optimisers import make_optimisers, set_rates
from srrt_core.training.precision import Assessed
from srrt_core.training.replay import Replayed, Tensors
from srrt_core.training.team import Team

logger = logging.getLogger(__name__)

_SAVE_SECONDS = 30.0  # the most work that a kill loses
_VALIDATIONS = 10  # in a run
_VALIDATION_STEPS = 24
_STEPS_PER_POINT = 20  # of a curve
_LARGEST_GRADIENT = 1.0
_NARROWEST_INT8 = 64  # outputs. A narrower layer gives scores or boxes, and stays exact.


@dataclass(frozen=True)
class Run:
    architecture: str
    lesson: Lesson
    corpus: Corpus
    out: Path
    minutes: float | None
    """The schedule is fitted into these, whatever its steps."""
    seed: int
    workers: int
    start: Checkpoint | None
    description: Mapping[str, Any]
    """All that decides the result. A run resumes only from a state with the same."""


def run_folder(out: Path) -> Path:
    """For the curves, the packed data and the state to resume from."""
    return out.with_name(f"{out.name}.run")


def state_file(out: Path) -> Path:
    return run_folder(out) / "state.pt"


class Trainer:
    def __init__(self, run: Run, team: Team) -> None:
        self._run, self._team = run, team
        torch.manual_seed(run.seed)
        torch.set_flush_denormal(True)
        torch.backends.cudnn.benchmark = True
        self._network = network = run.lesson.network()
        saved = self._saved_state()
        if run.start:
            run.start.restore(network)
        elif not saved:
            run.lesson.start_from_published(network)
        self._assessed = Assessed(network.to(team.device), run.lesson, team.device)
        pretrained = run.lesson.pretrained(network)
        self._optimisers = make_optimisers(network, pretrained, run.lesson.schedule)
        self._scaler = torch.GradScaler(enabled=team.device.type == "cuda")
        self._training, self._validation = run.corpus.split()
        self._held_out: list[Tensors] = []
        self._step, self._seconds = 0, 0.0
        if saved:
            self._step, self._seconds = saved["step"], saved["seconds"]
            for part, state in zip(self._parts, saved["parts"], strict=True):
                if state:
                    part.load_state_dict(state)
            logger.info("Resuming at step %d.", self._step)

    @property
    def _parts(self) -> list[Any]:
        return [self._network, self._scaler, *self._optimisers]

    @property
    def _done(self) -> float:
        minutes, steps = self._run.minutes, self._run.lesson.schedule.steps
        return min(self._seconds / 60 / minutes if minutes else self._step / steps, 1.0)

    def train(self) -> dict[str, float]:
        """Gives the last validation's figures, to the leader."""
        if not self._team.leads:
            for _ in self._steps():
                pass
            return {}
        saved, validations = time.monotonic(), int(self._done * _VALIDATIONS)
        recent: list[Tensors] = []
        bar = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
        with (
            SummaryWriter(str(run_folder(self._run.out)), purge_step=self._step + 1) as curves,
            tqdm(
                None, "training", 1, initial=self._done, bar_format=bar, mininterval=2
            ) as progress,
        ):
            for figures in self._steps():
                recent.append(figures)
                if len(recent) == _STEPS_PER_POINT:
                    progress.set_postfix(self._plot(curves, "training", _means(recent)), False)
                    recent = []
                progress.update(self._done - progress.n)
                if validations < int(self._done * _VALIDATIONS) < _VALIDATIONS:
                    validations = int(self._done * _VALIDATIONS)
                    self._plot(curves, "validation", self._validate())
                if time.monotonic() - saved >= _SAVE_SECONDS:
                    self._save_state()
                    curves.flush()
                    saved = time.monotonic()
            return self._plot(curves, "validation", self._finish())

    def _steps(self) -> Iterator[Tensors]:
        run, team = self._run, self._team
        assessed = team.synchronised(self._assessed)
        learn: Callable[[Tensors], Tensors] = partial(self._learn, assessed)
        if run.lesson.schedule.replayable and team.device.type == "cuda" and team.size == 1:
            learn = Replayed(learn, team.device)
        source = Batches(run.lesson, self._training, (run.seed, 1 + team.rank))
        batches = source.on(team.device, range(self._step, sys.maxsize), run.workers)
        batches = echoed(batches, run.lesson.schedule.echoes)
        began = time.monotonic() - self._seconds
        while self._done < 1:
            set_rates(self._optimisers, run.lesson.schedule, self._done)
            figures = learn(next(batches))
            for optimiser in self._optimisers:
                self._scaler.unscale_(optimiser)
            nn.utils.clip_grad_norm_(self._network.parameters(), _LARGEST_GRADIENT)
            for optimiser in self._optimisers:
                self._scaler.step(optimiser)
            self._scaler.update()
            self._step += 1
            self._seconds = team.agreed(time.monotonic() - began)
            yield figures

    def _learn(self, assessed: nn.Module, batch: Tensors) -> Tensors:
        """Leaves the gradients in the tensors that they were in, which is where a graph writes."""
        figures = assessed(batch)
        self._network.zero_grad(set_to_none=False)
        self._scaler.scale(figures["loss"]).backward()
        return {name: value.detach() for name, value in figures.items()}

    def _plot(
        self, curves: SummaryWriter, part: str, figures: dict[str, float]
    ) -> dict[str, float]:
        for name, value in figures.items():
            curves.add_scalar(f"{part}/{name}", value, self._step)
        return figures

    @torch.no_grad()
    def _validate(self) -> dict[str, float]:
        source = Batches(self._run.lesson, self._validation, (0, 0))
        missing = range(len(self._held_out), min(_VALIDATION_STEPS, self._step))
        self._held_out += source.on(self._team.device, missing, self._run.workers)
        torch.manual_seed(0)
        self._network.eval()
        figures = _means([self._assessed(batch) for batch in self._held_out])
        self._network.train()
        return figures

    def _finish(self) -> dict[str, float]:
        """The last validation also measures the ranges that int8 needs."""
        recorder = RangeRecorder()
        layers = self._network.named_modules(prefix="network")
        wide = {n: m for n, m in layers if getattr(m, "out_features", 0) >= _NARROWEST_INT8}
        recorder.watch(EVERY_PASS, wide)
        recorder.running = EVERY_PASS
        figures = self._validate()
        weights = {
            name: (tensor.half() if tensor.is_floating_point() else tensor).cpu().numpy()
            for name, tensor in self._network.state_dict().items()
        }
        run = self._run
        facts = {"steps": self._step, "minutes": round(self._seconds / 60, 1), **figures}
        settings = asdict(run.lesson.settings)
        Checkpoint(run.architecture, settings, weights | recorder.ranges(), facts).write(run.out)
        state_file(run.out).unlink(missing_ok=True)
        return figures

    def _save_state(self) -> None:
        state = {
            "description": dict(self._run.description),
            "step": self._step,
            "seconds": self._seconds,
            "parts": [part.state_dict() for part in self._parts],
        }
        torch.save(state, buffer := io.BytesIO())
        write_whole(state_file(self._run.out), buffer.getvalue())

    def _saved_state(self) -> dict[str, Any] | None:
        """The leader's, since machines need not share a disk."""
        file = state_file(self._run.out)
        stored = self._team.agreed(file.read_bytes() if file.is_file() else None)
        if stored is None:
            return None
        advice = f"To start afresh, delete {file} or choose another --out."
        try:
            state = torch.load(io.BytesIO(stored), map_location="cpu", weights_only=True)
        except (RuntimeError, EOFError, ValueError, pickle.UnpicklingError):
            raise ValueError(f"the state of the interrupted run is damaged. {advice}") from None
        for key, value in self._run.description.items():
            if (before := state["description"].get(key)) != value:
                raise ValueError(f"the interrupted run had {key} {before}, not {value}. {advice}")
        return state


def _means(figures: list[Tensors]) -> dict[str, float]:
    means = {name: torch.stack([each[name] for each in figures]).mean() for name in figures[0]}
    if not means["loss"].isfinite():
        raise ValueError("the loss is no longer finite; start afresh with a lower --rate")
    return {name: mean.item() for name, mean in means.items()}
