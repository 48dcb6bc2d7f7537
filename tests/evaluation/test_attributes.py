import pytest

from srrt_core.evaluation.attributes import derive_attributes, group_by_attribute

START = (100, 100, 60, 60)


@pytest.mark.parametrize(
    ("then", "attributes"),
    [
        ((110, 100, 60, 60), set()),
        (None, {"absence"}),
        ((140, 100, 60, 60), {"fast motion"}),
        ((100, 100, 40, 40), {"scale variation"}),
        ((100, 100, 30, 30), {"scale variation", "low resolution"}),
        ((90, 110, 90, 40), {"aspect ratio change"}),
    ],
)
def test_attributes_are_derived_from_the_boxes(compare, then, attributes):
    assert derive_attributes(compare([START, then], []).sequence) == attributes


def test_a_dataset_with_attributes_of_its_own_gets_none_derived(compare):
    truth = [START, None]
    runs = [
        compare(truth, [], name="tagged", dataset="A", attributes=frozenset({"blur"})),
        compare(truth, [], name="easy", dataset="A"),
        compare(truth, [], name="other", dataset="B"),
    ]
    groups = group_by_attribute([run.sequence for run in runs])
    assert groups == {"absence": {"other"}, "blur": {"tagged"}}
