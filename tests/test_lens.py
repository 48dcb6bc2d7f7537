import math

import cv2
import numpy as np
import pytest

from srrt_core import Box
from srrt_core.lens import Lens, Vector, facing

K = np.array([[500.0, 0, 630.2], [0, 510.0, 355.7], [0, 0, 1]])


def lens(model="plumb_bob", distortion=()):
    return Lens((K[0, 0], K[1, 1]), (K[0, 2], K[1, 2]), (1280, 720), model, distortion)


@pytest.mark.parametrize(
    ("model", "distortion"),
    [
        ("plumb_bob", (-0.32, 0.12, 0.001, -0.002, -0.015)),
        ("rational_polynomial", (0.6, 0.05, 0.001, 0.002, 0.001, 0.9, 0.1, 0.01)),
        ("equidistant", (-0.02, 0.04, -0.03, 0.005)),
    ],
)
def test_the_bearing_undoes_opencvs_projection(model, distortion):
    rays = np.array([(x, y, 1) for x in np.linspace(-1.3, 1.3, 7) for y in (-0.7, 0, 0.7)])
    project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
    pixels = project(rays[:, None], np.zeros(3), np.zeros(3), K, np.array(distortion))[0]
    found = [lens(model, distortion).bearing(*pixel) for pixel in pixels.reshape(-1, 2) + 0.5]
    assert np.allclose(found, rays / np.linalg.norm(rays, axis=1, keepdims=True), atol=1e-6)


def test_a_fisheye_sees_behind_its_own_plane():
    wide = Lens((300.0, 300.0), (639.5, 359.5), (1280, 720), "equidistant")
    assert wide.bearing(640 + 300 * 2.0, 360) == pytest.approx((math.sin(2), 0, math.cos(2)))


@pytest.mark.parametrize("x", [1000, 1280, 1e6])
def test_there_is_no_bearing_where_the_distortion_has_folded_over(x):
    assert lens(distortion=(-0.5,)).bearing(x, 356) is None


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"focal": (0.0, 0.0)}, "not calibrated"),
        ({"centre": (math.nan, 1.0)}, "not finite"),
        ({"size": (0, 0)}, "no image size"),
        ({"model": "mirror", "distortion": (0.1,)}, "cannot undo 'mirror'"),
        ({"distortion": (0.1,) * 8}, "8 coefficients"),
    ],
)
def test_a_useless_calibration_is_refused(fields, cause):
    with pytest.raises(ValueError, match=cause):
        Lens(**{"focal": (1.0, 1.0), "centre": (1.0, 1.0), "size": (2, 2), **fields})


def test_distance_comes_from_the_sides_that_are_whole():
    box = Box.centred(630.7, 356.2, 50, 102)
    assert lens().distance(box, 1.0, None) == pytest.approx(10)
    assert lens().distance(box, 1.0, 2.0) == pytest.approx(10)
    feet_cut_off = box._replace(height=720 - box.y)
    assert lens().distance(feet_cut_off, None, 2.0) is None
    assert lens().distance(feet_cut_off, 1.0, 2.0) == lens().distance(feet_cut_off, 1.0, None)


@pytest.mark.parametrize("ray", [(0, 0, 1), (1, 0, 1), (-2, 1, 3), (1, -1, -1)])
def test_the_attitude_looks_along_the_bearing_and_stays_upright(ray):
    bearing = Vector(*np.array(ray) / np.linalg.norm(ray))
    *axis, w = facing(bearing)
    turn = cv2.Rodrigues(np.array(axis) / np.linalg.norm(axis) * 2 * math.acos(w))[0]
    assert turn[:, 0] == pytest.approx(bearing)
    assert turn[1, 1] == pytest.approx(0, abs=1e-9)  # its left is level
    assert turn[1, 2] < 0  # and its top is up
