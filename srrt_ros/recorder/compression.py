"""Turns a camera's raw images into JPEG or PNG."""

from __future__ import annotations

import cv2
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import CompressedImage, Image

from srrt_core.datasets.bags.record import COMPRESSED_IMAGE, Record, Topic
from srrt_ros.messages import read_image
from srrt_ros.recorder.definitions import definition_of


class Compressor:
    """Stores the pixels that the tracker sees, on the topic that image_transport would use."""

    def __init__(self, camera: str, form: str, quality: int) -> None:
        self.topic = Topic(
            f"{camera}/compressed", COMPRESSED_IMAGE, definition_of(COMPRESSED_IMAGE)
        )
        self._form = form
        self._options = [cv2.IMWRITE_JPEG_QUALITY, quality] if form == "jpeg" else []

    def compress(self, record: Record) -> Record:
        """Raises `ValueError` for an image that cannot be read."""
        raw = deserialize_message(record.data, Image)
        pixels = read_image(raw)
        done, data = cv2.imencode(f".{self._form}", pixels, self._options)
        if not done:
            raise ValueError(f"a {raw.width}x{raw.height} image does not fit {self._form}")
        encoding = "mono8" if pixels.ndim == 2 else "bgr8"
        message = CompressedImage(
            header=raw.header, format=f"{encoding}; {self._form} compressed {encoding}"
        )
        message.data.frombytes(data.tobytes())
        return Record(self.topic, record.received, serialize_message(message))
