from dataclasses import replace

import numpy as np
import pytest

from srrt_core.bases import Candidate
from srrt_core.catalogue import MODELS
from srrt_core.geometry import Box, Point
from srrt_core.judge import Judge
from srrt_core.overview import Pan
from srrt_core.palette import Palette, colours_in

EXPECTED = Box(100, 100, 20, 20)
BESIDE = EXPECTED._replace(x=130)
JUDGE = Judge(MODELS["sam2"].thresholds, spread=0.15, usual_likeness=0.9)


def accepts(lost_frames, box=EXPECTED, score=0.8, likeness=0.9, judge=JUDGE):
    candidate = Candidate(box, score, likeness=likeness)
    return replace(judge, lost_frames=lost_frames).accept([candidate], EXPECTED) is candidate


def having_seen(*likenesses):
    judge = JUDGE
    for likeness in 10 * likenesses:
        judge = judge.after(Candidate(EXPECTED, 0.8, likeness=likeness), (), EXPECTED)
    return judge.entering(Pan(None), JUDGE.spread)


def test_a_confident_mask_on_something_unfamiliar_is_rejected():
    assert accepts(0)
    assert not accepts(0, likeness=0.3)
    assert not accepts(0, likeness=0.5, judge=having_seen(0.9, 0.9))
    assert not accepts(0, BESIDE, score=0.95, likeness=0.3)
    assert not accepts(3, score=0.95, likeness=0.3)


def test_a_target_that_turns_may_change_its_colours():
    assert [accepts(0, score=each, likeness=0.4) for each in (0.8, 0.95)] == [False, True]
    assert not accepts(0, score=0.95, likeness=0.2)


def test_a_long_target_may_turn_on_the_spot():
    lying, standing = Box.centred(99, 99, 80, 20), Candidate(Box.centred(99, 99, 20, 80), 0.4)
    assert JUDGE.accept([standing], lying) is standing


def test_ending_a_loss_takes_more_the_longer_it_lasted():
    assert [accepts(lost, score=0.4) for lost in (0, 3)] == [True, False]
    assert [accepts(lost, score=0.6) for lost in (3, 100)] == [True, False]


def test_a_distant_candidate_must_be_about_the_targets_size():
    assert accepts(25, Box(400, 100, 30, 30))
    assert not accepts(25, Box(400, 100, 60, 60))
    assert not accepts(25, Box(400, 100, 6, 6))


def test_a_loss_does_not_soon_end_where_the_target_cannot_have_got_to():
    far = EXPECTED._replace(x=400)
    assert [accepts(lost, far) for lost in (0, 1, 15, 16)] == [True, False, False, True]
    assert accepts(1, far, judge=JUDGE.entering(Pan(None), JUDGE.spread))


def test_that_ends_in_time_too_where_frames_are_few():
    far, lost = EXPECTED._replace(x=400), replace(JUDGE, lost_frames=2)
    later = (lost.entering(Pan((0, 0)), JUDGE.spread, seconds) for seconds in (0.5, 1.0))
    assert [accepts(2, far, judge=each) for each in later] == [False, True]


def test_what_was_out_of_reach_stays_ruled_out_as_the_reach_grows():
    twin = Candidate(EXPECTED._replace(x=160), 0.8)
    judges = (JUDGE.after(None, seen, EXPECTED) for seen in ([], [twin]))
    later = (each.entering(Pan(Point(0, 0)), spread=0.5) for each in judges)
    assert [accepts(5, twin.box, judge=each) for each in later] == [True, False]


def test_a_jump_needs_the_likeness_that_is_usual_for_this_target():
    assert accepts(0, likeness=0.72)
    assert not accepts(0, BESIDE, likeness=0.72)
    assert accepts(0, BESIDE, likeness=0.72, judge=having_seen(0.73, 0.73))


def test_a_target_whose_look_wavers_is_forgiven_more():
    judges = having_seen(0.8, 0.8), having_seen(0.7, 0.9)
    assert [accepts(0, BESIDE, likeness=0.7, judge=each) for each in judges] == [False, True]


def test_the_further_a_sighting_is_the_more_alike_it_must_be():
    def least_likeness(shift):
        box = EXPECTED._replace(x=EXPECTED.x + shift)
        return min(each for each in range(101) if accepts(0, box, likeness=each / 100))

    near, further, far, furthest = map(least_likeness, (0, 8, 100, 1000))
    assert near < further < far == furthest


def test_a_weak_sighting_does_not_go_on_with_a_calm_track():
    calm = replace(JUDGE, spread=0.03)
    assert [accepts(0, score=0.35, judge=each) for each in (JUDGE, calm)] == [True, False]


def test_an_erratic_target_may_go_further():
    erratic = JUDGE.entering(Pan(None), spread=0.6)
    assert [accepts(0, BESIDE, 0.4, judge=each) for each in (JUDGE, erratic)] == [False, True]


def test_after_a_cut_the_old_place_counts_for_nothing():
    assert accepts(0, score=0.6)
    assert not accepts(0, score=0.6, judge=JUDGE.entering(Pan(None, is_cut=True), 0))


def test_a_known_neighbour_is_passed_over_also_after_a_pan():
    target, neighbour = Candidate(EXPECTED, 0.9), Candidate(BESIDE._replace(y=90), 0.6)
    wary = JUDGE.after(target, [target, neighbour], EXPECTED).entering(Pan(Point(0, 10)), 0)
    assert [accepts(0, BESIDE, 0.6, judge=each) for each in (JUDGE, wary)] == [True, False]


def test_the_chance_is_lower_for_a_while_after_a_loss():
    sighting = Candidate(EXPECTED, 0.85)
    steady = JUDGE.after(sighting, (), EXPECTED)
    judge, chances = steady.after(None, (), EXPECTED), []
    for _ in range(100):
        judge = judge.after(sighting, (), EXPECTED)
        chances.append(judge.chance(sighting))
    assert chances == sorted(chances) and chances[0] < chances[-1]
    assert chances[-1] == pytest.approx(steady.chance(sighting))


def test_an_erratic_target_must_still_look_like_itself_when_it_goes_further():
    erratic = JUDGE.entering(Pan(None), spread=0.6)
    assert [accepts(0, box, 0.8, 0.5, erratic) for box in (EXPECTED, BESIDE)] == [True, False]


def painted(colour, box, score=0.8):
    colours = colours_in(np.full((200, 200, 3), colour, np.uint8), box)
    return Candidate(box, score, likeness=0.9, colours=colours)


def test_a_sighting_far_from_the_forecast_must_have_the_targets_colours():
    purple, orange, far = (160, 60, 110), (40, 120, 200), EXPECTED._replace(x=150)
    judge = replace(JUDGE, palette=Palette((painted(purple, EXPECTED).colours,)))
    seen = painted(purple, far), painted(orange, far), painted(orange, EXPECTED)
    assert [bool(judge.accept([each], EXPECTED)) for each in seen] == [True, False, True]
    # The light may have changed while it was away.
    assert replace(judge, lost_frames=200).accept([seen[1]], EXPECTED)
    for score, is_learned in ((0.9, True), (0.6, False)):
        taught = judge.after(painted(orange, EXPECTED, score), (), EXPECTED)
        assert bool(taught.accept([seen[1]], EXPECTED)) == is_learned


def test_a_weak_sighting_must_have_something_like_its_colours_even_at_the_forecast():
    purple, orange = (160, 60, 110), (40, 120, 200)
    judge = replace(JUDGE, palette=Palette((painted(purple, EXPECTED).colours,)))
    seen = painted(purple, EXPECTED, 0.5), painted(orange, EXPECTED, 0.5)
    assert [bool(judge.accept([each], EXPECTED)) for each in seen] == [True, False]


def vouched(scales, score=0.85, spread=0.05):
    judge, verdicts = JUDGE, []
    for scale in scales:
        judge = judge.entering(Pan(None), spread, seconds=1 / 30)
        verdicts.append(judge.vouches_for(sighting := Candidate(EXPECTED.scaled(scale), score)))
        judge = judge.after(sighting, (), EXPECTED)
    return verdicts


def test_a_track_that_has_long_looked_unfamiliar_is_reported_only_if_plain():
    def is_reported(score, likeness):
        judge = replace(having_seen(likeness), spread=0.05)
        return judge.vouches_for(Candidate(EXPECTED, score))

    assert is_reported(0.75, likeness=0.85) and is_reported(0.95, likeness=0.65)
    assert not is_reported(0.75, likeness=0.65)


def test_a_last_visible_part_is_not_reported_but_a_receding_target_is():
    assert vouched([1, 0.9, 0.6, 0.5, 1]) == [True, True, False, False, True]
    assert all(vouched(0.98 ** np.arange(120)))
    assert all(vouched(0.9 ** np.arange(20), score=0.95))
    assert vouched([1] + [0.5] * 15)[-1]


def test_a_weak_sighting_is_reported_only_where_quick_motion_explains_it():
    assert vouched([1], score=0.5) + vouched([1], score=0.5, spread=0.4) == [False, True]


def test_a_known_look_alike_cannot_end_a_loss_for_a_long_while():
    wary = JUDGE.knowing(BESIDE)
    assert [accepts(lost, BESIDE, judge=wary) for lost in (1, 60, 90)] == [False, False, True]
