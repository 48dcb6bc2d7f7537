"""The tracker on a RealSense camera, whose depth gives the target's position."""

from srrt_ros.launching.driver import driver_arguments, driver_node
from srrt_ros.launching.scenario import Camera, argument, is_on, scenario, value


def generate_launch_description():
    serial = argument("serial_no", "", "the camera's serial number, if there are several")
    return scenario("ground_robot.yaml", camera, [serial, *driver_arguments("realsense2_camera")])


def camera(context):
    return Camera(
        "camera/camera/color/image_raw",
        depth="camera/camera/aligned_depth_to_color/image_raw",
        actions=[realsense(context)] if is_on(context, "driver") else [],
    )


def realsense(context):
    parameters = {"serial_no": value(context, "serial_no")}
    return driver_node(
        context, "realsense2_camera", "realsense2_camera_node", parameters, within="camera"
    )
