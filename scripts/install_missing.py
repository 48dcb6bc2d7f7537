"""Installs requirements.txt around a robot's own packages. `make robot` runs it.

A robot's torch, OpenCV and NumPy are built for its GPU, its cameras and its ROS, and colcon
depends on its setuptools, so no copy from PyPI may come before them.
"""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

REQUIREMENTS = Path(__file__).resolve().parents[1] / "requirements.txt"
# By module, because a system's OpenCV goes by other names than PyPI's, or by none.
PROVIDERS = {"torch": "torch", "cv2": "opencv-contrib-python-headless"}
PINNED = ("numpy", "setuptools", "torch")


def missing_requirements() -> list[str]:
    present = {name for module, name in PROVIDERS.items() if find_spec(module)}
    lines = (line.partition("#")[0].strip() for line in REQUIREMENTS.read_text().splitlines())
    return [line for line in lines if line and re.split(r"[^\w-]", line)[0] not in present]


def main() -> int:
    pins = [f"{name}=={version(name)}" for name in PINNED if find_spec(name)]
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as constraints:
        print(*pins, sep="\n", file=constraints, flush=True)
        install = [sys.executable, "-m", "pip", "install", "--constraint", constraints.name]
        return subprocess.run([*install, *missing_requirements()]).returncode


if __name__ == "__main__":
    sys.exit(main())
