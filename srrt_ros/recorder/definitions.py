"""Finds an installed message type by its name, and the text that defines it."""

from __future__ import annotations

import importlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_NESTED_TYPE = re.compile(r"(\w+)/(\w+)")


def message_class(name: str) -> Any:
    """`name` is as in `sensor_msgs/msg/Image`. Raises `ValueError` if it is not installed."""
    module, _, kind = name.rpartition("/")
    try:
        return getattr(importlib.import_module(module.replace("/", ".")), kind)
    except (ImportError, AttributeError):
        raise ValueError(f"its type, {name}, is not installed here") from None


def definition_of(name: str) -> str:
    """Its .msg file and those of its fields, as rosbag2 joins them. Empty if one is missing."""
    parts: list[str] = []
    for each in dict.fromkeys(_types_within(name)):
        file = _msg_file(each)
        if file is None:
            return ""
        heading = f"{'=' * 80}\nMSG: {each.replace('/msg/', '/')}\n" if parts else ""
        parts.append(heading + file.read_text(encoding="utf-8"))
    return "\n".join(parts)


def _types_within(name: str) -> Iterator[str]:
    yield name
    if "/msg/" in name:  # Actions and services keep their messages in other files.
        for field_type in message_class(name).get_fields_and_field_types().values():
            if nested := _NESTED_TYPE.search(field_type):
                yield from _types_within(f"{nested[1]}/msg/{nested[2]}")


def _msg_file(name: str) -> Path | None:
    # ROS's wheels have no ament index on the path, but keep `share` above their Python modules.
    module = Path(sys.modules[message_class(name).__module__].__file__ or "")
    indexed = map(Path, filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)))
    files = (prefix / "share" / f"{name}.msg" for prefix in (*module.parents, *indexed))
    return next((file for file in files if file.is_file()), None)
