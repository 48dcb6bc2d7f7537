import multiprocessing
import signal
import time

from srrt_core.evaluation.workers import run_isolated


def test_an_error_comes_back_in_place_of_its_result():
    results = dict(run_isolated(int, ["1", "two", "3"], workers=2))
    assert (results["1"], results["3"]) == (1, 3)
    assert isinstance(results["two"], ValueError)


def test_a_job_that_kills_its_worker_costs_no_other_job():
    jobs = [signal.SIGCHLD, signal.SIGKILL, signal.SIGWINCH, signal.SIGURG]
    results = dict(run_isolated(signal.raise_signal, jobs, workers=2))
    assert "its process died" in str(results.pop(signal.SIGKILL))
    assert list(results.values()) == [None] * 3


def test_leaving_early_ends_the_jobs_that_are_running():
    before = set(multiprocessing.active_children())
    results = run_isolated(time.sleep, [0, 3600], workers=2)
    assert next(results) == (0, None)
    results.close()
    assert set(multiprocessing.active_children()) <= before
