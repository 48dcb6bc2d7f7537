import numpy as np

from srrt_core import Box, Tracker
from srrt_core.bases import Candidate, Sighting
from srrt_core.catalogue import MODELS
from srrt_core.models import Model
from srrt_core.regulators.confidence import ConfidenceRule

FRAME = np.zeros((240, 320, 3), np.uint8)
POST, BEYOND = Box(150, 110, 20, 20), Box(200, 110, 20, 20)


class Impressionable:
    """Its memory is the last object that it was taught, and it scores each object by that."""

    def __init__(self):
        self.objects = {"walker": POST}
        self.scores = {("walker", "walker"): 0.9, ("post", "post"): 0.65}

    def start(self, frame, box, region):
        return "walker", Candidate(box, 1.0)

    def search(self, frame, queries):
        return [Sighting(each.region, tuple(self._seen(each))) for each in queries]

    def _seen(self, query):
        for name, box in self.objects.items():
            score = self.scores.get((query.memory, name))
            if score and query.region.box.intersection(box) == box:
                yield Candidate(box, score, likeness=0.8, evidence=name)

    def remember(self, memory, frame, candidate, trusted):
        return candidate.evidence


def after_a_slide(post_by_old_memory, frames=3, **settings):
    """The track passes to a post, and the walker then shows beyond it."""
    base = Impressionable()
    model = Model(base, ConfidenceRule((3.0, 8.0)), MODELS["sam2"].thresholds)
    tracker = Tracker(model, **settings)
    tracker.init(FRAME, POST)
    for _ in range(10):
        tracker.update(FRAME)
    base.objects, base.scores["walker", "post"] = {"post": POST}, 0.65
    assert {tracker.update(FRAME).box for _ in range(frames)} == {POST}
    base.objects["walker"], base.scores["walker", "post"] = BEYOND, post_by_old_memory
    return [tracker.update(FRAME) for _ in range(4)]


def test_a_track_that_slid_onto_a_post_is_taken_back_and_says_so():
    first, *_, last = after_a_slide(0.1)
    assert (first.box, first.radius, first.times_refound) == (BEYOND, 8, 1)
    assert (last.box, last.times_refound) == (BEYOND, 1)
    assert first.score < 0.95


def test_a_weak_track_stays_on_what_the_old_memory_knows_too():
    assert {each.box for each in after_a_slide(0.7)} == {POST}


def test_a_moments_weakness_is_not_reviewed():
    assert [each.box for each in after_a_slide(0.1, frames=1)] == [POST, POST, BEYOND, BEYOND]


def test_a_memory_that_has_gone_stale_takes_nothing_back():
    assert {each.box for each in after_a_slide(0.1, frames=40)} == {POST}


def test_a_fixed_radius_is_never_left_for_a_review():
    assert {(each.box, each.radius) for each in after_a_slide(0.1, radius=3)} == {(POST, 3)}
