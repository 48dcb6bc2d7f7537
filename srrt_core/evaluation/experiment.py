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


@dataclass(frozen=True)
class _Job:
    contender: Contender
    fingerprint: str
    sequence: Sequence
    key: str
    sampling: Sampling

    @property
    def length(self) -> int:
        return len(self.sampling.indices(self.sequence))


@dataclass(frozen=True)
class Experiment:
    sequences: list[Sequence]
    sampling: Sampling
    store: TraceStore
    workers: int = 1
    rerun: bool = False

    def run(self, contenders: Iterable[Contender]) -> dict[str, Outcome]:
        """Outcomes by label. Only a contender that cannot be loaded raises, a `SetupError`."""
        keys = [input_key(sequence, self.sampling) for sequence in self.sequences]
        outcomes, jobs = {}, []
        for contender in contenders:
            outcome = outcomes[contender.label] = Outcome()
            fingerprint, missing = contender.fingerprint(), []
            for sequence, key in zip(self.sequences, keys, strict=True):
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
                    self.store.save(job.fingerprint, job.key, result)
                    outcomes[label].traces[name] = result
                progress.update(job.length)
                if progress.disable:
                    logger.info("%d/%d %s on %s", done, len(jobs), label, name)


def _run_job(job: _Job) -> Trace:
    return follow(_load(job.contender, job.fingerprint), job.sequence, job.sampling)


@lru_cache(maxsize=1)
def _load(contender: Contender, fingerprint: str) -> Loaded:
    try:
        # A worker imports the code later than the run took its fingerprint.
        if contender.fingerprint() != fingerprint:
            raise ValueError("its code or weights changed during the run; run the command again")
        return contender.load()
    except (ValueError, OSError) as error:
        raise SetupError(f"{contender.label}: {error}") from error
