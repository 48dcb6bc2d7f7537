import pytest
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from srrt_ros.history import ImageHistory, image_named
from srrt_ros.messages import SECOND, stamp_message


def holding(stamps, seconds=100, megabytes=100):
    """Quarter-megabyte images that arrived a second apart."""
    history = ImageHistory(seconds, megabytes)
    for arrival, stamp in enumerate(stamps):
        message = Image(header=Header(stamp=stamp_message(stamp * SECOND)))
        message.data.frombytes(bytes(2**18))
        history.add(message, arrival)
    return history.images


@pytest.mark.parametrize(
    ("limit", "numbers"),
    [({"seconds": 2}, [7, 8, 9]), ({"megabytes": 1}, [6, 7, 8, 9]), ({"megabytes": 0.1}, [9])],
)
def test_old_images_are_forgotten_but_never_the_newest(limit, numbers):
    assert [image.number for image in holding(range(10), **limit)] == numbers


@pytest.mark.parametrize(
    ("stamps", "times"),
    [([10, 12, 15], [0, 2, 5]), ([10, 12, 3, 5], [0, 2, 3, 5]), ([0, 0, 0], [0, 1, 2])],
    ids=["steady", "looping", "unstamped"],
)
def test_time_follows_stamps_while_they_rise_and_arrivals_otherwise(stamps, times):
    assert [image.time for image in holding(stamps)] == times


def test_a_dropped_images_stamp_names_its_nearest_neighbour():
    assert image_named(13 * SECOND, holding([10, 11, 14])).number == 2


def test_a_repeated_stamp_names_the_latest_image_with_it():
    assert image_named(11 * SECOND, holding([10, 11, 12, 10, 11, 12])).number == 4


def test_a_stamp_from_just_before_a_loop_is_still_found():
    assert image_named(12 * SECOND, holding([11, 12, 10])).number == 1
