from srrt_core.datasets.bags.record import Record, Topic
from srrt_ros.recorder.backlog import Backlog

IMAGE = Record(Topic("/image", "sensor_msgs/msg/Image"), 0, bytes(100_000))
EVENT = Record(Topic("/events", "srrt/msg/Event"), 0, bytes(500))


def test_a_slow_disk_costs_images_and_not_events():
    backlog = Backlog(capacity=300_000)
    assert [backlog.add(each) for each in (IMAGE, IMAGE, IMAGE, EVENT)] == [True, True, False, True]
    assert backlog.dropped == {"/image": 1}
    assert backlog.take(0) is IMAGE
    assert backlog.add(IMAGE)


def test_what_waits_at_the_end_is_still_given():
    backlog = Backlog()
    backlog.add(EVENT)
    backlog.close()
    assert not backlog.finished
    assert (backlog.take(0), backlog.take(None), backlog.finished) == (EVENT, None, True)
