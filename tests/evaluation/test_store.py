import os

import numpy as np
import pytest

from srrt_core.datasets.layouts import find_sequences
from srrt_core.evaluation.store import TraceStore, input_key
from srrt_core.evaluation.trace import Sampling

BOX = (1, 2, 3, 4)


def key_of(folder, **sampling):
    [sequence], _ = find_sequences(folder)
    return input_key(sequence, Sampling(**sampling))


def test_a_trace_comes_back_as_it_was_and_only_under_its_own_names(compare, tmp_path):
    trace, store = compare([BOX] * 2, [BOX, None]).trace, TraceStore(tmp_path)
    store.save("model", "input", trace)
    np.testing.assert_equal(vars(store.load("model", "input")), vars(trace))
    assert store.load("other", "input") is None
    assert store.load("model", "other") is None


@pytest.mark.parametrize("kept", [0, 3, 500])
def test_a_damaged_trace_counts_as_missing(compare, tmp_path, kept):
    store = TraceStore(tmp_path)
    store.save("model", "input", compare([BOX], [BOX]).trace)
    [file] = tmp_path.rglob("*.npz")
    os.truncate(file, kept)
    assert store.load("model", "input") is None


def test_the_key_changes_with_the_sampling_a_frame_or_the_truth(write_clip, tmp_path):
    boxes = write_clip(tmp_path)
    keys = [key_of(tmp_path), key_of(tmp_path, every=2), key_of(tmp_path, max_frames=2)]
    assert key_of(tmp_path) == keys[0]
    (tmp_path / "00000005.jpg").write_bytes((tmp_path / "00000001.jpg").read_bytes())
    keys.append(key_of(tmp_path))
    np.savetxt(tmp_path / "groundtruth.txt", boxes + 1, "%g", ",")
    keys.append(key_of(tmp_path))
    assert len(set(keys)) == len(keys)
