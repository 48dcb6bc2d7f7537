import re
import subprocess
import sys
from pathlib import Path

import pytest

from srrt_core import SetupError, Tracker
from srrt_core.cli import main

PAGE = Path(__file__).parents[1] / "docs" / "plug-ins.md"


def test_the_documented_plug_in_installs_and_follows_a_target(tmp_path, monkeypatch, small_flyover):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text(), re.DOTALL))
    project, site = tmp_path / "project", tmp_path / "site"
    project.mkdir()
    (project / "template_tracker.py").write_text(blocks["python"])
    (project / "pyproject.toml").write_text(blocks["toml"])
    install = ["pip", "install", "-q", "--no-index", "--no-build-isolation", "--target", site]
    subprocess.run([sys.executable, "-m", *install, project], check=True)
    monkeypatch.syspath_prepend(site)

    tracker = Tracker(model="template", carry=0)
    tracker.init(small_flyover.frame(0), small_flyover.boxes[0])
    for index in range(2, 20, 2):
        track = tracker.update(small_flyover.frame(index))
        assert track.box.overlap(small_flyover.boxes[index]) > 0.6


def test_a_broken_plug_in_is_named_and_harms_no_other_model(tmp_path, monkeypatch, capsys):
    facts = tmp_path / "broken-1.dist-info"
    facts.mkdir()
    (facts / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (facts / "entry_points.txt").write_text("[srrt.models]\ngone = nowhere:R\nodd = math:pi\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(SetupError, match="No module named 'nowhere'"):
        Tracker(model="gone")
    assert main(["models"]) == 0
    listed = capsys.readouterr().out
    assert "lite: " in listed and "odd (math:pi) is not a Recipe" in listed
