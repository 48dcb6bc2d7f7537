"""A node's life as a process: its context, its worker thread, and signals."""

from __future__ import annotations

import signal
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from srrt_ros.signals import on_signals

# Python handles a signal only between waits.
_WAIT_SECONDS = 0.1
# How long an ending node tries to answer the service calls that it has begun.
_FAREWELL_SECONDS = 2.0


class WorkingNode(Node, ABC):
    """A node whose slow work runs beside its callbacks."""

    @abstractmethod
    def work(self) -> None:
        """Return when finished, or soon after `stop_working`."""

    @abstractmethod
    def stop_working(self) -> None: ...

    def owes_answers(self) -> bool:
        """Whether a service call still waits for the work."""
        return False

    def run(self, until: Callable[[], bool]) -> None:
        """Spin until the work ends or `until` holds. Raises whatever the work raised."""
        executor = SingleThreadedExecutor(context=self.context)
        executor.add_node(self)
        with ThreadPoolExecutor(1, self.get_name()) as thread:
            work = thread.submit(self.work)
            try:
                while not (until() or work.done()):
                    executor.spin_once(_WAIT_SECONDS)
            finally:
                self.stop_working()
                give_up = time.monotonic() + _FAREWELL_SECONDS
                while self.owes_answers() and time.monotonic() < give_up:
                    executor.spin_once(_WAIT_SECONDS)
                executor.shutdown(_WAIT_SECONDS)
        work.result()


def steady_timer(node: Node, seconds: float, callback: Callable[[], None]) -> None:
    """Simulated time stands still until the bag or simulator, often the camera too, starts."""
    node.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


@contextmanager
def ros_context(ros_arguments: Sequence[str] = ()) -> Iterator[Context]:
    """Without rclpy's signal handlers, which would end the context under a publishing thread."""
    context = Context()
    try:
        rclpy.init(args=list(ros_arguments), context=context)
    except RuntimeError as error:
        raise ValueError(f"ROS could not start: {error}") from error
    try:
        yield context
    finally:
        context.shutdown()


def run_until_signal(node: WorkingNode) -> None:
    # Not an Event, whose lock a second signal could find held by the first one's handler.
    received: list[int] = []
    on_signals(lambda number, _: received.append(number))
    try:
        node.run(until=lambda: bool(received))
    finally:
        # Under `ros2 launch` Ctrl-C comes twice, and Python drops its handlers as it exits.
        on_signals(signal.SIG_IGN)
        node.destroy_node()
