"""The tracker alone, on a camera that is started elsewhere."""

from srrt_ros.launching.scenario import Camera, scenario


def generate_launch_description():
    return scenario("tracker.yaml", lambda context: Camera("image"))
