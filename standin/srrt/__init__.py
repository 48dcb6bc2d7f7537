"""The ROS package `srrt` as pip installs it: the messages are compiled on first import.

colcon generates a package of this name itself. Compiling late keeps the wheel pure, so that
tracking without ROS needs no compiler.
"""

from __future__ import annotations

import ctypes
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from srrt_core.runtime.cache import cache_folder, digest

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the CMake project; an editable install uses the checkout's.
_PROJECT = _PACKAGE / "project" if (_PACKAGE / "project").is_dir() else _PACKAGE.parents[1]
_SOURCES = [
    _PROJECT / "CMakeLists.txt",
    _PROJECT / "package.xml",
    *sorted(_PROJECT.glob("msg/*.msg")),
    *sorted(_PROJECT.glob("srv/*.srv")),
]


def _prefix() -> Path:
    """A folder for this Python, this ROS and these messages."""
    generator = find_spec("rosidl_generator_py")
    if generator is None or generator.origin is None:
        raise ImportError("SRRT's messages need ROS 2: install SRRT with its [ros] extra")
    ros = generator.origin, Path(generator.origin).stat().st_mtime
    return (
        cache_folder()
        / "messages"
        / digest(_SOURCES, sys.version, ros, [path.name for path in _SOURCES])[:16]
    )


def _compile(prefix: Path) -> None:
    ros = os.environ.get("AMENT_PREFIX_PATH", sys.prefix)
    tools = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    environment = {**os.environ, "AMENT_PREFIX_PATH": ros, "CMAKE_PREFIX_PATH": ros, "PATH": tools}
    definitions = {
        "SRRT_MESSAGES_ONLY": "ON",
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_INSTALL_PREFIX": prefix,
        "CMAKE_INSTALL_RPATH": prefix / "lib",
        "PYTHON_INSTALL_DIR": "python",
        "Python3_EXECUTABLE": sys.executable,
    }
    configure = ["-GNinja", *(f"-D{k}={v}" for k, v in definitions.items()), "-Bbuild"]
    with tempfile.TemporaryDirectory() as copy:
        # CMake refuses NumPy's headers if they are inside the project, as a checkout's .venv is.
        for source in _SOURCES:
            folder = Path(copy, source.parent.relative_to(_PROJECT))
            folder.mkdir(exist_ok=True)
            shutil.copy(source, folder)
        for step in (configure, ["--build", "build", "--target", "install"]):
            cmake = subprocess.run(
                ["cmake", *step], cwd=copy, env=environment, capture_output=True, text=True
            )
            if cmake.returncode:
                raise ImportError(
                    "compiling SRRT's messages failed; it needs a C++ compiler and Python's "
                    f"headers\n{cmake.stdout[-2000:]}{cmake.stderr[-2000:]}"
                )


def _load() -> None:
    prefix = _prefix()
    finished = prefix / "finished"
    if not finished.exists():
        prefix.mkdir(parents=True, exist_ok=True)
        with FileLock(prefix / "lock"):
            if not finished.exists():
                print("srrt: compiling the ROS messages, this once", file=sys.stderr)
                _compile(prefix)
                finished.touch()
    # The middleware opens these by bare name, which finds them only if they are already loaded.
    for library in prefix.glob("lib/libsrrt__*.so"):
        ctypes.CDLL(str(library))
    __path__.append(str(prefix / "python" / "srrt"))


_load()
