"""Starts a camera's driver so that its large frames arrive."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Mapping

from ament_index_python.packages import PackageNotFoundError, get_package_prefix
from launch.actions import DeclareLaunchArgument
from launch.launch_context import LaunchContext
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from srrt_ros.launching.scenario import argument, existing_file, shipped, value
from srrt_ros.transport import large_image_environment

# Drivers exit when their camera is unplugged or their stream breaks.
_RESTART_SECONDS = 2.0


def driver_arguments(package: str) -> list[DeclareLaunchArgument]:
    return [
        argument("driver", "true", f"start {package}; false if the camera is started elsewhere"),
        argument("driver_config", shipped(f"drivers/{package}.yaml"), "the driver's parameters"),
    ]


def calibration_argument() -> DeclareLaunchArgument:
    return argument("calibration", "", "the camera's calibration file, which bearings need")


def calibration_url(context: LaunchContext) -> str:
    # Not `as_uri`: camera_info_manager takes the path as it stands, and undoes no escapes.
    return value(context, "calibration") and f"file://{existing_file(context, 'calibration')}"


def require_package(package: str) -> None:
    try:
        get_package_prefix(package)
    except PackageNotFoundError:
        debian = f"ros-{os.environ.get('ROS_DISTRO', '$ROS_DISTRO')}-{package.replace('_', '-')}"
        raise RuntimeError(
            f"{package} is not installed: run `sudo apt install {debian}`, "
            "or publish the images yourself and pass driver:=false"
        ) from None


def driver_node(
    context: LaunchContext,
    package: str,
    executable: str,
    parameters: Mapping[str, str],
    within: str = "",
) -> Node:
    """`parameters` override the driver's file unless empty. `within` extends the namespace."""
    require_package(package)
    # launch_ros would read bare text as YAML, and make a number of a serial number.
    given = {
        name: ParameterValue(text, value_type=str) for name, text in parameters.items() if text
    }
    namespace = value(context, "namespace")
    return Node(
        package=package,
        executable=executable,
        namespace=posixpath.join(namespace, within) if within else namespace,
        parameters=[existing_file(context, "driver_config"), *([given] if given else [])],
        additional_env=large_image_environment(),
        respawn=True,
        respawn_delay=_RESTART_SECONDS,
        output="screen",
    )
