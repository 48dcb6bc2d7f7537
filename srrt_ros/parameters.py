"""ROS parameters, derived from a dataclass of settings."""

from __future__ import annotations

from dataclasses import fields, replace
from typing import Any, TypeVar

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from srrt_core.settings import TrackerSettings
from srrt_ros.settings import NodeSettings

Settings = TypeVar("Settings", TrackerSettings, NodeSettings)


def declare_settings(node: Node, defaults: Settings) -> Settings:
    """Declare a read-only parameter for each field, and return the settings that they make."""
    values: dict[str, Any] = {}
    for setting in fields(defaults):
        name, kind = setting.name, setting.metadata["type"]
        # Dynamic typing lets a parameter stay unset, and `radius:=4` do for 4.0.
        descriptor = ParameterDescriptor(
            description=setting.metadata["help"], read_only=True, dynamic_typing=True
        )
        default = getattr(defaults, name)
        initial = None if default is None else kind(default)
        value = node.declare_parameter(name, initial, descriptor).value
        # A launch argument cannot be unset, only empty.
        if value in (None, ""):
            continue
        if type(value) is not kind and (kind, type(value)) != (float, int):
            raise ValueError(f"{name} must be of type {kind.__name__}, not {value!r}")
        values[name] = kind(value)
    return replace(defaults, **values)
