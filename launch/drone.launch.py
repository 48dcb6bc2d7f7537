"""The tracker on a drone's RTSP stream or GStreamer pipeline, through gscam."""

import os

from srrt_ros.launching.driver import (
    calibration_argument,
    calibration_url,
    driver_arguments,
    driver_node,
)
from srrt_ros.launching.scenario import Camera, argument, is_on, scenario, value

# The frames keep their size, since a small target has few pixels to spare. rtspsrc would buffer
# for 2 s unless told otherwise.
RTSP_PIPELINE = 'rtspsrc location="{url}" latency=100 ! decodebin ! videoconvert'


def generate_launch_description():
    arguments = [
        argument("url", "", "the camera's RTSP address"),
        argument("pipeline", "", "instead of `url`, a GStreamer pipeline without its sink"),
        calibration_argument(),
        *driver_arguments("gscam"),
    ]
    return scenario("drone.yaml", camera, arguments)


def camera(context):
    return Camera("camera/image_raw", actions=[gscam(context)] if is_on(context, "driver") else [])


def gscam(context):
    url, pipeline = value(context, "url"), value(context, "pipeline")
    parameters = {
        "gscam_config": RTSP_PIPELINE.format(url=url) if url else pipeline,
        "camera_info_url": calibration_url(context),
    }
    node = driver_node(context, "gscam", "gscam_node", parameters)
    # gscam also reads that variable, and refuses to choose.
    if sum((bool(url), bool(pipeline), "GSCAM_CONFIG" in os.environ)) != 1:
        raise ValueError("give exactly one of url:=rtsp://..., pipeline:=... and $GSCAM_CONFIG")
    return node
