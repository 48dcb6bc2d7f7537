import numpy as np
import pytest

from srrt_core.bases.lite.references import reference, sampling
from srrt_core.geometry import Box


def test_a_reference_reads_the_cells_under_its_box():
    centres = (np.arange(8) + 0.5) / 8
    places = np.stack(np.meshgrid(centres, centres), axis=-1).reshape(-1, 2)
    grid = (sampling(np.array([0.3, 0.4, 0.4, 0.2]), 8) @ places).reshape(6, 6, 2)
    assert grid[2, 1:5, 0] == pytest.approx([0.35, 0.45, 0.55, 0.65])
    assert grid[1:5, 2, 1] == pytest.approx([0.425, 0.475, 0.525, 0.575])


@pytest.mark.parametrize("side", [8, 12])
def test_tracking_makes_the_references_that_training_does(side):
    random = np.random.default_rng(side)
    features, box = random.random((side * side, 5), np.float32), random.uniform(-0.1, 0.8, 4)
    assert reference(features, Box(*box)) == pytest.approx(sampling(box, side) @ features)
