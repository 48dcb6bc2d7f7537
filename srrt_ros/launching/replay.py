"""Plays a bag's camera and boxes to a tracker, once that is ready."""

from __future__ import annotations

import posixpath
from dataclasses import replace
from pathlib import Path

import yaml
from launch.action import Action
from launch.actions import ExecuteProcess, OpaqueFunction, Shutdown, TimerAction
from launch.launch_context import LaunchContext
from launch_ros.ros_adapters import get_ros_node

from srrt_ros.launching.driver import require_package
from srrt_ros.launching.scenario import Camera, is_on, value
from srrt_ros.transport import large_image_environment

_IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_POLL_SECONDS = 0.2
# Before the first message, for subscribers to find the player; after the last, for them to finish.
_MARGIN_SECONDS = 2.0


def bag_camera(context: LaunchContext) -> Camera:
    bag = Path(value(context, "bag")).expanduser().absolute()
    types = _topic_types(bag)
    camera = _inputs(context, bag, types)
    if not is_on(context, "driver"):
        return camera
    require_package("ros2bag")
    namespace = posixpath.join(
        "/", context.launch_configurations.get("ros_namespace", ""), value(context, "namespace")
    )
    tracker = posixpath.join(namespace, "tracker")
    # Not the recorded tracks, which would mix with the new ones.
    boxes = [name for name in _named(types, "srrt/msg/TargetInit") if name.endswith("/init")]
    topics = [*filter(None, (camera.image, camera.camera_info, camera.depth)), *boxes]
    command = ["ros2", "bag", "play", str(bag), "--clock", "--disable-keyboard-controls"]
    command += ["--rate", value(context, "rate"), "--delay", str(_MARGIN_SECONDS)]
    command += ["--topics", *topics]
    if len(boxes) == 1:
        command += ["--remap", f"{boxes[0]}:={tracker}/init"]
    player = ExecuteProcess(
        cmd=command,
        name="bag",
        additional_env=large_image_environment(),
        on_exit=[_end("the bag ended", _MARGIN_SECONDS)],
        output="screen",
    )
    return replace(
        camera,
        actions=[_once_published(f"{tracker}/tracks", player)],
        on_tracker_exit=[_end("the tracker ended")],
    )


def _topic_types(bag: Path) -> dict[str, str]:
    try:
        metadata = yaml.safe_load((bag / "metadata.yaml").read_text(encoding="utf-8"))
        entries = metadata["rosbag2_bagfile_information"]["topics_with_message_count"]
        topics = [entry["topic_metadata"] for entry in entries if entry["message_count"]]
        return {topic["name"]: topic["type"] for topic in topics}
    except (OSError, yaml.YAMLError, KeyError, TypeError):
        raise ValueError(
            f"bag:={bag} is not a folder with a bag's metadata.yaml; "
            "`ros2 bag reindex` restores a lost one"
        ) from None


def _inputs(context: LaunchContext, bag: Path, types: dict[str, str]) -> Camera:
    """The topics that the arguments name, or else the bag's only ones of their kinds."""
    pictures = _named(types, *_IMAGE_TYPES)
    depths = [name for name in pictures if "depth" in name.lower()]
    cameras = [name for name in pictures if name not in depths and not _is_derived(name, pictures)]
    image = value(context, "image") or _only(cameras)
    if image not in pictures:
        held = ", ".join(pictures) or "none"
        raise ValueError(f"name the camera's topic with image:=; those of {bag}: {held}")
    infos = _named(types, "sensor_msgs/msg/CameraInfo")
    beside = [name for name in infos if image.startswith(name.removesuffix("camera_info"))]
    return Camera(
        image,
        value(context, "camera_info") or _only(infos) or max(beside, key=len, default=""),
        value(context, "depth") or _only(depths),
        parameters={"use_sim_time": True},
    )


def _is_derived(name: str, pictures: list[str]) -> bool:
    """Whether it is one of the tracker's own pictures, or another form of a camera's."""
    parent, _, last = name.rpartition("/")
    return parent in pictures or last in ("mask", "unreadable") or "debug" in name


def _named(types: dict[str, str], *kinds: str) -> list[str]:
    return sorted(name for name, kind in types.items() if kind in kinds)


def _only(names: list[str]) -> str:
    return names[0] if len(names) == 1 else ""


def _end(reason: str, delay: float = 0.0) -> Action:
    def end(context: LaunchContext) -> list[Action]:
        if context.is_shutdown:  # launch_ros fails if it is shut down twice.
            return []
        if delay:
            return [TimerAction(period=delay, actions=[_end(reason)])]
        return [Shutdown(reason=reason)]

    return OpaqueFunction(function=end)


def _once_published(topic: str, action: Action) -> Action:
    def check(context: LaunchContext) -> list[Action]:
        if get_ros_node(context).count_publishers(topic):
            return [action]
        return [TimerAction(period=_POLL_SECONDS, actions=[_once_published(topic, action)])]

    return OpaqueFunction(function=check)
