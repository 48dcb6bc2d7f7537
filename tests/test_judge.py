from srrt_core.bases import Candidate
from srrt_core.geometry import Box
from srrt_core.judge import Judge, Thresholds

EXPECTED = Box(100, 100, 20, 20)


def accepts(lost_frames, box=EXPECTED, score=0.95, likeness=0.95):
    candidate = Candidate(box, score, likeness=likeness)
    return Judge(Thresholds(), lost_frames).accept([candidate], EXPECTED) is candidate


def test_a_confident_mask_on_something_unfamiliar_is_rejected():
    assert accepts(0)
    assert not accepts(0, EXPECTED.scaled(1.6), likeness=0.3)
    assert not accepts(0, EXPECTED._replace(x=140), likeness=0.3)
    assert not accepts(0, score=0.7, likeness=0.3)
    assert not accepts(3, likeness=0.3)


def test_a_target_that_turns_may_change_its_colours():
    assert accepts(0, likeness=0.1)


def test_ending_a_loss_takes_more_the_longer_it_lasted():
    assert [accepts(lost, score=0.4) for lost in (0, 3)] == [True, False]
    assert [accepts(lost, score=0.6) for lost in (3, 100)] == [True, False]


def test_a_distant_candidate_must_be_about_the_targets_size():
    assert accepts(5, Box(400, 100, 30, 30))
    assert not accepts(5, Box(400, 100, 60, 60))
    assert not accepts(5, Box(400, 100, 6, 6))
