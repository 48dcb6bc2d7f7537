import hashlib
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from srrt_core.runtime.cache import build_once, digest

KILLED_BUILD = """
import os, sys
from pathlib import Path
from srrt_core.runtime.cache import build_once
def build(into):
    (into / "half").write_text("")
    os._exit(9)
build_once(Path(sys.argv[1]), build)
"""


def test_a_killed_build_is_made_again(tmp_path):
    folder = tmp_path / "model"
    assert subprocess.run([sys.executable, "-c", KILLED_BUILD, folder]).returncode == 9
    build_once(folder, lambda into: (into / "whole").write_text(""))
    assert (folder / "whole").exists() and not (folder / "half").exists()


def test_simultaneous_builds_happen_once_and_all_see_the_result(tmp_path):
    folder, builds, together = tmp_path / "model", [], threading.Barrier(4)

    def build(into):
        builds.append(into)
        threading.Event().wait(0.2)
        (into / "whole").write_text("built")

    def use(_):
        together.wait()
        build_once(folder, build)
        return (folder / "whole").read_text()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(use, range(4))) == ["built"] * 4
    assert len(builds) == 1


def test_one_files_digest_is_its_sha256(tmp_path):
    (tmp_path / "weights").write_bytes(b"abc")
    assert digest([tmp_path / "weights"]) == hashlib.sha256(b"abc").hexdigest()
