"""The tracks as `vision_msgs`, for consumers of detectors. That package is optional."""

from __future__ import annotations

from rclpy.node import Node
from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

from srrt_ros.report import Report


class Detections:
    def __init__(self, node: Node) -> None:
        self._publisher = node.create_publisher(Detection2DArray, "~/detections", 10)

    def publish(self, report: Report) -> None:
        if not self._publisher.get_subscription_count():
            return
        array = Detection2DArray(header=report.header)
        for name, track in report.tracks.items():
            if track.box:
                result = ObjectHypothesisWithPose()
                result.hypothesis.class_id, result.hypothesis.score = name, float(track.score)
                detection = Detection2D(header=report.header, id=name, results=[result])
                box = detection.bbox
                box.center.position.x, box.center.position.y = map(float, track.box.centre)
                box.size_x, box.size_y = map(float, track.box[2:])
                array.detections.append(detection)
        self._publisher.publish(array)
