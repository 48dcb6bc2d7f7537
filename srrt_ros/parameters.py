"""ROS parameters, derived from dataclasses of settings."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Mapping
from dataclasses import Field, asdict, fields, replace
from typing import Any, TypeVar

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from srrt_core.settings import MAX_RADIUS, MIN_RADIUS, TrackerSettings
from srrt_ros.settings import NodeSettings

Settings = TypeVar("Settings", TrackerSettings, NodeSettings)

# The tracker's other settings are built into the loaded model.
_CHANGEABLE = {"radius", "redetect", *(setting.name for setting in fields(NodeSettings))}
_ALLOWED = {"radius": f"from {MIN_RADIUS:g} to {MAX_RADIUS:g}"}


def declare_settings(node: Node, defaults: Settings) -> Settings:
    """Declare a parameter for each field, and return the settings that they make."""
    values: dict[str, Any] = {}
    for setting in fields(defaults):
        name, default = setting.name, getattr(defaults, setting.name)
        # Dynamic typing lets a parameter stay unset, and `radius:=4` do for 4.0.
        descriptor = ParameterDescriptor(
            description=setting.metadata["help"],
            additional_constraints=setting.metadata.get("allowed", _ALLOWED.get(name, "")),
            read_only=name not in _CHANGEABLE,
            dynamic_typing=True,
        )
        initial = None if default is None else setting.metadata["type"](default)
        value = node.declare_parameter(name, initial, descriptor).value
        # A launch argument cannot be unset, only empty.
        if value not in (None, ""):
            values[name] = _typed(setting, value)
    return replace(defaults, **values)


def _typed(setting: Field[Any], value: Any) -> Any:
    kind = setting.metadata["type"]
    # YAML makes a whole number of `radius:=4` and of `follow_id:=7`.
    if type(value) is not kind and not (type(value) is int and kind in (float, str)):
        raise ValueError(f"{setting.name} must be of type {kind.__name__}, not {value!r}")
    return kind(value)


def _changed(settings: Settings, values: Mapping[str, Any]) -> Settings:
    changes: dict[str, Any] = {}
    for setting in fields(settings):
        if setting.name not in values:
            continue
        value = values[setting.name]
        if value is None:  # rclpy would go on to undeclare the parameter
            raise ValueError(f"{setting.name} cannot be deleted; an empty string unsets it")
        unset = value == "" and setting.default is None
        changes[setting.name] = None if unset else _typed(setting, value)
    return replace(settings, **changes)


class Parameters:
    """The settings in force. Each is replaced whole, so any thread may read it."""

    def __init__(self, node: Node, defaults: TrackerSettings) -> None:
        self._node = node
        self.tracker = declare_settings(node, defaults)
        self.node = declare_settings(node, NodeSettings())
        # rclpy has no public list of what was passed to a node and never declared.
        passed = [name for name in node._parameter_overrides if "qos_overrides." not in name]
        self.complaints = [self._unknown(name) for name in passed if not node.has_parameter(name)]
        # Not an error: one file may hold the parameters of several nodes under `/**`.
        for complaint in self.complaints:
            node.get_logger().warning(complaint)

    def by_name(self) -> dict[str, Any]:
        return {**asdict(self.tracker), **asdict(self.node)}

    def accept_changes(
        self, changed: Callable[[str], None], refused: Callable[[str], None]
    ) -> None:
        """From now on. Either function is told in words what happened."""

        def on_set(parameters: list[Parameter]) -> SetParametersResult:
            values = {parameter.name: parameter.value for parameter in parameters}
            before = self.by_name()
            try:
                self.tracker, self.node = (
                    _changed(self.tracker, values),
                    _changed(self.node, values),
                )
            except ValueError as error:
                refused(f"refused a parameter: {error}")
                return SetParametersResult(successful=False, reason=str(error))
            news = [
                f"{name} is now {'unset' if value is None else value}"
                for name, value in self.by_name().items()
                if value != before[name]
            ]
            if news:
                changed(", ".join(news))
            return SetParametersResult(successful=True)

        self._node.add_on_set_parameters_callback(on_set)

    def _unknown(self, name: str) -> str:
        close = difflib.get_close_matches(name, [*self.by_name(), "use_sim_time"], 1)
        hint = f"; did you mean {close[0]!r}?" if close else ""
        return f"ignoring the unknown parameter {name!r}{hint}"
