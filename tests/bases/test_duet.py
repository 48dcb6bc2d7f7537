import numpy as np
import pytest

from srrt_core.bases import Candidate, Query, Sighting
from srrt_core.bases.duet import Duet
from srrt_core.bases.fusion import fuse
from srrt_core.geometry import Box, SearchRegion

FRAME = np.zeros((240, 320, 3), np.uint8)
BOX, BESIDE = Box(140, 100, 40, 40), Box(185, 100, 40, 40)
GRASP = 0.66


class Scripted:
    def __init__(self, *candidates):
        self.candidates, self.queries = candidates, []

    def start(self, frame, box, region):
        return None, Candidate(box, 1.0)

    def search(self, frame, queries):
        self.queries += queries
        return [Sighting(each.region, self.candidates) for each in queries]

    def remember(self, memory, frame, candidate, trusted):
        self.taught, self.trusted = candidate, trusted


class Run:
    def __init__(self, mask=BOX, carry=3):
        self.scout = Scripted(Candidate(BOX, 0.85))
        self.expert = Scripted(Candidate(mask, 0.9, likeness=0.9))
        self.duet = Duet(self.scout, self.expert, carry)
        self.memory, _ = self.duet.start(FRAME, BOX, SearchRegion(BOX, 3))

    def step(self, **keywords):
        """Whether the expert was asked."""
        before = len(self.expert.queries)
        query = Query(self.memory, SearchRegion(BOX, 3), **keywords)
        self.best = self.duet.search(FRAME, [query])[0].candidates[0]
        self.memory = self.duet.remember(self.memory, FRAME, self.best, True)
        return len(self.expert.queries) > before


@pytest.mark.parametrize(("carry", "asked"), [(3, [0, 2, 6, 10]), (0, list(range(11)))])
def test_the_scout_earns_longer_leave_while_the_two_agree(carry, asked):
    run = Run(carry=carry)
    assert [frame for frame in range(11) if run.step()] == asked


@pytest.mark.parametrize(
    "seen",
    [
        [Candidate(BOX, 0.7)],
        [Candidate(BESIDE, 0.85)],
        [Candidate(BOX, 0.85), Candidate(BESIDE, 0.5)],
        [Candidate(BOX._replace(height=50), 0.85)],
        [],
    ],
    ids=["weaker", "elsewhere", "a rival", "swollen", "nothing"],
)
def test_anything_unusual_calls_the_expert(seen):
    run = Run()
    run.step()
    run.scout.candidates = tuple(seen)
    assert run.step()
    assert not run.expert.queries[-1].routine


def test_a_check_is_routine_only_after_the_two_agreed_and_never_in_doubt():
    run = Run()
    for thorough in (False, False, False, True):
        run.step(thorough=thorough)
    assert [each.routine for each in run.expert.queries] == [False, True, False]


def test_an_unconvinced_expert_gives_the_scout_no_leave():
    run = Run()
    run.expert.candidates = (Candidate(BOX, 0.3, likeness=0.9),)
    assert all(run.step() for _ in range(4))


@pytest.mark.parametrize(("factor", "is_true"), [(1.1, True), (1.6, False)])
def test_a_mask_that_has_spread_to_the_whole_is_not_learnt_and_earns_no_leave(factor, is_true):
    run = Run(mask=BOX.scaled(factor))
    run.step()
    assert run.expert.trusted == is_true
    assert run.step() != is_true


def joined(found, mask, likeness=0.95):
    """With a poor grasp, so that the mask has next to no say in the box."""
    return next(fuse([found], [Candidate(mask, 0.9, likeness=likeness)], BOX, grasp=0.3))


def test_a_box_that_lags_beside_a_familiar_mask_is_pulled_after_it():
    found, ahead = Candidate(BOX, 0.8), BOX._replace(x=BOX.x + 16)
    assert joined(found, ahead).box.x > BOX.x + 10
    assert joined(found, ahead, likeness=0.7).box == pytest.approx(BOX, abs=0.5)
    assert joined(found, BOX._replace(height=80)).box == pytest.approx(BOX, abs=0.5)


def test_a_mask_on_a_part_leaves_a_cut_off_target_in_doubt():
    found = Candidate(BOX, 0.8, cut_off=True)
    assert [joined(found, BOX.scaled(each)).cut_off for each in (0.7, 1.1)] == [True, False]


def test_only_the_stronger_masks_of_an_object_are_offered():
    masks = [Candidate(BOX, score, likeness=0.9) for score in (0.2, 0.7, 0.8)]
    offered = fuse([Candidate(BOX, 0.8)], masks, BOX, GRASP)
    assert [each.evidence.mask.score for each in offered] == [0.7, 0.8]


@pytest.mark.parametrize(("sides", "is_believed"), [((60, 50), True), ((22, 80), False)])
def test_only_a_mask_that_has_turned_needs_no_word_from_the_scout(sides, is_believed):
    upright, mask = Box.centred(160, 120, 20, 80), Box.centred(160, 120, *sides)
    duet = Duet(Scripted(), Scripted(Candidate(mask, 0.8, likeness=0.8)), 3)
    memory, _ = duet.start(FRAME, upright, SearchRegion(upright, 3))
    [sighting] = duet.search(FRAME, [Query(memory, SearchRegion(upright, 3))])
    [offered] = sighting.candidates
    assert (offered.likeness == 0.8) == is_believed


def test_doubt_calls_the_expert_and_a_rough_search_never_does():
    run = Run()
    assert [run.step(), run.step(thorough=True)] == [True, True]
    assert not Run().step(thorough=True, rough=True)


def test_the_experts_correction_stays_on_the_scouts_boxes():
    run = Run(mask=BOX.scaled(1.1))
    run.step()
    checked = run.best.box
    assert not run.step()
    assert run.best.box == pytest.approx(checked)
    assert checked.width > BOX.width + 0.5


def test_a_scouts_box_counts_most_when_confirmed_and_least_when_contradicted():
    def score(*masks):
        return next(fuse([Candidate(BOX, 0.8)], masks, BOX, GRASP)).score

    confirmed, unseen = score(Candidate(BOX, 0.8, likeness=0.9)), score()
    stranger, target = (score(Candidate(BESIDE, 0.8, likeness=each)) for each in (0.6, 0.9))
    assert confirmed > 0.8 > unseen == stranger > target


def test_a_mask_on_a_part_of_the_scouts_object_does_not_contradict_it():
    hand = Candidate(Box(140, 120, 20, 24), 0.8, likeness=0.95)
    alone, beside_it = (
        next(fuse([Candidate(BOX, 0.8)], masks, BOX, GRASP)) for masks in ([], [hand])
    )
    assert (beside_it.box, beside_it.score) == (BOX, alone.score)


def test_a_worthless_mask_confirms_nothing():
    masks = [Candidate(BOX, 0.02, likeness=0.9), Candidate(BESIDE, 0.8, likeness=0.95)]
    assert (
        max(fuse([Candidate(BOX, 0.7)], masks, BOX, GRASP), key=lambda each: each.score).box
        == BESIDE
    )


def test_a_mask_completes_a_box_that_the_scouts_region_cut_off():
    cut = Candidate(BOX._replace(width=20), 0.6, cut_off=True)
    [both] = fuse([cut], [Candidate(BOX, 0.8)], BOX, GRASP)
    assert (both.box, both.cut_off) == (BOX, False)


def test_a_second_look_spares_the_expert_where_the_scout_sees_little():
    run = Run()
    run.scout.candidates = (Candidate(BOX, 0.2),)
    assert [run.step(thorough=True), run.step()] == [False, True]


def test_a_mask_that_runs_to_the_edge_counts_for_less():
    def shift(cut_off):
        mask = Candidate(BOX._replace(x=BOX.x + 10), 0.8, cut_off, likeness=0.9)
        return next(fuse([Candidate(BOX, 0.8)], [mask], BOX, GRASP)).box.x - BOX.x

    assert shift(cut_off=True) < 3 < shift(cut_off=False)


def test_the_scout_is_taught_what_only_the_expert_saw():
    run = Run()
    run.scout.candidates = (Candidate(BESIDE, 0.05, evidence="its crop"),)
    *_, seen = run.duet.search(FRAME, [Query(run.memory, SearchRegion(BOX, 3))])[0].candidates
    run.duet.remember(run.memory, FRAME, seen, True)
    assert run.scout.taught == Candidate(BOX, 0.9, evidence="its crop")


@pytest.mark.parametrize(("scouts", "is_taught"), [(0.8, True), (0.4, False)])
def test_the_expert_learns_a_denied_mask_only_on_a_sure_scouts_box(scouts, is_taught):
    run = Run()
    run.scout.candidates = (Candidate(BOX, scouts),)
    run.expert.candidates, run.expert.taught = (Candidate(BOX, 0.02, likeness=0.6),), None
    run.step()
    assert (run.expert.taught is not None) == is_taught


def test_a_mask_counts_for_more_the_better_the_first_one_fitted():
    def shift(grasp):
        mask = Candidate(BOX._replace(x=BOX.x + 10), 0.8, likeness=0.7)
        return next(fuse([Candidate(BOX, 0.8)], [mask], BOX, grasp)).box.x - BOX.x

    assert shift(0) == 0 and shift(0.5) < 3 and shift(0.9) > 8
