from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import settings

from srrt_core import Box, Tracker
from srrt_core.bases import Candidate, Sighting
from srrt_core.catalogue import MODELS
from srrt_core.datasets.flyover import Flyover
from srrt_core.models import Model
from srrt_core.regulators.confidence import ConfidenceRule

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share a worker for their fixtures, and ROS's so that no two domains meet."""
    for item in items:
        is_ros = item.path.is_relative_to(Path(__file__).parent / "ros")
        item.add_marker(pytest.mark.xdist_group("ros" if is_ros else item.path.stem))


@pytest.fixture(scope="session")
def shared_data():
    """Real footage and the peers' networks, which the repository cannot carry."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the annotated videos in ../shared/data")
    return folder


class SquareFinder:
    """A base tracker that sees bright squares. Their brightness is their score."""

    def __init__(self):
        self.queries = []
        self.taught = []

    def start(self, frame, box, region):
        return None, Candidate(box, 1.0)

    def search(self, frame, queries):
        self.queries += queries
        return [Sighting(query.region, self._squares(frame, query.region)) for query in queries]

    def remember(self, memory, frame, candidate, trusted):
        self.taught.append(trusted)

    def _squares(self, frame, region):
        x, y, width, height = map(round, region.box.intersection(Box.of_frame(frame)))
        window = np.atleast_3d(frame)[y : y + height, x : x + width, 0]
        if not window.any():
            return ()
        _, labels, stats, _ = cv2.connectedComponentsWithStats((window > 0).view(np.uint8))
        boxes = [Box(x + left, y + top, w, h) for left, top, w, h, _ in stats[1:].astype(float)]
        return tuple(
            Candidate(
                box,
                window[labels == label].max() / 255,
                cut_off=region.expected.radius_to_hold(box) > region.radius - 0.1,
            )
            for label, box in enumerate(boxes, 1)
        )


@pytest.fixture
def square_finder():
    return SquareFinder()


@pytest.fixture
def square_model(square_finder):
    """A model that needs no network, for `Tracker(model=square_model)`."""
    return Model(square_finder, ConfidenceRule((3.0, 6.0)))


@pytest.fixture(scope="session")
def sam2():
    """The default tracker, loaded once. Each test takes its own `spawn()`."""
    return Tracker()


@pytest.fixture(scope="session")
def sam2_weights():
    return MODELS["sam2"].weights.locate(None)


@pytest.fixture(scope="session")
def other_weights(sam2_weights, tmp_path_factory):
    """As good as the published ones, with another hash."""
    file = tmp_path_factory.mktemp("weights") / "model.safetensors"
    file.write_bytes(sam2_weights.read_bytes()[:-4] + b"\0\0\0\0")
    return file


@pytest.fixture(scope="session")
def small_flyover():
    return Flyover(size=(640, 360))
