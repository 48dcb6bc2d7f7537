"""Environment variables that choose how DDS carries images. They are read by `rclpy.init`."""

from __future__ import annotations

import os
from pathlib import Path

_PROFILES = Path(__file__).parent / "profiles"
_VARIABLE, _OLD_VARIABLE = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"


def large_image_environment() -> dict[str, str]:
    """What a publisher of raw frames needs, unless the user has a profile of their own."""
    if os.environ.get(_VARIABLE) or os.environ.get(_OLD_VARIABLE):
        return {}
    return _profile("large_images.xml")


def loopback_environment(domain: int) -> dict[str, str]:
    """A domain that stays on this machine, and carries large images."""
    return {
        **_profile("loopback.xml"),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_DOMAIN_ID": str(domain),
        # Humble has no discovery range, and later distributions warn of this variable.
        **({"ROS_LOCALHOST_ONLY": "1"} if os.environ.get("ROS_DISTRO") == "humble" else {}),
    }


def private_domain() -> int:
    """One that neither the default domain nor a process started just before or after uses."""
    return 1 + os.getpid() % 100  # the ports of higher domains are among Linux's ephemeral ones


def _profile(name: str) -> dict[str, str]:
    # Up to Jazzy only the old variable is read; from Kilted on it draws a warning.
    old = os.environ.get("ROS_DISTRO") in ("humble", "iron", "jazzy")
    return {_OLD_VARIABLE if old else _VARIABLE: str(_PROFILES / name)}
