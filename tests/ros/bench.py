"""A camera and an operator at one end of DDS, and a tracker node around a stand-in model."""

import threading

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.msg import Log
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy, qos_profile_rosout_default
from sensor_msgs.msg import Image
from srrt.msg import Event, TargetInit, TrackArray
from srrt.srv import Start, Stop
from std_msgs.msg import Header

from srrt_core import Box, Tracker
from srrt_core.bases import Candidate, Sighting
from srrt_core.models import Model
from srrt_core.regulators.confidence import ConfidenceRule
from srrt_core.settings import TrackerSettings
from srrt_ros.events import EVENTS_QOS
from srrt_ros.messages import SECOND, box_message, image_message, stamp_message
from srrt_ros.tracker_node import TrackerNode

BOX = Box(10.5, 12.25, 20.0, 16.0)
RELIABLE, BEST_EFFORT = ReliabilityPolicy.RELIABLE, ReliabilityPolicy.BEST_EFFORT
SIZE = 320, 240


class NumberReader:
    """A base tracker that finds each target where it was drawn, and notes the images' numbers."""

    def __init__(self):
        self.starts, self.updates = [], []
        self.inferring, self.may_finish = threading.Event(), threading.Event()
        self.may_finish.set()
        self.failure = self.frame = None

    def start(self, frame, box, region):
        self.starts.append(int(frame.flat[0]))
        return box, Candidate(box, 1.0)

    def search(self, frame, queries):
        self.inferring.set()
        self.may_finish.wait()
        if self.failure:
            raise self.failure
        self.frame = frame
        self.updates.append(int(frame.flat[0]))
        return [Sighting(q.region, (Candidate(q.memory, np.float32(0.75)),)) for q in queries]

    def remember(self, memory, frame, candidate, trusted):
        return memory

    def outline(self, frame, point):
        """Nothing stands out near the left edge."""
        return Box.centred(*point, 10.0, 10.0) if point.x > 5 else None


def header(number):
    """Ten images a second."""
    return Header(stamp=stamp_message((1000 + number) * SECOND // 10), frame_id="lens")


def picture(number, size=(64, 48), compressed=False):
    """Every pixel is the image's number."""
    return image_message(np.full((*size[::-1], 3), number, np.uint8), header(number), compressed)


def place(number, lane=0):
    """Of the square that moves along that lane."""
    return Box(20.0 + 4 * number, 30.0 + 70 * lane, 20.0, 20.0)


def scene_pixels(number, lanes=(0,), scale=1):
    pixels = np.zeros((SIZE[1] * scale, SIZE[0] * scale, 3), np.uint8)
    for lane in lanes:
        x, y, width, height = (int(value * scale) for value in place(number, lane))
        pixels[y : y + height, x : x + width] = 255
    return pixels


def scene(number, lanes=(0,), scale=1):
    return image_message(scene_pixels(number, lanes, scale), header(number))


class Bench:
    def __init__(self, probe, new_context, run_node):
        self.probe, self._new_context, self._run_node = probe, new_context, run_node
        self.base = NumberReader()
        self.reports = probe.collect(TrackArray, "tracker/tracks")
        self.events = probe.collect(Event, "tracker/events", EVENTS_QOS)
        self._logs = probe.collect(Log, "/rosout", qos_profile_rosout_default)
        self._init = probe.create_publisher(TargetInit, "tracker/init", 10)
        self._clients, self._statuses = {}, None

    def start_node(self, *arguments, model=None, masks=False):
        segmenter = self.base if masks else None
        rule = ConfidenceRule((3.0, 6.0))
        understudy = Model(NumberReader(), rule)
        model = model or Model(
            self.base, rule, weights_hash="f00d", segmenter=segmenter, understudy=understudy
        )
        # Nothing is late, stale or forgotten unless a test asks for it, however slow the machine.
        patient = ["deadline:=1000.0", "stale_timeout:=1000.0", "history_seconds:=1000"]
        context = self._new_context(*(word for p in patient for word in ("-p", p)), *arguments)
        self.node = TrackerNode(TrackerSettings(), lambda **_: Tracker(model), context=context)
        self.running = self._run_node(self.node)
        self.probe.until(self._init.get_subscription_count)

    def start_camera(self, kind=Image, reliability=RELIABLE, topic="image"):
        qos = QoSProfile(depth=10, reliability=reliability)
        self.camera = self.probe.create_publisher(kind, topic, qos)

    def listen(self, kind, topic):
        """Returns the list that fills, once both ends know of each other."""
        messages = self.probe.collect(kind, topic)
        name = self.probe.resolve_topic_name(topic)
        [publisher] = (each for each in self.node.publishers if each.topic_name == name)
        self.probe.until(publisher.get_subscription_count)
        self.probe.until(lambda: self.probe.count_publishers(name))
        return messages

    def sender(self, kind, topic, qos=10):
        publisher = self.probe.create_publisher(kind, topic, qos)
        self.probe.until(publisher.get_subscription_count)
        return publisher

    def show(self, message):
        """Returns the node's report on the image."""
        seen = len(self.reports)
        return self.probe.until(
            lambda: next((r for r in self.reports[seen:] if r.header == message.header), None),
            meanwhile=lambda: self.camera.publish(message),
        )

    def deliver(self, message):
        """Returns once the node holds the image, though its worker may be busy."""
        self.probe.until(
            lambda: any(held.message == message for held in self.node._inbox.images()),
            meanwhile=lambda: self.camera.publish(message),
        )

    def draw(self, box=BOX, on=None, target_id="car"):
        stamped = Header() if on is None else header(on)
        self._init.publish(TargetInit(header=stamped, id=target_id, box=box_message(box)))

    def draw_and_wait(self, **request):
        """Returns once the request is waiting for its image."""
        self.draw(**request)
        self.probe.until(lambda: self.node._worker.roster.waiting)

    def follow(self):
        self.show(picture(0))
        self.draw()
        self.probe.until(lambda: self.reports[-1].tracks)

    def follow_square(self):
        self.show(scene(0))
        self.draw(place(0))
        self.probe.until(lambda: self.reports[-1].tracks)

    def call(self, kind, name, request):
        """Returns the future of the response."""
        if name not in self._clients:
            client = self._clients[name] = self.probe.create_client(kind, f"tracker/{name}")
            self.probe.until(client.service_is_ready)
        return self._clients[name].call_async(request)

    def ask_start(self, box=BOX, on=None, target_id="car", **fields):
        stamped = Header() if on is None else header(on)
        drawn = {"box": box_message(box)} if box else {}
        request = Start.Request(header=stamped, id=target_id, **drawn, **fields)
        return self.call(Start, "start", request)

    def start(self, *request, **fields):
        """Returns the response, once any target that it started has caught up."""
        response = self.probe.until(self.ask_start(*request, **fields).result)
        self.probe.until(lambda: not self.node._worker.roster.starting)
        return response

    def stop(self, target_id=""):
        return self.probe.until(self.call(Stop, "stop", Stop.Request(id=target_id)).result)

    def set(self, **values):
        changes = [Parameter(name, value=new).to_parameter_msg() for name, new in values.items()]
        request = SetParametersAtomically.Request(parameters=changes)
        answer = self.call(SetParametersAtomically, "set_parameters_atomically", request)
        return self.probe.until(answer.result).result

    def event(self, text):
        return self.probe.until(lambda: next((e for e in self.events if text in e.reason), None))

    def logs(self, text):
        name = self.node.get_logger().name
        return [line.msg for line in self._logs if line.name == name and text in line.msg]

    def logged(self, text, meanwhile=lambda: None):
        return self.probe.until(lambda: self.logs(text), meanwhile)[0]

    def diagnosed(self, text, meanwhile=lambda: None):
        """The node's next status whose message holds `text`."""
        if self._statuses is None:
            self._statuses = self.probe.collect(DiagnosticArray, "/diagnostics")
        self._statuses.clear()
        name = f"{self.node.get_namespace()[1:]}/tracker: tracking"

        def found():
            statuses = (status for array in self._statuses for status in array.status)
            return next((s for s in statuses if s.name == name and text in s.message), None)

        return self.probe.until(found, meanwhile)
