import pytest

from srrt_core.cli.outputs import refuse_to_overwrite
from srrt_core.datasets.layouts.plain import truths_beside
from srrt_core.datasets.track_file import COLUMNS


@pytest.fixture
def clip(tmp_path):
    (tmp_path / "clip.mp4").touch()
    return tmp_path / "clip.mp4"


@pytest.mark.parametrize("name", ["groundtruth.txt", "clip.csv", "clip_gt.txt"])
def test_labels_are_not_replaced_even_if_they_are_not_read(clip, name):
    clip.with_name(name).write_text("1,2,3,4\n")
    with pytest.raises(ValueError, match="holds ground truth"):
        refuse_to_overwrite(clip.with_name(name), [clip])


def test_an_earlier_result_is_no_ground_truth_and_may_be_replaced(clip):
    result = clip.with_suffix(".csv")
    result.write_text(",".join(COLUMNS) + "\n0,0,1,2,3,4,1,TRACKING,3\n")
    refuse_to_overwrite(result, [clip])
    assert truths_beside(clip) == []
