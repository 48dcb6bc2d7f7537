"""The learned regulator's logic, on a network whose verdicts the test sets."""

from dataclasses import replace

import numpy as np
import pytest

from srrt_core import Box, Tracker
from srrt_core.bases import Candidate
from srrt_core.models import Plan
from srrt_core.regulators.confidence import ConfidenceRule
from srrt_core.regulators.foresight import Foresight
from srrt_core.regulators.joined import JoinedRegulator
from srrt_core.regulators.learned.regulator import LearnedRegulator
from srrt_core.regulators.learned.settings import RegulatorSettings
from srrt_core.settings import TrackerSettings
from tests.test_tracker import scene

BOX = Box(200, 200, 20, 20)
SEEN = Candidate(BOX, 0.9)


def frame(x=200, brightness=255):
    return scene((x, 200, brightness / 255), size=(420, 420))


def scripted(chosen=0, cell=None, **changes):
    """Its references are their patches' brightness."""
    places = np.full((1, 13, 13), -9.0)
    if cell:
        places[0, cell[1], cell[0]] = 9
    programs = {
        "refer": lambda pixels: [pixels[..., 2].max()],
        "classify": lambda *inputs: [np.eye(4)[[chosen]], places],
    }
    return LearnedRegulator(programs, RegulatorSettings("conv5", 48, 64), **changes)


@pytest.mark.parametrize(("chosen", "radius"), [(0, 3), (1, 6), (2, 6), (3, 7)])
def test_a_class_gets_the_narrowest_search_that_is_wide_enough(chosen, radius):
    assert scripted(chosen, radii=(3, 6, 7)).choose(frame(), BOX) == radius


def test_the_dynamic_reference_is_renewed_after_k_narrowest_searches_in_a_row():
    regulator, history = scripted(locking=3).started(frame(brightness=100), BOX), []
    steps = [(SEEN, 2), (SEEN, 2), (SEEN, 4), (SEEN, 2), (None, 2), *[(SEEN, 2)] * 4]
    for index, (accepted, radius) in enumerate(steps):
        regulator = regulator.after(frame(brightness=200 + index), accepted, radius)
        history.append(tuple(each.encoded for each in regulator.references))
    assert history == [(100, 100)] * 7 + [(100, 207)] * 2


def joined_tracker(model, **script):
    radii = (3.0, 6.0, 8.0)
    regulator = JoinedRegulator(ConfidenceRule(radii), scripted(radii=radii, **script))
    tracker = Tracker(replace(model, regulator=regulator))
    tracker.init(frame(), BOX)
    return tracker


def test_a_lead_finds_a_jump_without_a_wide_search(square_model, square_finder):
    track = joined_tracker(square_model, chosen=2, cell=(12, 6)).update(frame(240))
    assert (track.box, track.region.centre) == (
        BOX._replace(x=240),
        pytest.approx((250, 210), abs=0.1),
    )
    assert [query.region.radius for query in square_finder.queries] == [3, 3]


def test_a_lead_is_not_followed_while_the_target_is_where_expected(square_model, square_finder):
    track = joined_tracker(square_model, chosen=2, cell=(0, 0)).update(frame())
    assert (track.box, len(square_finder.queries)) == (BOX, 1)


@pytest.mark.parametrize(("chosen", "radius", "found"), [(2, 6, False), (3, 8, True)])
def test_not_in_the_candidate_region_sets_off_a_wider_search(square_model, chosen, radius, found):
    track = joined_tracker(square_model, chosen=chosen).update(frame(270))
    assert (track.radius, track.box is not None) == (radius, found)


def test_foresight_searches_at_the_radius_that_the_last_pass_foresaw():
    rule = Foresight((2.5, 6.0))
    chosen = [
        rule.after(frame(), seen, 2.5).choose(frame(), BOX)
        for seen in [None, *(replace(SEEN, next_radius=radius) for radius in (1.0, 3.7, 20.0))]
    ]
    assert chosen == [2.5, 2.5, 3.7, 6.0]


def test_the_shipped_network_sees_a_jump_and_a_disappearance(small_flyover):
    picture, box = small_flyover.frame(0), small_flyover.boxes[0]
    learned = Plan.of(TrackerSettings("lite")).learned_regulator()
    started = learned.started(picture, box)
    jump = round(box.width)
    jumped, blank = np.roll(picture, jump, axis=1), np.full_like(picture, 120)
    assert [started.verdict(each, box).chosen for each in (picture, jumped, blank)] == [0, 1, 3]
    assert started.verdict(jumped, box).place.overlap(box.shifted(jump, 0)) > 0.6
