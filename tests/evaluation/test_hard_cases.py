import logging
import math
import pickle
from dataclasses import replace

import cv2
import numpy as np
import pytest

from srrt_core.datasets.layouts import find_sequences
from srrt_core.evaluation.hard_cases import HARD_CASES, make_hard_cases
from srrt_core.evaluation.store import input_key
from srrt_core.evaluation.trace import Sampling
from srrt_core.geometry import Box

RED, WHITE = (20, 20, 220), (230, 230, 230)
ABSENCES = ("cut", "jump", "cover")


def write_footage(folder, size=(160, 120), colour=RED, ground=90, frames=70, absent=()):
    """A 12 x 16 target with a black left edge, drifting over an even grey."""
    folder.mkdir(parents=True)
    boxes = np.array([(40 + index // 2, 40 + index // 4, 12, 16) for index in range(frames)], float)
    for index, (x, y, width, height) in enumerate(boxes.astype(int)):
        image = np.full((size[1], size[0], 3), ground, np.uint8)
        if index not in absent:
            image[y : y + height, x : x + width] = colour
            image[y : y + height, x : x + 3] = 0
        cv2.imwrite(str(folder / f"{index:03}.png"), image)
    boxes[list(absent)] = np.nan
    np.savetxt(folder / "groundtruth.txt", boxes, "%g", ",")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("footage")
    write_footage(root / "car1", absent=[2])
    write_footage(root / "car2", frames=20)
    write_footage(root / "grey", size=(128, 96), colour=WHITE, ground=60)
    return root


@pytest.fixture(scope="module")
def footage(folder):
    return {sequence.name: sequence for sequence in find_sequences(folder)[0]}


@pytest.fixture(scope="module")
def cases(footage):
    return {case.name: case for case in make_hard_cases(footage.values())[0]}


def pixels(sequence):
    return np.array([frame.image for frame in sequence.frames])


def bounds(mask):
    return Box(*cv2.boundingRect(mask.astype(np.uint8))) if mask.any() else None


@pytest.mark.parametrize(("case", "back"), [("cut", 30), ("jump", 20), ("cover", 30), ("jerk", 15)])
def test_the_truth_is_wherever_the_target_shows(cases, case, back):
    sequence = cases[f"car1+{case}"]
    shown = [bounds((image == RED).all(axis=2)) for image in pixels(sequence)]
    assert shown == [box and Box(box.x + 3, box.y, 9, 16) for box in sequence.boxes]
    assert [index for index, box in enumerate(shown) if not box] == list(range(15, back))


@pytest.mark.parametrize("case", HARD_CASES)
def test_a_case_opens_untouched_after_a_real_absence(cases, footage, case):
    sequence = cases[f"car1+{case}"]
    assert (pixels(sequence)[:15] == pixels(footage["car1"])[5:20]).all()
    assert sequence.start == footage["car1"].boxes[5]
    assert [frame.time for frame in sequence.frames.read([3, 64, 65])] == pytest.approx(
        [3 / 30, 64 / 30]
    )


@pytest.mark.parametrize("case", HARD_CASES)
def test_frames_are_the_same_however_they_are_chosen_and_read(cases, footage, case):
    [alone], _ = make_hard_cases([footage["car1"]], [case], footage.values())
    sampled = [frame.image for frame in pickle.loads(pickle.dumps(alone)).frames.every(4)]
    assert (pixels(cases[f"car1+{case}"])[::4] == sampled).all()


def test_a_cut_shows_unrelated_footage_and_keeps_grey_footage_grey(cases):
    assert np.median(pixels(cases["car1+cut"])[15:30]) == 60
    assert not np.ptp(pixels(cases["grey+cut"]), axis=3).any()


def test_a_jump_lands_far_away(cases):
    boxes = cases["car1+jump"].boxes
    assert math.dist(boxes[14].centre, boxes[20].centre) >= 50


def test_a_jerk_leaves_the_narrow_search(cases):
    boxes = cases["car1+jerk"].boxes
    assert boxes[14].radius_to_hold(boxes[15]) > 3.5


def test_a_blinded_camera_shows_nothing_and_then_has_another_exposure(cases):
    sequence = cases["car1+blind"]
    images = pixels(sequence)
    assert [index for index, box in enumerate(sequence.boxes) if not box] == [15, 16, 17]
    assert np.ptp(images[15:18]) == 0
    assert np.median(images[18:]) in (0.6 * 90, 126)


@pytest.mark.parametrize("name", ["car1", "grey"])
def test_the_look_alike_is_mirrored_and_altered_and_outstays_the_cover(cases, name):
    sequence = cases[f"{name}+cover"]
    images, (across, down) = pixels(sequence).astype(int), sequence.frames.look_alike_offset
    x, y, width, _ = map(int, sequence.boxes[44])
    target, twin = images[44, y + 8, x : x + width], images[44, y + 8 + down, x + across :][:width]
    assert twin[-2].sum() < twin[3].sum() / 2
    assert np.abs(twin[3] - target[-4]).max() > 40
    assert np.ptp(images[45, y + 8 + down, x + across :][:width]) == 0
    assert name != "grey" or np.ptp(images, axis=3).max() <= 1


def test_what_does_not_suit_a_case_is_left_out_with_the_reason(footage, caplog):
    large = replace(footage["car1"], name="large", boxes=(Box(10, 10, 140, 100),) * 70)
    with caplog.at_level(logging.INFO):
        made, broken = make_hard_cases([large, footage["car2"]], [*ABSENCES, "jerk"])
        alone, _ = make_hard_cases([footage["grey"]], ABSENCES)
    assert ([case.name for case in made + alone], broken) == (["large+cut", "grey+cover"], [])
    assert "large out of jump: its target is too large" in caplog.text
    assert "car2 out of cut: it has no 65 frames" in caplog.text
    assert "grey out of cut: there is no other footage" in caplog.text


def test_unreadable_footage_is_named_and_never_cut_to(footage, tmp_path):
    write_footage(tmp_path / "bad")
    [bad], _ = find_sequences(tmp_path)
    (tmp_path / "bad" / "000.png").write_bytes(b"")
    made, [broken] = make_hard_cases([bad, footage["grey"]], ABSENCES)
    assert ([case.name for case in made], broken.name) == (["grey+cover"], "bad")


def test_an_unknown_case_is_refused(footage):
    with pytest.raises(ValueError, match="there are cut, jump, cover"):
        make_hard_cases(footage.values(), ["blur"])


def test_a_stored_result_is_tied_to_how_its_case_was_made(cases):
    case = cases["car1+cover"]
    assert input_key(case, Sampling()) != input_key(replace(case, recipe="other"), Sampling())


def test_eval_scores_each_case_and_reuses_its_results(srrt, folder, tmp_path, capsys):
    report = tmp_path / "report.html"
    options = ["--model", "opencv-kcf", "--hard", *HARD_CASES, "--sequences", "car1", "--every", 5]
    status, figures = srrt("eval", folder, *options, "--report", report)
    by_case = figures["opencv-kcf"]["by_case"]
    assert (status, tuple(by_case)) == (0, HARD_CASES)
    counts = [(each["frames"], each["departures"], each["returns"]) for each in by_case.values()]
    assert counts == [(13, int(case != "jerk"), int(case != "jerk")) for case in HARD_CASES]
    assert "| opencv-kcf on jump " in capsys.readouterr().out
    assert "opencv-kcf on cover" in report.read_text(encoding="utf-8")
    assert srrt("eval", folder, *options) == (0, figures)
