from srrt_core.bases.sam2.memory import Memory
from srrt_core.geometry import Box


def after(*sightings):
    """Each sighting is a score and a width, and its entry is its number."""
    memory = Memory.of(0, Box(0, 0, 1, 1), Box(0, 0, 100, 10))
    for number, (score, width) in enumerate(sightings, 1):
        memory = memory.after(score, Box(0, 0, width, 10), lambda number=number: number)
    return memory


def test_strong_sightings_are_archived_now_and_then_in_fixed_slots():
    memory = after(*[(0.9, 100)] * 61)
    assert (memory.first, memory.newest) == (0, 60)
    assert memory.archive == tuple(range(60, 18, -3))


def test_weaker_sightings_refresh_only_the_newest_slot():
    memory = after(*[(0.6, 100)] * 7)
    assert memory.newest == 7 and set(memory.archive) == {0}


def test_a_mask_that_suddenly_grew_must_be_seen_twice():
    assert after((0.6, 150)).newest == 0
    assert after((0.6, 150), (0.6, 150)).newest == 2


def test_a_long_target_that_has_turned_is_remembered_at_once():
    assert after().after(0.6, Box(0, 0, 70, 70), lambda: 1).newest == 1
