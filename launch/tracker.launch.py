"""The tracker alone, on a camera that is started elsewhere."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare


def generate_launch_description():
    config = PathJoinSubstitution([FindPackageShare("srrt"), "config", "tracker.yaml"])
    return LaunchDescription(
        [
            DeclareLaunchArgument("image", default_value="image", description="the camera's topic"),
            DeclareLaunchArgument("namespace", default_value="", description="one for each camera"),
            DeclareLaunchArgument("config", default_value=config, description="a parameter file"),
            Node(
                package="srrt",
                executable="tracker",
                namespace=LaunchConfiguration("namespace"),
                parameters=[LaunchConfiguration("config")],
                remappings=[("image", LaunchConfiguration("image"))],
                output="screen",
            ),
        ]
    )
