import numpy as np
import pytest

from srrt_core.bases.peaks import peaks


def test_cells_on_one_object_vote_on_its_box_and_other_objects_follow():
    corners = [[0.2, 0.2, 0.4, 0.4], [0.22, 0.2, 0.42, 0.4], [0.7, 0.7, 1, 0.9], [0.5, 0, 0.6, 0.1]]
    first, second = peaks(np.array([0.9, 0.3, 0.5, 0.01]), np.array(corners))
    assert (first.cell, first.score, first.cut_off) == (0, 0.9, False)
    assert first.box == pytest.approx((0.205, 0.2, 0.2, 0.2))
    assert (second.cell, second.cut_off) == (2, True)


def test_a_box_turned_inside_out_is_no_candidate():
    assert not list(peaks(np.array([0.9]), np.array([[0.4, 0.4, 0.2, 0.2]])))
