import cv2
import pytest

from srrt_core.datasets.layouts import find_sequences
from srrt_core.errors import SetupError
from srrt_core.evaluation.comparison import Comparison
from srrt_core.evaluation.contender import Loaded
from srrt_core.evaluation.peers import OPENCV_PEERS
from srrt_core.evaluation.peers.opencv import OpenCvPeer
from srrt_core.evaluation.trace import Sampling, follow
from srrt_core.settings import TrackerSettings


@pytest.mark.parametrize("name", OPENCV_PEERS)
def test_a_peer_follows_real_footage_the_same_whatever_it_followed_before(name, shared_data):
    [[dog], _], [[man], _] = (
        find_sequences(shared_data / "dev" / n) for n in ("otb-Dog", "otb-Man")
    )
    peer = Loaded(OpenCvPeer(TrackerSettings(name, shared_data / "peers")))
    first, _, again = (follow(peer, clip, Sampling(max_frames=6)) for clip in (man, dog, man))
    assert Comparison(man, first).overlap.min() > 0.5
    assert again.boxes.tolist() == first.boxes.tolist()


def test_a_build_without_the_tracker_is_told_which_build_has_it(monkeypatch):
    monkeypatch.delattr(cv2, "TrackerCSRT_create")
    with pytest.raises(SetupError, match="contrib"):
        OpenCvPeer(TrackerSettings("opencv-csrt"))
