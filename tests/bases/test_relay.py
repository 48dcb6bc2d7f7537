import cv2
import numpy as np
import pytest

from srrt_core.bases import Candidate, Query, Sighting
from srrt_core.bases.relay import Relay
from srrt_core.geometry import Box, SearchRegion

BOX = Box(140, 100, 40, 40)
TEXTURE = cv2.resize(np.random.default_rng(0).integers(0, 200, (40, 50, 3), np.uint8), (320, 240))


class Echo:
    """Finds the expected box, moved across by `step` and grown by `growth`."""

    def __init__(self, step=0, growth=1, score=0.9):
        self.searches, self.step, self.growth, self.score = 0, step, growth, score

    def start(self, frame, box, region):
        return None, Candidate(box, 1.0)

    def search(self, frame, queries):
        self.searches += len(queries)
        return [Sighting(each.region, (self._find(each.region.expected),)) for each in queries]

    def _find(self, box):
        return Candidate(box._replace(x=box.x + self.step).scaled(self.growth), self.score)

    def remember(self, memory, frame, candidate, trusted):
        return None


def run(frames, carry=3, trusted=True, thorough=False, **network):
    """For each frame, the candidate and whether the network was asked."""
    strong = Echo(**network)
    relay = Relay(strong, carry)
    memory, last = relay.start(TEXTURE, BOX, SearchRegion(BOX, 3))
    candidates, asked = [], []
    for frame in frames:
        before = strong.searches
        [sighting] = relay.search(frame, [Query(memory, SearchRegion(last.box, 3), thorough)])
        [last] = sighting.candidates
        memory = relay.remember(memory, frame, last, trusted)
        candidates.append(last)
        asked.append(strong.searches > before)
    return candidates, asked


def test_correlation_carries_a_steady_target_between_the_networks_frames():
    candidates, asked = run([np.roll(TEXTURE, 3 * n, axis=1) for n in range(1, 10)], step=3)
    assert asked == [True, False, False, False, True, False, False, False, True]
    assert [each.box.x for each in candidates] == pytest.approx(range(143, 170, 3), abs=0.5)


@pytest.mark.parametrize(
    "keywords", [{"carry": 0}, {"trusted": False}, {"thorough": True}, {"growth": 1.15}]
)
def test_the_network_takes_every_frame_unless_correlation_may(keywords):
    assert run([TEXTURE] * 3, **keywords)[1] == [True] * 3


@pytest.mark.parametrize("cover", [TEXTURE[:40, :40], 90], ids=["textured", "plain"])
def test_a_target_that_has_gone_is_not_carried(cover):
    hidden = TEXTURE.copy()
    hidden[100:140, 140:180] = cover
    assert run([TEXTURE, hidden])[1] == [True, True]


def grainy(frame):
    """The target then correlates with its picture by about 0.77."""
    grain = cv2.resize(np.random.default_rng(1).normal(0, 40, (40, 50)), (320, 240))
    return (frame + grain[..., None]).clip(0, 255).astype(np.uint8)


def test_a_rough_match_is_carried_only_briefly():
    assert run([TEXTURE, *[grainy(TEXTURE)] * 3], carry=99)[1] == [True, False, False, True]


@pytest.mark.parametrize("network", [{"score": 0.7}, {"growth": 1.08}])
def test_a_match_with_an_unsure_sighting_must_be_close(network):
    assert run([TEXTURE, TEXTURE], **network)[1] == [True, False]
    assert run([TEXTURE, grainy(TEXTURE)], **network)[1] == [True, True]


def test_a_match_beside_the_forecast_must_be_close():
    moved = np.roll(TEXTURE, 7, axis=1)
    assert run([TEXTURE, moved])[1] == [True, False]
    assert run([TEXTURE, grainy(moved)])[1] == [True, True]


def test_a_target_that_grows_goes_back_to_the_network_whatever_the_carry():
    zooms = [cv2.getRotationMatrix2D(BOX.centre, 0, 1.04**step) for step in range(12)]
    _, asked = run([cv2.warpAffine(TEXTURE, zoom, (320, 240)) for zoom in zooms], carry=99)
    assert not asked[1] and 2 <= sum(asked) <= 4
