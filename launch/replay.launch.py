"""The tracker on a bag's images and boxes, on the bag's clock."""

from srrt_ros.launching.replay import bag_camera
from srrt_ros.launching.scenario import argument, scenario


def generate_launch_description():
    arguments = [
        argument("bag", None, "the bag's folder"),
        argument("rate", "1.0", "a multiple of the bag's own speed"),
        argument("driver", "true", "play the bag; false if it is played elsewhere, with --clock"),
    ]
    return scenario("tracker.yaml", bag_camera, arguments)
