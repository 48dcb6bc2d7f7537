import argparse
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from srrt_core.cli.bench import default_models
from srrt_core.evaluation.bench.measurement import peak_gpu_mb
from srrt_core.evaluation.bench.resized import at_sizes
from srrt_core.evaluation.bench.scenes import write_scenes
from srrt_core.evaluation.bench.summary import Timing

BOX = (0, 0, 10, 10)


def test_a_scene_shows_the_target_in_its_boxes_and_then_no_target(tmp_path):
    small, large = write_scenes(tmp_path, ["360p"], ["small", "large"], frames=70)
    assert large.start.width == pytest.approx(5 * small.start.width)
    for scene in small, large:
        assert [box is None for box in scene.boxes] == [False] * 70 + [True] * 21
        for frame in scene.frames.read([0, 55, 69, 70]):
            assert frame.image.shape == (360, 640, 3)
            rows, columns = np.nonzero((frame.image[..., 2] > 190) & (frame.image[..., 1] < 60))
            if box := scene.boxes[frame.index]:
                assert (columns.mean(), rows.mean()) == pytest.approx(
                    box.centre, abs=box.height / 2
                )
            else:
                assert len(rows) == 0


def test_init_ordinary_and_lost_frames_are_timed_apart(compare):
    run = compare([BOX, BOX, BOX, None, None], [BOX, BOX, BOX, BOX, None])
    seconds = np.array([100, 2, 4, 30, 50]) / 1000
    timing = Timing.of([replace(run, trace=replace(run.trace, seconds=seconds))])
    assert (timing.init_ms, timing.mean_ms, timing.lost_ms) == pytest.approx((100, 3, 50))


def test_a_model_and_a_peer_are_timed_side_by_side_on_generated_scenes(srrt, capsys):
    scene = ["--sizes", "360p", "--targets", "small", "--frames", 4]
    status, figures = srrt("bench", "--model", "opencv-kcf", "--model", "sam2", *scene)
    assert (status, list(figures)) == (0, ["opencv-kcf", "sam2"])
    assert figures["sam2"]["peak_mb"] > figures["opencv-kcf"]["peak_mb"]
    assert figures["sam2"]["scenes"]["360p, small target"]["auc"] > 50
    assert "Mean / opencv-kcf" in capsys.readouterr().out


def test_what_cannot_be_timed_costs_nothing_else(srrt, write_clip, tmp_path, caplog):
    clips = tmp_path / "clips"
    write_clip(clips / "good")
    write_clip(clips / "bad")
    (clips / "bad" / "00000004.jpg").write_bytes(b"")
    status, figures = srrt("bench", clips, "--model", "opencv-nano", "--model", "opencv-kcf")
    assert (status, list(figures)) == (1, ["opencv-kcf"])
    assert list(figures["opencv-kcf"]["failures"]) == ["bad"]
    assert figures["opencv-kcf"]["scenes"][str(clips)]["auc"] > 50
    assert "opencv-nano could not be timed" in caplog.text


def test_real_footage_is_timed_at_other_sizes_with_its_boxes(srrt, write_clip, tmp_path, caplog):
    clips = tmp_path / "clips"
    write_clip(clips / "good")
    write_clip(clips / "bad")
    min((clips / "bad").glob("*.jpg")).write_bytes(b"")
    status, figures = srrt("bench", clips, "--model", "lite", "--sizes", "360p", "720P")
    scenes = figures["lite"]["scenes"]
    assert (status, list(scenes)) == (1, [f"{clips} at 360p", f"{clips} at 720p"])
    assert all(scene["auc"] > 50 for scene in scenes.values())
    assert "bad" in caplog.text


def test_resized_footage_keeps_its_shape_and_its_absences(tmp_path):
    [scene] = write_scenes(tmp_path, ["360p"], ["small"], frames=4)
    [large] = at_sizes([scene], ["1080p"])[0]["1080p"]
    assert {frame.image.shape for frame in large.frames} == {(1080, 1920, 3)}
    assert large.start == pytest.approx([3 * value for value in scene.start])
    assert [box is None for box in large.boxes] == [False] * 4 + [True]


def test_with_a_gpu_each_model_is_timed_on_both_devices_unless_one_is_named(monkeypatch):
    monkeypatch.setattr("srrt_core.runtime.devices.choose_device", lambda _: "cuda")
    assert {"sam2:device=cpu", "sam2:device=cuda"} <= set(default_models(argparse.Namespace()))
    assert "sam2" in default_models(argparse.Namespace(device="cuda"))


@pytest.mark.parametrize(("used", "megabytes"), [(True, 300), (False, None)])
def test_gpu_memory_is_reported_only_where_cuda_was_used(monkeypatch, used, megabytes):
    cuda = SimpleNamespace(
        is_initialized=lambda: used,
        device_count=lambda: 2,
        max_memory_reserved=[0, 3e8].__getitem__,
    )
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=cuda))
    assert peak_gpu_mb() == megabytes
