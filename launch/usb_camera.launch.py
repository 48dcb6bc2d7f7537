"""The tracker on a USB camera, through usb_cam."""

from srrt_ros.launching.driver import (
    calibration_argument,
    calibration_url,
    driver_arguments,
    driver_node,
)
from srrt_ros.launching.scenario import Camera, argument, is_on, scenario, value


def generate_launch_description():
    device = argument("video_device", "", "the camera, if it is not /dev/video0")
    arguments = [device, calibration_argument(), *driver_arguments("usb_cam")]
    return scenario("tracker.yaml", camera, arguments)


def camera(context):
    return Camera("image_raw", actions=[usb_cam(context)] if is_on(context, "driver") else [])


def usb_cam(context):
    parameters = {
        "video_device": value(context, "video_device"),
        "camera_info_url": calibration_url(context),
    }
    return driver_node(context, "usb_cam", "usb_cam_node_exe", parameters)
