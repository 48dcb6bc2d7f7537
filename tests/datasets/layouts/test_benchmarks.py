import zipfile

import pytest

from srrt_core.datasets.layouts import find_sequences
from tests.datasets.samples import box, encoded, numbers, rows, write, write_images


def found(path):
    sequences, broken = find_sequences(path)
    assert broken == []
    return {sequence.name: sequence for sequence in sequences}


def ends(sequence):
    return sequence.frames.files[0].name, sequence.frames.files[-1].name


def test_otb_has_its_frame_ranges_second_targets_and_attributes(tmp_path):
    write_images(tmp_path / "David/img", range(298, 771), "{:04d}.jpg")
    write(tmp_path / "David/groundtruth_rect.txt", rows(471))
    for name, first in (("Jogging", rows(3, "\t")), ("Human4", "")):
        write_images(tmp_path / name / "img", range(1, 4), "{:04d}.jpg")
        write(tmp_path / name / "groundtruth_rect.1.txt", first)
        write(tmp_path / name / "groundtruth_rect.2.txt", rows(3))
    otb = found(tmp_path)
    assert list(otb) == ["David", "Human4", "Jogging.1", "Jogging.2"]
    assert ends(otb["David"]) == ("0300.jpg", "0770.jpg")
    assert otb["Jogging.2"].attributes == {"occlusion", "deformation", "out-of-plane rotation"}


def test_dtb70_is_told_from_otb_even_where_they_share_a_name(tmp_path):
    for root, pattern in (("a", "{:04d}.jpg"), ("b", "{:05d}.jpg")):
        write_images(tmp_path / root / "Car2/img", range(1, 4), pattern)
        write(tmp_path / root / "Car2/groundtruth_rect.txt", rows(3))
    both = found(tmp_path)
    assert [sequence.dataset for sequence in both.values()] == ["OTB", "DTB70"]
    assert both["b-Car2"].attributes == {"fast camera motion", "similar object", "motion blur"}


@pytest.mark.parametrize(
    ("version", "dataset", "rate", "first", "last"),
    [("UAV123", "UAV123", 30, 775, 1477), ("UAV123_10fps", "UAV123@10fps", 10, 259, 493)],
)
def test_uav123_cuts_a_flight_into_its_parts(tmp_path, version, dataset, rate, first, last):
    flight = tmp_path / "data_seq" / version / "bird1"
    write_images(flight, range(first - 2, last + 3), "{:06d}.jpg")
    write(tmp_path / "anno" / version / "bird1_2.txt", rows(last - first) + "NaN,NaN,NaN,NaN\n")
    write(tmp_path / "anno" / version / "att/bird1_2.txt", "1,0,0,1,0,0,0,0,0,0,0,1")
    [bird] = found(tmp_path).values()
    assert (bird.dataset, bird.frames.rate, bird.boxes[-1]) == (dataset, rate, None)
    assert ends(bird) == (f"{first:06d}.jpg", f"{last:06d}.jpg")
    assert bird.attributes == {"scale variation", "fast motion", "similar object"}

    (flight / f"{first + 5:06d}.jpg").unlink()
    assert (
        f"frame {first + 5} of {first} to {last} is missing"
        in find_sequences(tmp_path)[1][0].reason
    )


def test_uav20l_joins_the_parts_and_is_used_only_when_asked_for(tmp_path):
    write_images(tmp_path / "data_seq/UAV123/car16", range(1, 1994), "{:06d}.jpg")
    write(tmp_path / "anno/UAV123/car16_1.txt", rows(415))
    write(tmp_path / "anno/UAV20L/car16.txt", rows(1993))
    assert list(found(tmp_path)) == ["car16_1"]
    assert ends(found(f"{tmp_path}:UAV20L")["car16"]) == ("000001.jpg", "001993.jpg")
    with pytest.raises(ValueError, match="its subsets: UAV123, UAV20L"):
        find_sequences(f"{tmp_path}:test")


def test_nfs_reads_corners_at_either_rate_and_says_when_it_drops_a_box(tmp_path, caplog):
    vatic = [f'0 {10 + n} 8 {22 + n} 17 {n} {int(n == 8)} 0 1 "car"\n' for n in range(41)]
    for rate, count in ((30, 5), (240, 41)):
        write_images(tmp_path / f"car/{rate}/car", range(1, count + 1), "{:05d}.jpg")
        write(tmp_path / f"car/{rate}/car.txt", "".join(vatic))
    slow, fast = found(tmp_path)["car"], found(f"{tmp_path}:240")["car"]
    assert (slow.frames.rate, slow.boxes[:3]) == (30, (box(0), None, box(16)))
    assert "6 boxes for 5 frames" in caplog.text
    assert (fast.frames.rate, len(fast.boxes), fast.hidden_boxes) == (240, 41, {8: box(8)})


def test_lasot_blanks_flagged_frames_and_keeps_to_the_test_set(tmp_path):
    for name in ("cat-1", "cat-2"):
        folder = tmp_path / "cat" / name
        write_images(folder / "img", range(1, 5), "{:08d}.jpg")
        write(folder / "groundtruth.txt", rows(3) + "1,1,-1,-1\n")
        (
            write(folder / "full_occlusion.txt", "0,1,0,0"),
            write(folder / "out_of_view.txt", "0,0,0,1"),
        )
    assert list(found(tmp_path)) == ["cat-1", "cat-2"]  # The extension has no list.
    write(tmp_path / "testing_set.txt", "cat-1\n")
    write(tmp_path / "att/cat-1.txt", "0,1,0,0,0,1,0,0,0,0,0,0,0,0\n")
    [cat] = found(tmp_path).values()
    assert (cat.dataset, cat.boxes) == ("LaSOT", (box(0), None, box(2), None))
    assert (cat.hidden_boxes, cat.attributes) == ({1: box(1)}, {"partial occlusion", "rotation"})
    assert list(found(f"{tmp_path}:train")) == ["cat-2"]

    write(tmp_path / "cat/cat-1/out_of_view.txt", "0,0,0")
    assert "out_of_view.txt: 3 flags for 4 frames" in find_sequences(tmp_path)[1][0].reason


def test_got10k_hides_covered_frames_and_withholds_the_test_split(tmp_path):
    val, test = tmp_path / "val/GOT-10k_Val_000001", tmp_path / "test/GOT-10k_Test_000001"
    for folder, count in ((val, 3), (test, 1)):
        write_images(folder, range(1, 4), "{:08d}.jpg")
        write(folder / "groundtruth.txt", rows(count))
    write(val / "cover.label", "8\n0\n3\n")
    [scored] = found(tmp_path).values()
    assert (scored.frames.rate, scored.boxes) == (10, (box(0), None, box(2)))
    [secret] = found(tmp_path / "test").values()
    assert (secret.withheld, secret.start, secret.boxes) == (True, box(0), ())


def test_trackingnet_is_read_unpacked_or_from_its_zips(tmp_path):
    write_images(tmp_path / "TRAIN_0/frames/ab-_0", range(11))
    write(tmp_path / "TRAIN_0/anno/ab-_0.txt", rows(11))
    write(tmp_path / "TEST/anno/xy_0.txt", rows(1))
    with zipfile.ZipFile(write(tmp_path / "TEST/zips/xy_0.zip", b""), "w") as archive:
        for number in sorted(range(11), key=str):
            archive.writestr(f"{number}.jpg", encoded(number))
    [test], [train] = found(tmp_path).values(), found(f"{tmp_path}:train").values()
    assert (test.dataset, test.withheld, train.withheld) == ("TrackingNet", True, False)
    assert numbers(test.frames) == numbers(train.frames) == list(range(11))


def test_vot_is_read_in_its_old_and_its_long_term_form(tmp_path):
    write_images(tmp_path / "bag", range(1, 3), "{:08d}.jpg")
    write(tmp_path / "bag/groundtruth.txt", "5,0,10,5,5,10,0,5\n" * 2)
    write(tmp_path / "bag/illum_change.label", "0\n1\n")
    write(tmp_path / "bag/occlusion.label", "0\n")
    write_images(tmp_path / "car/color", range(1, 3), "{:08d}.jpg")
    write(tmp_path / "car/sequence", "channels.color=color/%08d.jpg\nformat=default\nfps=20\n")
    write(tmp_path / "car/groundtruth.txt", rows(1) + "nan,nan,nan,nan\n")
    write(tmp_path / "car/out-of-view.tag", "0\n1\n")
    bag, car = found(tmp_path).values()
    assert (bag.dataset, bag.start, bag.attributes) == (
        "VOT",
        (0, 0, 10, 10),
        {"illumination change"},
    )
    assert (car.frames.rate, car.boxes, car.attributes) == (20, (box(0), None), {"out of view"})
