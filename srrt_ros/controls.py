"""`~/init`, `~/start` and `~/stop`, which hand requests to the worker."""

from __future__ import annotations

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future
from srrt.msg import TargetInit
from srrt.srv import Start, Stop

from srrt_core.geometry import Box, Point
from srrt_ros.events import Events
from srrt_ros.inbox import Inbox
from srrt_ros.messages import read_box, read_stamp
from srrt_ros.requests import Outcome, StartRequest, StopRequest


class Controls:
    """A service call awaits its outcome as a coroutine, so images keep coming meanwhile."""

    def __init__(self, node: Node, inbox: Inbox, events: Events) -> None:
        self._inbox, self._events = inbox, events
        self.calls: dict[StartRequest | StopRequest, Future] = {}
        """Those that have not been answered."""
        self._answered = node.create_guard_condition(self._resume_calls)
        group = ReentrantCallbackGroup()
        node.create_service(Start, "~/start", self._on_start, callback_group=group)
        node.create_service(Stop, "~/stop", self._on_stop, callback_group=group)
        boxes = node.create_subscription(TargetInit, "~/init", self._on_init, 32)
        self.topic_name = boxes.topic_name

    def _on_init(self, message: TargetInit) -> None:
        stamp = read_stamp(message.header.stamp)
        self._inbox.add_request(StartRequest(message.id, read_box(message.box), stamp))

    async def _on_start(self, call: Start.Request, response: Start.Response) -> Start.Response:
        try:
            request = _read_start(call)
        except ValueError as error:
            self._events.refused(f"refused the box for {call.id!r}: {error}", call.id)
            response.success, response.reason = False, str(error)
        else:
            response.success, response.reason = await self._outcome_of(request)
        return response

    async def _on_stop(self, call: Stop.Request, response: Stop.Response) -> Stop.Response:
        response.success, response.reason = await self._outcome_of(StopRequest(call.id))
        return response

    async def _outcome_of(self, request: StartRequest | StopRequest) -> Outcome:
        resumed = self.calls[request] = Future()
        # rclpy's futures are safely finished only in its own thread, so the worker just wakes that.
        request.outcome.add_done_callback(lambda _: self._answered.trigger())
        self._inbox.add_request(request)
        await resumed
        del self.calls[request]
        return request.outcome.result()

    def _resume_calls(self) -> None:
        for request, resumed in list(self.calls.items()):
            if request.outcome.done() and not resumed.done():
                resumed.set_result(None)


def _read_start(call: Start.Request) -> StartRequest:
    mark: Box | Point = read_box(call.box)
    if call.point:
        if len(call.point) != len(Point._fields):
            raise ValueError(f"a point is x and y, not {len(call.point)} numbers")
        if any(mark):
            raise ValueError("give a box or a point, not both")
        mark = Point(*call.point)
    images = [image for image in (call.image, call.compressed_image) if image.data]
    if len(images) > 1:
        raise ValueError("give an image or a compressed image, not both")
    carried = images[0] if images else None
    stamp = read_stamp(call.header.stamp) or (read_stamp(carried.header.stamp) if carried else 0)
    return StartRequest(call.id, mark, stamp, carried, awaited=True)
