import shutil

import pytest

from srrt_core.evaluation.contender import Contender
from srrt_core.settings import TrackerSettings


def parse(text, peers=None, **defaults):
    return Contender.parse(text, TrackerSettings(**defaults), peers)


def test_a_models_own_settings_override_those_of_the_command():
    contender = parse("sam2:radius=4,redetect=false", radius=2.0, threads=3)
    assert contender.settings == TrackerSettings(radius=4.0, redetect=False, threads=3)


def test_a_peer_takes_only_the_settings_that_it_has(tmp_path):
    contender = parse("opencv-vit", tmp_path, weights="ours", radius=4.0, threads=2)
    assert contender.settings == TrackerSettings("opencv-vit", tmp_path, threads=2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kcf", "no model or peer 'kcf'; there are sam2, .*opencv-kcf"),
        ("sam2:colour=red", "no setting 'colour'"),
        ("opencv-kcf:radius=4", "opencv-kcf has weights, threads"),
        ("sam2:radius=wide", "radius takes a number"),
        ("sam2:redetect", "redetect takes true or false"),
        ("sam2:radius=100", "radius must be from"),
        ("sam2:oracle=2/100", "radii must be from"),
        ("sam2:rule=narrow", "radii such as"),
        ("sam2:targets=0", "targets must be from 1 to 64"),
        ("sam2:radius=3,oracle=2/4", "give only one"),
    ],
)
def test_a_bad_name_or_setting_is_refused_with_the_cause(text, message):
    with pytest.raises(ValueError, match=message):
        parse(text)


def test_every_variant_has_a_fingerprint_of_its_own():
    variants = ["", ":radius=4", ":redetect=false", ":oracle=2/4", ":rule=2/4", ":threads=2"]
    variants.append(":targets=2")
    assert len({parse(f"sam2{variant}").fingerprint() for variant in variants}) == len(variants)


def test_further_targets_are_tracked_and_leave_the_first_ones_answer_alone(small_flyover):
    alone, company = (parse(f"lite:device=cpu,targets={n}").load().follower for n in (1, 3))
    for each in (alone, company):
        each.init(small_flyover.frame(0), small_flyover.boxes[0])
    assert company.update(small_flyover.frame(1)) == alone.update(small_flyover.frame(1))
    assert len({each.marking.target.motion.box for each in company._trackers}) == 3


def test_a_peers_fingerprint_follows_its_network_and_not_its_folder(shared_data, tmp_path):
    copy = shutil.copytree(shared_data / "peers", tmp_path / "peers", copy_function=shutil.copyfile)
    original = parse("opencv-nano", shared_data / "peers").fingerprint()
    assert parse("opencv-nano", copy).fingerprint() == original
    (copy / "nanotrack_head_sim.onnx").write_bytes(b"retrained")
    assert parse("opencv-nano", copy).fingerprint() != original
