import filecmp

from srrt_core.cli import main
from srrt_core.datasets.flyover import Flyover
from srrt_core.files import write_whole
from srrt_core.models import Plan
from srrt_core.runtime.ranges import load_ranges
from srrt_core.settings import TrackerSettings
from srrt_core.weights import made_slimming, measured_ranges


def test_the_list_says_where_the_weights_are(sam2_weights, capsys):
    assert main(["models"]) == 0
    listing = capsys.readouterr().out
    assert listing.startswith("sam2: ") and str(sam2_weights) in listing


def test_the_list_names_the_users_own_ranges_and_slimmings(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert main(["models"]) == 0
    assert "Made here" not in capsys.readouterr().out
    files = measured_ranges("a" * 64), made_slimming("b" * 64)
    for file in files:
        write_whole(file, b"")
    assert main(["models"]) == 0
    assert capsys.readouterr().out.split()[-2:] == [*map(str, files)]


def test_fetching_to_a_folder_gives_weights_that_load(sam2_weights, tmp_path, capsys):
    folder = tmp_path / "for the robot"
    assert main(["models", "fetch", "--to", str(folder)]) == 0
    assert filecmp.cmp(folder / "model.safetensors", sam2_weights, shallow=False)
    assert main(["models", "fetch", "sam2", "--weights", str(folder)]) == 0
    assert capsys.readouterr().out.count("sam2 is ready") == 2


def test_calibrating_measures_the_layers_that_the_shipped_ranges_cover(
    other_weights, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    shipped = Plan.of(TrackerSettings()).network.ranges
    Flyover(size=(320, 180)).save(tmp_path / "clip")
    command = ["models", "calibrate", "--data", str(tmp_path / "clip")]
    assert main(command) == main([*command, "lite"]) == 1
    assert capsys.readouterr().err.count("need no calibration") == 2
    assert main([*command, "--weights", str(other_weights)]) == 0
    measured = Plan.of(TrackerSettings(weights=other_weights)).network.ranges
    assert measured.is_relative_to(tmp_path)
    for name in ("prompt", "search", "remember"):
        ranges = load_ranges(measured, name)
        assert ranges and ranges.keys() == load_ranges(shipped, name).keys()
        assert all((each.low <= each.high).all() for each in ranges.values())
