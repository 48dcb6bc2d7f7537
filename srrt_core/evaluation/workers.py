"""Runs jobs in worker processes, so that a job that crashes its process costs only itself."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def run_isolated(
    work: Callable[[Job], Result], jobs: Iterable[Job], workers: int
) -> Generator[tuple[Job, Result | BaseException], None, None]:
    """Yield each job, as it ends, with its result or error. Closing this ends the workers."""
    # A fork would inherit this process's thread pools and CUDA state.
    context = multiprocessing.get_context("spawn")
    lifeline, held_end = context.Pipe(duplex=False)
    pools: list[ProcessPoolExecutor] = []

    def new_worker() -> ProcessPoolExecutor:
        # A pool for each worker, since one death fails every job of its pool.
        pools.append(ProcessPoolExecutor(1, context, _prepare_worker, (lifeline,)))
        return pools[-1]

    waiting = deque(jobs)
    idle: list[ProcessPoolExecutor] = []
    running: dict[Future[Result], tuple[Job, ProcessPoolExecutor]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                job, worker = waiting.popleft(), idle.pop() if idle else new_worker()
                running[worker.submit(work, job)] = job, worker
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job, worker = running.pop(future)
                error = future.exception()
                if isinstance(error, BrokenProcessPool):
                    error = RuntimeError("its process died, from a crash or for lack of memory")
                else:
                    idle.append(worker)
                yield job, error or future.result()
    finally:
        if running:
            held_end.close()
        for pool in pools:
            pool.shutdown()
        held_end.close()
        lifeline.close()


def _prepare_worker(lifeline: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # FFmpeg's threads would decode ahead, and their time would count as the tracker's.
    os.environ["OPENCV_FFMPEG_THREADS"] = "1"

    def exit_with_parent() -> None:
        lifeline.poll(None)
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
