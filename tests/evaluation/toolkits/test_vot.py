"""These use the toolkit as a library, since its command line asks the internet for updates."""

import sys

import numpy as np
import pytest
from vot.analysis import AnalysisProcessor
from vot.analysis.processor import DebugExecutor
from vot.experiment import run_experiment
from vot.workspace import Workspace

RESETS = """
type: supervised
skip_initialize: 2
analyses: [{type: supervised_average_ar}, {type: supervised_eao_score, low: 2, high: 8}]
"""
LONG_TERM = """
type: unsupervised
analyses: [{type: average_tpr}]
"""


def evaluate(folder, model, protocol):
    """The results of the protocol's analyses, for the sequences in `folder`/sequences."""
    names = [path.name for path in (folder / "sequences").iterdir()]
    for name in names:
        metadata = "channels.color=color/%08d.jpg\nformat=default\nfps=30\n"
        (folder / "sequences" / name / "sequence").write_text(metadata)
    (folder / "sequences" / "list.txt").write_text("\n".join(names))
    (folder / "config.yaml").write_text("stack: stack.yaml\nregistry: [./trackers.ini]")
    indented = protocol.replace("\n", "\n    ")
    (folder / "stack.yaml").write_text(f"title: test\nexperiments:\n  baseline:{indented}")
    command = f"{sys.executable} -m srrt_core.evaluation.toolkits.vot {model}"
    (folder / "trackers.ini").write_text(
        f"[srrt]\nprotocol = trax\ncommand = {command}\ntimeout = 300"
    )

    workspace = Workspace.load(str(folder))
    [tracker] = workspace.registry.resolve("srrt", storage=workspace.storage.substorage("results"))
    [experiment], sequences = workspace.stack, list(workspace.dataset)
    run_experiment(experiment, tracker, sequences)
    # Unless it is shut down, its thread keeps pytest from exiting.
    with DebugExecutor() as executor, AnalysisProcessor(executor, {}):
        return [
            analysis.run(experiment, [tracker], sequences)[0, 0] for analysis in experiment.analyses
        ]


def test_the_default_model_is_reset_after_a_failure_and_gets_an_eao(write_clip, tmp_path):
    clip = tmp_path / "sequences" / "clip"
    boxes = write_clip(clip, images="color")
    boxes[5] = (130, 90, 20, 20)
    np.savetxt(clip / "groundtruth.txt", boxes, "%g", ",")
    (_, failures, *_), (eao,) = evaluate(tmp_path, "sam2:threads=1", RESETS)
    assert failures == 1
    assert 0.4 < eao < 1


def test_the_long_term_score_agrees_with_the_toolkits(srrt, write_clip, tmp_path):
    for seed, absent in enumerate([range(30, 36), range(20, 23)]):
        write_clip(tmp_path / "sequences" / f"clip{seed}", 50, absent, seed, images="color")
    [(precision, recall, f_score)] = evaluate(tmp_path, "opencv-csrt", LONG_TERM)
    ours = srrt("eval", tmp_path / "sequences", "--model", "opencv-csrt")[1]["opencv-csrt"]
    # The toolkit counts the first frame as a miss, which is one in fifty here.
    theirs = 100 * np.array([precision, recall, f_score])
    assert [ours["f_precision"], ours["f_recall"], ours["f_score"]] == pytest.approx(
        theirs, rel=0.025
    )
