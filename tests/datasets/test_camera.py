import queue
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import cv2
import pytest

from srrt_core.datasets.frames import open_frames
from tests.datasets.samples import encoded, numbers, picture, write_video


class ScriptedCapture:
    """A camera that gives a frame when the test says so."""

    def __init__(self, opens=True):
        self.isOpened = lambda: opens
        self.get = lambda _: 0
        self.released = threading.Event()
        self.release = self.released.set
        self.waiting = queue.Queue()

    def give(self, *frame_numbers):
        for number in frame_numbers:
            self.waiting.put(number)

    def read(self):
        number = self.waiting.get(timeout=10)
        return number is not None, None if number is None else picture(number)


@contextmanager
def serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_a_slow_reader_gets_the_newest_frame_and_hears_of_an_unplugged_camera(monkeypatch):
    capture = ScriptedCapture()
    monkeypatch.setattr(cv2, "VideoCapture", lambda _: capture)
    camera = open_frames("0")
    assert (camera.live, camera.count, camera.rate) == (True, None, 30)
    frames = iter(camera)
    capture.give(0, 1, 2, 3, None)
    first = next(frames)
    assert capture.released.wait(10)
    newest = next(frames)
    assert numbers([first, newest]) == [first.index, newest.index] == [0, 3]
    with pytest.raises(OSError, match="camera 0 stopped giving frames"):
        next(frames)


def test_an_absent_camera_is_named_without_its_password(monkeypatch):
    monkeypatch.setattr(cv2, "VideoCapture", lambda _: ScriptedCapture(opens=False))
    with pytest.raises(OSError, match="cannot open camera rtsp://localhost/front:"):
        open_frames("rtsp://admin:secret@localhost/front")


def test_a_motion_jpeg_stream_is_live_and_read_to_its_last_frame():
    class Stream(SimpleHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            for jpeg in map(encoded, range(15)):
                head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
                self.wfile.write(head % len(jpeg) + jpeg + b"\r\n")

    with serving(Stream) as address:
        stream = open_frames(address)
        frames = list(stream)
    assert stream.live
    assert numbers(frames) == [frame.index for frame in frames]
    assert (frames[0].index, frames[-1].index) == (0, 14)


def test_the_url_of_a_finished_video_loses_no_frame(tmp_path):
    write_video(tmp_path / "clip.mkv", 15)
    with serving(partial(SimpleHTTPRequestHandler, directory=tmp_path)) as address:
        video = open_frames(f"{address}/clip.mkv")
        assert (video.live, numbers(video)) == (False, list(range(15)))
