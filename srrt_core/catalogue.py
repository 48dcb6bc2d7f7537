"""The named pairings of a base tracker and a regulator: ours, and those that plug-ins add."""

from __future__ import annotations

from typing import TYPE_CHECKING

from srrt_core.bases.lite import passes as lite_passes
from srrt_core.bases.lite.base import LiteBase
from srrt_core.bases.lite.settings import LiteSettings
from srrt_core.bases.sam2 import passes as sam2_passes
from srrt_core.bases.sam2.base import Sam2Base
from srrt_core.bases.vittrack import VitTrackBase
from srrt_core.checkpoint import Checkpoint
from srrt_core.errors import SetupError
from srrt_core.paper_models import PAPER_MODELS
from srrt_core.recipe import Recipe
from srrt_core.regulators.confidence import ConfidenceRule
from srrt_core.thresholds import Bar, Odds, Thresholds
from srrt_core.weights import VITTRACK, HubFile, PackagedFile

if TYPE_CHECKING:
    from srrt_core.models import Plan

ENTRY_POINTS = "srrt.models"


def _lite(plan: Plan) -> LiteBase:
    assert plan.weights
    settings = Checkpoint.read(plan.weights, "lite").settings_as(LiteSettings)
    return LiteBase(plan.programs(), settings.width)


def _vittrack(plan: Plan) -> VitTrackBase:
    from srrt_core.runtime.cpu import open_foreign

    assert plan.weights
    return VitTrackBase(open_foreign(plan.weights, ("template", "search"), plan.threads))


MODELS = {
    "sam2": Recipe(
        "SAM 2.1 tiny on the search region, with lite as its scout; gives masks",
        lambda plan: Sam2Base(plan.programs()),
        thresholds=Thresholds(
            rediscover=Bar(0.62, size_change=2.5),
            take_back=Bar(0.72, likeness=0.72),
            calm=0.1,
            firm=0.72,
            report=0.6,
            familiar=0.75,
            odds=Odds(2.35, 4.86, -4.02),
        ),
        carry=4,
        scout="lite",
        weights=HubFile("facebook/sam2.1-hiera-tiny", "model.safetensors", megabytes=156),
        network=sam2_passes.network,
    ),
    "lite": Recipe(
        "a small network for small CPUs; needs no download",
        _lite,
        ConfidenceRule((2.5, 6.0)),
        glances=False,
        thresholds=Thresholds(
            keep=Bar(0.25),
            rediscover=Bar(0.65, size_change=2.5),
            suspect=Bar(0.2, size_change=2.5),
            calm=0.1,
            trust=0.6,
            firm=0.6,
            report=0.45,
            whole=0.75,
            odds=Odds(-1.1, 8.18, -3.81),
        ),
        carry=9,
        weights=PackagedFile("lite"),
        network=lite_passes.network,
    ),
    "vittrack": Recipe(
        "OpenCV's VitTrack network under SRRT's regulator",
        _vittrack,
        ConfidenceRule((4.0, 8.0)),
        thresholds=Thresholds(keep=Bar(0.3), suspect=Bar(0.15)),
        weights=VITTRACK,
    ),
}
"""Those that are ready to use. The papers' own need weights from the user."""
_OURS = MODELS | PAPER_MODELS


def model_names() -> list[str]:
    from importlib.metadata import entry_points

    return [*_OURS, *sorted(entry_points(group=ENTRY_POINTS).names - _OURS.keys())]


def find_recipe(name: str) -> Recipe:
    """A plug-in is imported only when it is asked for, so a broken one harms no other model."""
    if name in _OURS:
        return _OURS[name]
    from importlib.metadata import entry_points

    for entry in entry_points(group=ENTRY_POINTS, name=name):
        try:
            recipe = entry.load()
        except Exception as error:  # it is someone else's code
            raise SetupError(f"the plug-in {name} ({entry.value}) failed: {error!r}") from error
        if not isinstance(recipe, Recipe):
            raise SetupError(f"the plug-in {name} ({entry.value}) is not a Recipe")
        return recipe
    raise ValueError(f"there is no model {name!r}; choose from {', '.join(model_names())}")
