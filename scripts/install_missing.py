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


def missing_requirements() -> dict[str, str]:
    """Each package's name, and its line."""
    lines = (line.partition("#")[0].strip() for line in REQUIREMENTS.read_text().splitlines())
    requirements = {re.split(r"[^\w-]", line)[0]: line for line in lines if line}
    for module, name in PROVIDERS.items():
        if find_spec(module):
            del requirements[name]
    return requirements


def main() -> int:
    install = [sys.executable, "-m", "pip", "install"]
    requirements = missing_requirements()
    # It asks for NumPy 1.21.6 and runs on Ubuntu 22.04's 1.21.5. What else it uses comes with
    # onnx, torch and huggingface_hub.
    runtime = requirements.pop("onnxruntime")
    pins = [f"{name}=={version(name)}" for name in PINNED if find_spec(name)]
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as constraints:
        print(*pins, sep="\n", file=constraints, flush=True)
        status = subprocess.call(
            [*install, "--constraint", constraints.name, *requirements.values()]
        )
    return status or subprocess.call([*install, "--no-deps", runtime])


if __name__ == "__main__":
    sys.exit(main())
