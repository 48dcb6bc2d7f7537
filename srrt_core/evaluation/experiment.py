"""Runs every contender on every sequence, in parallel, except where a stored trace will do."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache

from tqdm import tqdm

from srrt_core.datasets.sequence import Sequence
from srrt_core.errors import SetupError
from srrt_core.evaluation.contender import Contender, Loaded
from srrt_core.evaluation.store import TraceStore, input_key
from srrt_core.evaluation.trace import Sampling, Trace, follow
from srrt_core.evaluation.workers import run_isolated

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    """What became of one contender on each sequence, by the sequence's name."""

    traces: dict[str, Trace] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)

    def describe_failures(self, label: str) -> list[str]:
        return [f"{label} failed on {name}: {why}" for name, why in sorted(self.failures.items())]


@dataclass(frozen=True)
class _Job:
    contender: Contender
    fingerprint: str
    sequence: Sequence
    key: str
    sampling: Sampling

    @property
    def length(self) -> int:
        return len(self.sampling.indices(self.sequence.frames.count or 0))


@dataclass(frozen=True)
class Experiment:
    sequences: list[Sequence]
    sampling: Sampling
    store: TraceStore
    workers: int = 1
    rerun: bool = False

    def run(self, contenders: Iterable[Contender]) -> dict[str, Outcome]:
        """Outcomes by label. Only a contender that cannot be loaded raises, a `SetupError`."""
        readable, unreadable = [], {}
        for sequence in self.sequences:
            try:
                readable.append((sequence, input_key(sequence, self.sampling)))
            except (ValueError, OSError) as error:
                unreadable[sequence.name] = str(error)
        outcomes, jobs = {}, []
        for contender in contenders:
            outcome = outcomes[contender.label] = Outcome(failures=dict(unreadable))
            fingerprint, missing = contender.fingerprint(), []
            for sequence, key in readable:
                if not self.rerun and (trace := self.store.load(fingerprint, key)):
                    outcome.traces[sequence.name] = trace
                else:
                    missing.append(_Job(contender, fingerprint, sequence, key, self.sampling))
            if outcome.traces:
                logger.info("%s: reusing %d stored results", contender.label, len(outcome.traces))
            # Long sequences go first, so that the workers finish together.
            jobs += sorted(missing, key=lambda job: -job.length)
        if jobs:
            self._work_through(jobs, outcomes)
        return outcomes

    def _work_through(self, jobs: list[_Job], outcomes: dict[str, Outcome]) -> None:
        progress = tqdm(total=sum(job.length for job in jobs), unit="frame", disable=None)
        with progress, closing(run_isolated(_run_job, jobs, self.workers)) as results:
            for done, (job, result) in enumerate(results, 1):
                label, name = job.contender.label, job.sequence.name
                if isinstance(result, SetupError):
                    raise result
                if isinstance(result, BaseException):
                    outcomes[label].failures[name] = str(result).strip() or repr(result)
                else:
                    outcomes[label].traces[name] = self._keep(job, *result)
                progress.update(job.length)
                if progress.disable:
                    logger.info("%d/%d %s on %s", done, len(jobs), label, name)

    def _keep(self, job: _Job, trace: Trace, fingerprint: str) -> Trace:
        if fingerprint == job.fingerprint:
            self.store.save(job.fingerprint, job.key, trace)
        else:
            label, name = job.contender.label, job.sequence.name
            logger.warning("%s changed during the run: its result on %s is not kept", label, name)
        return trace


def _run_job(job: _Job) -> tuple[Trace, str]:
    loaded, fingerprint = _load(job.contender)
    return follow(loaded, job.sequence, job.sampling), fingerprint


@lru_cache(maxsize=1)
def _load(contender: Contender) -> tuple[Loaded, str]:
    """The tracker, and its fingerprint now: the code may have been edited since the run began."""
    try:
        return contender.load(), contender.fingerprint()
    except (ValueError, OSError) as error:
        raise SetupError(f"{contender.label}: {error}") from error
