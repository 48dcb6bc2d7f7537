"""The objects that one run draws from: several packs, each with its share."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from srrt_core.training.pack import Shot, Subject

_HELD_OUT = 40  # one clip in so many


@dataclass(frozen=True)
class Corpus:
    sources: Sequence[Sequence[Subject]]
    shares: Sequence[float]

    def split(self) -> tuple[Corpus, Corpus]:
        """For training and for validation, by clip. A source too small to split serves both."""

        def part(source: Sequence[Subject], held_out: bool) -> Sequence[Subject]:
            chosen = [
                subject
                for subject in source
                if (zlib.crc32(subject.name.encode()) % _HELD_OUT == 0) == held_out
            ]
            return chosen or source

        training, validation = (
            Corpus([part(source, held_out) for source in self.sources], self.shares)
            for held_out in (False, True)
        )
        return training, validation

    def subject(self, random: Generator) -> Subject:
        shares = np.array(self.shares, float)
        source = self.sources[random.choice(len(shares), p=shares / shares.sum())]
        return source[int(random.integers(len(source)))]

    def shot(self, random: Generator) -> Shot:
        subject = self.subject(random)
        return subject.shot(int(random.integers(len(subject.rows))))

    @cached_property
    def _masked(self) -> Corpus:
        """Itself, if nothing has a mask."""
        masked = ([subject for subject in source if subject.has_mask] for source in self.sources)
        pairs = [pair for pair in zip(masked, self.shares, strict=True) if pair[0]]
        return Corpus(*zip(*pairs, strict=True)) if pairs else self

    def cut_out(self, random: Generator, like: Subject | None = None) -> Shot:
        """An object to paste; from the same source as `like`, if that has any."""
        for source in self._masked.sources if like else ():
            if like and source[0].file.parent == like.file.parent:
                return Corpus([source], [1]).shot(random)
        return self._masked.shot(random)
