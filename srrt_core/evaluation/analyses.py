"""The paper's analyses, for any model on any annotated sequences.

Regulation is measured without the whole-frame search, so that it gets no credit for that.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from srrt_core.catalogue import find_recipe
from srrt_core.evaluation.attributes import group_by_attribute, needed_radii
from srrt_core.evaluation.comparison import Comparison
from srrt_core.evaluation.contender import Contender
from srrt_core.evaluation.experiment import Experiment
from srrt_core.evaluation.metrics import RADIUS_CLASS_NAMES, mean, pool, radius_shares
from srrt_core.evaluation.results import Results
from srrt_core.evaluation.tables import Cell, Table, radius_table, score_table
from srrt_core.evaluation.verdicts import confusion
from srrt_core.models import Plan
from srrt_core.regulators.learned.settings import CLASSES

_FIXED_RADII = {f"fixed {radius}": float(radius) for radius in (2, 3, 4, 6)}
_RULE_RADII = ((2.0, 4.0), (4.0, 6.0))
# The paper's classes, and a choice that suits a base tracker that needs more context.
_ORACLE_RADII = ((2.0, 4.0, 6.0), (3.0, 6.0))
_LEARNED_RADII = ((2.0, 4.0), (4.0, 6.0), CLASSES)
_LOCKING = (1, 2, 10, 50, math.inf)
_REGULATED = "regulated"
_COLUMNS = ("sequences", "auc", "normalised_precision", "precision", "mean_radius", "ms", "cpu_ms")


@dataclass(frozen=True)
class Findings:
    tables: list[Table]
    results: Results
    """The runs behind the tables."""
    series: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    """Values for each frame, by sequence and then by name."""


def needed_radius(experiment: Experiment, model: Contender) -> Findings:
    by_dataset: dict[str, list[float]] = {}
    for sequence in experiment.sequences:
        radii = needed_radii(sequence, experiment.sampling)
        by_dataset.setdefault(sequence.dataset, []).extend(radii)
    rows: list[list[Cell]] = [
        [dataset, len(radii), *radius_shares(np.array(radii)).values()]
        for dataset, radii in by_dataset.items()
        if radii
    ]
    title = "Least radius that keeps the target in the next frame, % of frames"
    headings = ["Dataset", "Frames", *RADIUS_CLASS_NAMES]
    table = Table(title, headings, rows, decimals=2, bars=RADIUS_CLASS_NAMES)
    return Findings([table], _compare(experiment, []))


def oracle(experiment: Experiment, model: Contender) -> Findings:
    oracles = _schemes(model, "oracle", _ORACLE_RADII)
    results = _compare(experiment, [_regulated(model), *oracles])
    table = score_table("The regulator against the oracle", results.overall, _COLUMNS)
    return Findings([table, radius_table(results.overall)], results)


def fixed_radii(experiment: Experiment, model: Contender) -> Findings:
    rules = _schemes(model, "rule", _RULE_RADII)
    learned = _schemes(model, "learned", _LEARNED_RADII)
    told = _schemes(model, "oracle", [CLASSES])
    results = _compare(experiment, [*_fixed(model), *rules, *learned, _regulated(model), *told])
    table = score_table("Fixed against regulated radii", results.overall, _COLUMNS)
    return Findings([table, _gain_table(results, model)], results)


def gain(experiment: Experiment, model: Contender) -> Findings:
    results = _compare(experiment, [*_fixed(model), _regulated(model)])
    table = score_table("Fixed against regulated radii", results.overall, _COLUMNS)
    return Findings([table, _gain_table(results, model)], results)


def components(experiment: Experiment, model: Contender) -> Findings:
    radii = find_recipe(model.settings.model).rule.radii
    added = [
        model.variant("learned", redetect=False, learned=radii, locking=math.inf),
        model.variant("learned, with the locking-state update", redetect=False, learned=radii),
        model.variant("rule", redetect=False, rule=radii),
        _regulated(model),
        model.variant(f"{_REGULATED}, with redetection", redetect=True),
        model.variant("oracle", redetect=False, oracle=radii),
    ]
    results = _compare(experiment, [*_fixed(model), *added])
    labels = (_best(results), *(each.label for each in added))
    rows = {label: results.overall[label] for label in labels}
    table = score_table("Components, added to the best fixed radius", rows, _COLUMNS)
    return Findings([table, _gain_table(results, model)], results)


def locking(experiment: Experiment, model: Contender) -> Findings:
    radii = find_recipe(model.settings.model).rule.radii
    variants = [
        model.variant(f"K = {k:g}", redetect=False, learned=radii, locking=k) for k in _LOCKING
    ]
    results = _compare(experiment, variants)
    table = score_table("The locking-state threshold", results.overall, _COLUMNS)
    return Findings([replace(table, bars=["AUC"])], results)


def verdicts(experiment: Experiment, model: Contender) -> Findings:
    regulator = Plan.of(model.settings).learned_regulator()
    counts = confusion(regulator, experiment.sequences, experiment.sampling)
    names = [*(f"within {radius:g}" for radius in CLASSES[:-1]), "beyond or absent"]
    rows: list[list[Cell]] = [
        [name, *row] for name, row in zip(names, counts.tolist(), strict=True)
    ]
    table = Table("The learned regulator's verdicts, in frames", ["The target is", *names], rows)
    return Findings([table], _compare(experiment, []))


def radius_over_time(experiment: Experiment, model: Contender) -> Findings:
    results = _compare(experiment, [_regulated(model)])
    runs = results.runs[_REGULATED]
    rows: list[list[Cell]] = []
    for name, run in runs.items():
        radii = run.trace.radii
        widenings = int((np.diff(radii) > 0).sum())
        rows.append([name, len(radii), _widened([run]), widenings, float(radii.max())])
    headings = ["Sequence", "Frames", "Widened %", "Widenings", "Widest radius"]
    series = {
        name: {"frame": run.trace.indices.tolist(), "radius": run.trace.radii.tolist()}
        for name, run in runs.items()
    }
    table = Table("Radius over time", headings, rows, bars=["Widened %"])
    return Findings([table], results, series)


def radius_use(experiment: Experiment, model: Contender) -> Findings:
    results = _compare(experiment, [*_schemes(model, "rule", _RULE_RADII), _regulated(model)])
    return Findings([radius_table(results.overall)], results)


def attributes(experiment: Experiment, model: Contender) -> Findings:
    results = _compare(experiment, [*_fixed(model), _regulated(model)])
    best = _best(results)
    rows: list[list[Cell]] = []
    for attribute, names in group_by_attribute(results.sequences).items():
        before, after = (
            results.by_attribute[attribute][key].auc or 0.0 for key in (best, _REGULATED)
        )
        relative = 100 * (after - before) / before if before else None
        widened = _widened(results.runs[_REGULATED][name] for name in names)
        rows.append([attribute, len(names), before, after, after - before, relative, widened])
    headings = ["Attribute", "Sequences", best, _REGULATED, "Gain", "Gain %", "Widened %"]
    title = "Regulation's gain in AUC by attribute"
    return Findings([Table(title, headings, rows, bars=[best, _REGULATED, "Widened %"])], results)


ANALYSES: dict[str, tuple[Callable[[Experiment, Contender], Findings], str]] = {
    "needed-radius": (needed_radius, "the least radius that the truth calls for (figure 2)"),
    "oracle": (oracle, "the regulator against one that knows the truth"),
    "gain": (gain, "regulation's gain over the best fixed radius"),
    "fixed-radii": (fixed_radii, "fixed against regulated radii, and the gain (table IV)"),
    "components": (components, "what each regulator, and redetection, adds (table III)"),
    "radius-over-time": (radius_over_time, "when the search widens (figure 6)"),
    "locking": (locking, "the learned regulator's threshold K (figure 7)"),
    "verdicts": (verdicts, "the learned regulator's confusion matrix"),
    "radius-use": (radius_use, "how often each radius is searched (figure 8)"),
    "attributes": (attributes, "the gain and the widening for each attribute (figure 9)"),
}


def _compare(experiment: Experiment, variants: list[Contender]) -> Results:
    results = Results(experiment.sequences, experiment.sampling, experiment.run(variants))
    shared = results.finished_by_all()
    if not shared.sequences:
        raise ValueError(f"no sequence was tracked to its end: {results.failures[0]}")
    return shared


def _regulated(model: Contender) -> Contender:
    return model.variant(_REGULATED, redetect=False)


def _fixed(model: Contender) -> list[Contender]:
    return [model.variant(label, radius=r, redetect=False) for label, r in _FIXED_RADII.items()]


def _schemes(model: Contender, kind: str, choices: Iterable[tuple[float, ...]]) -> list[Contender]:
    return [
        model.variant(
            f"{kind} {'/'.join(f'{r:g}' for r in radii)}", redetect=False, **{kind: radii}
        )
        for radii in choices
    ]


def _best(results: Results) -> str:
    """The label of the best fixed radius."""
    return max(_FIXED_RADII, key=lambda label: results.overall[label].auc or 0.0)


def _gain_table(results: Results, model: Contender) -> Table:
    best = _best(results)
    before, after = (results.overall[label].auc or 0.0 for label in (best, _REGULATED))
    headings = ["Model", "Best fixed radius", "Its AUC", "Regulated AUC", "Gain"]
    row: list[Cell] = [model.label, _FIXED_RADII[best], before, after, after - before]
    return Table("Regulation's gain", headings, [row])


def _widened(runs: Iterable[Comparison]) -> float | None:
    """The percentage of frames searched more widely than their sequence's narrowest."""
    wider = pool(runs, lambda run: (run.trace.radii > run.trace.radii.min())[run.trace.updates])
    return mean(100 * wider)
