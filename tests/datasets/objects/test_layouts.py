import json

import cv2
import numpy as np
import pytest

from srrt_core.datasets.objects import find_clips

BOX = (20, 10, 30, 40)
PICTURE = np.full((80, 100, 3), 90, np.uint8)


def write_image(file, pixels=PICTURE):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(cv2.imencode(".png" if file.suffix.lower() == ".png" else ".jpg", pixels)[1])


def marks_of(path):
    return {
        clip.name: [(picture.number, picture.marks) for picture in clip.read()]
        for clip in find_clips(str(path))
    }


def write_coco(file, annotations, name="cat.jpg", encoding="utf-8"):
    file.parent.mkdir(parents=True, exist_ok=True)
    images = [{"id": 7, "file_name": name}, {"id": 8, "file_name": "empty.jpg"}]
    file.write_text(json.dumps({"images": images, "annotations": annotations}), encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("folder", ["train2017", "images/train2017", "images"])
def test_coco_gives_boxes_and_polygons_but_no_crowds(tmp_path, folder, encoding):
    write_image(tmp_path / folder / "cat.jpg")
    annotations = [
        {"image_id": 7, "bbox": BOX, "segmentation": [[20, 10, 50, 10, 20, 50]]},
        {"image_id": "7", "bbox": [0, 0, 9, 9], "segmentation": {"counts": "1", "size": [80, 100]}},
        {"image_id": 7, "bbox": [0, 0, 99, 79], "iscrowd": 1},
    ]
    file = tmp_path / "annotations" / "instances_train2017.json"
    write_coco(file, annotations, encoding=encoding)
    (tmp_path / "annotations" / "captions_train2017.json").write_text("not read")
    for path in (tmp_path, file):
        [(_, marks)] = marks_of(path)["cat"]
        assert [mark.box for mark in marks.values()] == [BOX, (0, 0, 9, 9)]
        assert marks[0].mask[15, 25] and not marks[0].mask[45, 45]
        assert marks[1].mask is None


def test_a_faulty_coco_file_is_named(tmp_path):
    file = tmp_path / "labels.json"
    write_coco(file, [{"image_id": 7, "bbox": BOX}])
    with pytest.raises(ValueError, match=r"found no cat\.jpg"):
        find_clips(str(file))
    for image, box in [(7, [1, 2]), (7, [1, 2, None, 4]), (7, [1, 2, 3, np.nan]), (9, BOX)]:
        write_coco(file, [{"image_id": image, "bbox": box}])
        with pytest.raises(ValueError, match=f"incomplete or malformed: {{'image_id': {image}"):
            find_clips(str(file))
    file.write_text('{"images": [')
    with pytest.raises(ValueError, match="not valid JSON"):
        find_clips(str(file))
    file.write_text("[]")
    with pytest.raises(ValueError, match="not a COCO file"):
        find_clips(str(file))


def test_vid_follows_objects_by_track_id_in_the_training_split_only(tmp_path):
    for split in ("train", "val"):
        for frame in range(2):
            write_image(tmp_path / f"Data/VID/{split}/a/{split}1/{frame:06}.JPEG")
            file = tmp_path / f"Annotations/VID/{split}/a/{split}1/{frame:06}.xml"
            file.parent.mkdir(parents=True, exist_ok=True)
            edges = f"<xmax>50</xmax><xmin>{20 + frame}</xmin><ymax>50</ymax><ymin>10</ymin>"
            entry = f"<object><trackid>3</trackid><bndbox>{edges}</bndbox></object>"
            file.write_text(f"<annotation>{entry}</annotation>")
    [(name, pictures)] = marks_of(tmp_path).items()
    assert name == "train1"
    assert [(n, marks[3].box) for n, marks in pictures] == [(0, BOX), (1, (21, 10, 29, 40))]


@pytest.mark.parametrize(("one", "other"), [(255, 255), (1, 2)])
def test_masks_are_split_by_piece_or_by_id(tmp_path, one, other):
    mask = np.zeros(PICTURE.shape[:2], np.uint8)
    mask[10:50, 20:50], mask[10:30, 70:90] = one, other
    write_image(tmp_path / "My-Images" / "Cat.JPG")
    write_image(tmp_path / "masks" / "cat_mask.png", mask)
    [(_, marks)] = marks_of(tmp_path)["Cat"]
    assert [mark.box for mark in marks.values()] == [BOX, (70, 10, 20, 20)]


def test_a_sequence_gives_the_frames_that_show_its_target(tmp_path):
    for frame in range(3):
        write_image(tmp_path / "walk" / f"{frame}.jpg")
    (tmp_path / "walk" / "groundtruth.txt").write_text("20,10,30,40\nnan,nan,nan,nan\n20,10,30,40")
    assert [number for number, _ in marks_of(tmp_path)["walk"]] == [0, 2]
