"""What a user installs, run away from the checkout."""

import os
import runpy
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).resolve().parents[1]
SEND_A_BOX = """
import srrt.msg
from rclpy.serialization import deserialize_message, serialize_message
box = deserialize_message(serialize_message(srrt.msg.Box(x=1.5)), srrt.msg.Box)
print(box.x, srrt.__file__)
"""


def run(*command, cwd, **variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def shipped_files(folder):
    """Those of both packages, and any behind a link."""
    return {
        str(Path(parent, name).relative_to(folder))
        for package in ("srrt_core", "srrt_ros")
        for parent, _, names in os.walk(folder / package, followlinks=True)
        for name in names
        if "__pycache__" not in parent
    }


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source") / "srrt"
    leftovers = shutil.ignore_patterns(".*", "build", "install", "log", "*.egg-info", "__pycache__")
    return shutil.copytree(ROOT, copy, symlinks=True, ignore=leftovers)


@pytest.fixture(scope="module")
def wheel(source):
    """Built from the source archive, and with no compiler on the path."""
    run(sys.executable, "-m", "build", "--no-isolation", cwd=source, PATH="")
    [file] = source.glob("dist/*.whl")
    return file


@pytest.fixture(scope="module")
def site(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index"]
    run(*install, "--target", folder, wheel, cwd=folder, PATH="")
    return folder


def test_the_wheel_is_pure_and_has_the_ros_packages_version(wheel):
    version = ElementTree.parse(ROOT / "package.xml").findtext("version")
    assert wheel.name == f"srrt-{version}-py3-none-any.whl"


def test_the_wheel_carries_every_file_of_the_packages(wheel, source):
    with zipfile.ZipFile(wheel) as archive:
        names = {
            name for name in archive.namelist() if name.startswith(("srrt_core/", "srrt_ros/"))
        }
    assert names == shipped_files(source)


def test_the_command_line_needs_neither_ros_nor_a_compiler(site, tmp_path):
    program = (
        "import sys; sys.modules.update(rclpy=None, srrt=None); import srrt_core.cli as cli; "
        "print(cli.__file__); cli.main(['track', '--help'])"
    )
    output = run(sys.executable, "-c", program, cwd=tmp_path, PYTHONPATH=site, PATH="")
    assert output.startswith(str(site))
    assert "--box" in output


def test_the_wheel_shares_the_messages_that_the_checkout_compiled(site, tmp_path):
    """They are kept by a digest of their sources, so the wheel must carry every one."""
    pytest.importorskip("rclpy")
    run(sys.executable, "-c", SEND_A_BOX, cwd=tmp_path, PYTHONPATH=ROOT / "standin")
    without_compiler = run(sys.executable, "-c", SEND_A_BOX, cwd=tmp_path, PYTHONPATH=site, PATH="")
    assert without_compiler == f"1.5 {site}/srrt/__init__.py\n"


def test_the_cmake_project_installs_everything_that_ros_runs(source, tmp_path):
    """The same configure and install steps as colcon's."""
    pytest.importorskip("rclpy")
    prefix, ros = tmp_path / "install", os.environ.get("AMENT_PREFIX_PATH", sys.prefix)
    tools = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    variables = {"AMENT_PREFIX_PATH": ros, "CMAKE_PREFIX_PATH": ros, "PATH": tools}
    options = f"-DCMAKE_INSTALL_PREFIX={prefix}", f"-DPython3_EXECUTABLE={sys.executable}"
    run("cmake", "-GNinja", *options, source, cwd=tmp_path, **variables)
    run("cmake", "--build", ".", "--target", "install", cwd=tmp_path, **variables)

    [packages] = prefix.glob("**/*-packages")
    assert shipped_files(packages) == shipped_files(source)
    for file in ("launch/tracker.launch.py", "config/tracker.yaml", "config/large_images.xml"):
        assert (prefix / "share/srrt" / file).is_file()
    for node in ("tracker", "player", "console", "demo"):
        usage = run(
            prefix / "lib/srrt" / node, "--help", cwd=tmp_path, PYTHONPATH=packages, PATH=""
        )
        assert usage.startswith(f"usage: srrt-ros {node}")


def test_a_robots_own_packages_are_pinned_or_left_out(monkeypatch):
    pins, requests = [], []

    def pip(command):
        if "--no-deps" not in command:
            pins.extend(Path(command[command.index("--constraint") + 1]).read_text().split())
        requests.extend(command[command.index("install") :])
        return 0

    monkeypatch.setattr(subprocess, "call", pip)
    runpy.run_path(str(ROOT / "scripts" / "install_missing.py"))["main"]()
    assert [pin.partition("==")[0] for pin in pins] == ["numpy", "setuptools", "torch"]
    assert any(request.startswith("onnxruntime") for request in requests)
    assert not any(request.startswith(("torch", "opencv")) for request in requests)
