import array
import itertools
import pickle
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from srrt_core.pixels import ENCODINGS, decode_compressed, decode_raw

HEIGHT, WIDTH = 48, 64
PATTERNS = ("rggb", "bggr", "gbrg", "grbg")


def make_scene():
    """Smooth, so that halving the colour resolution costs little; each channel spans 0 to 255."""
    down, across = np.mgrid[0 : 1 : HEIGHT * 1j, 0 : 1 : WIDTH * 1j]
    return (255 * np.dstack([across, down, 1 - (across + down) / 2])).round().astype(np.uint8)


def make_layouts(bgr):
    """Each encoding's planes as rows of bytes, written from its definition."""
    blue, green, red = np.moveaxis(bgr.astype(float), 2, 0)
    y = (16 + 0.257 * red + 0.504 * green + 0.098 * blue).round()
    u = (128 - 0.148 * red - 0.291 * green + 0.439 * blue).round()
    v = (128 + 0.439 * red - 0.368 * green - 0.071 * blue).round()
    alpha = np.full_like(red, 255)
    planes = {
        "bgr8": [[blue, green, red]],
        "rgb8": [[red, green, blue]],
        "bgra8": [[blue, green, red, alpha]],
        "rgba8": [[red, green, blue, alpha]],
        "yuyv": [[y[:, ::2], u[:, ::2], y[:, 1::2], v[:, ::2]]],
        "uyvy": [[u[:, ::2], y[:, ::2], v[:, ::2], y[:, 1::2]]],
        "nv12": [[y], [u[::2, ::2], v[::2, ::2]]],
        "nv21": [[y], [v[::2, ::2], u[::2, ::2]]],
        "nv24": [[y], [u, v]],
    }
    planes["yuv422"], planes["yuv422_yuy2"] = planes["uyvy"], planes["yuyv"]
    planes["8UC3"], planes["8UC4"] = planes["bgr8"], planes["bgra8"]
    for pattern in PATTERNS:
        mosaic = np.empty_like(red)
        for (row, column), colour in zip(np.ndindex(2, 2), pattern, strict=True):
            mosaic[row::2, column::2] = {"r": red, "g": green, "b": blue}[colour][row::2, column::2]
        planes[f"bayer_{pattern}8"] = [[mosaic]]
    return {
        name: [np.dstack(plane).astype(np.uint8).reshape(len(plane[0]), -1) for plane in layout]
        for name, layout in planes.items()
    }


SCENE = make_scene()
LAYOUTS = make_layouts(SCENE)


def decode(encoding, planes, padding=0, big_endian=False):
    line = planes[0].shape[1]
    padded = [np.pad(rows, [(0, 0), (0, padding * rows.shape[1] // line)]) for rows in planes]
    data = array.array("B", b"".join(rows.tobytes() for rows in padded))
    return decode_raw(data, encoding, HEIGHT, WIDTH, line + padding, big_endian)


def difference(first, second):
    return np.abs(first.astype(int) - second)


@pytest.mark.parametrize("encoding", LAYOUTS)
def test_every_colour_encoding_shows_the_same_scene(encoding):
    assert difference(decode(encoding, LAYOUTS[encoding]), SCENE).max() <= 10


@pytest.mark.parametrize("encoding", LAYOUTS)
def test_padded_rows_give_the_same_pixels(encoding):
    planes = LAYOUTS[encoding]
    assert np.array_equal(decode(encoding, planes, padding=13), decode(encoding, planes))


@pytest.mark.parametrize("family", ["rgb", "bgr", *(f"bayer_{pattern}" for pattern in PATTERNS)])
def test_twelve_bit_colour_fills_the_range(family):
    rows = (LAYOUTS[f"{family}8"][0].astype("<u2") * 16).view(np.uint8)
    assert difference(decode(f"{family}16", [rows]), SCENE).max() <= 8


@pytest.mark.parametrize(("encoding", "shape"), [("bgr8", (4, 5, 3)), ("mono8", (4, 5))])
def test_native_encodings_are_not_copied(encoding, shape):
    data = np.zeros(4 * 16, np.uint8)
    pixels = decode_raw(data, encoding, 4, 5, 16)
    assert pixels.shape == shape
    assert np.shares_memory(pixels, data)


@pytest.mark.parametrize("encoding", ["mono16", "16UC1"])
@pytest.mark.parametrize("order", "<>")
def test_a_narrow_thermal_band_is_stretched_despite_dead_pixels(encoding, order):
    grey = SCENE[..., 0]
    thermal = (grey.astype(np.uint16) + 29000).astype(f"{order}u2")
    thermal[0, 0], thermal[0, -1] = 0, 65535
    pixels = decode(encoding, [thermal.view(np.uint8)], padding=3, big_endian=order == ">")
    assert np.array_equal(pixels, grey)


def test_a_tiny_warm_target_on_an_even_sky_stays_visible():
    sky = np.full((HEIGHT, WIDTH), 30000, "<u2")
    sky[10, 10] += 40
    pixels = decode("mono16", [sky.view(np.uint8)])
    assert (pixels[10, 10], pixels[0, 0]) == (255, 0)


@pytest.mark.parametrize(
    ("size", "encoding", "height", "width", "step", "cause"),
    [
        (48, "32FC1", 3, 4, 16, "unknown image encoding '32FC1'"),
        (35, "rgb8", 3, 4, 12, "needs 36 bytes, not 35"),
        (36, "rgb8", 3, 4, 11, "step of at least 12, not 11"),
        (0, "bgr8", 0, 0, 0, "no pixels"),
        (16, "nv12", 4, 4, 4, "needs 24 bytes, not 16"),
        (99, "yuyv", 3, 5, 10, "whole 2x1 blocks"),
    ],
)
def test_a_bad_image_is_refused_with_its_cause(size, encoding, height, width, step, cause):
    with pytest.raises(ValueError, match=cause):
        decode_raw(bytes(size), encoding, height, width, step)


@pytest.mark.parametrize("encoding", ENCODINGS)
@given(height=st.integers(1, 3), width=st.integers(1, 3), padding=st.integers(0, 3))
def test_the_smallest_images_decode(encoding, height, width, padding):
    step = 16 * width + padding
    pixels = decode_raw(bytes(6 * height * step), encoding, 2 * height, 2 * width, step)
    assert (pixels.dtype, pixels.shape[:2]) == (np.uint8, (2 * height, 2 * width))


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
@pytest.mark.parametrize("picture", [SCENE, SCENE[..., 0]], ids=["colour", "grey"])
def test_compressed_images_decode(suffix, picture):
    assert difference(decode_compressed(cv2.imencode(suffix, picture)[1]), picture).mean() < 2


def test_a_thermal_png_is_stretched():
    png = cv2.imencode(".png", SCENE[..., 0].astype(np.uint16) + 29000)[1]
    assert np.array_equal(decode_compressed(png), SCENE[..., 0])


@pytest.mark.parametrize("data", [b"", b"not a picture", cv2.imencode(".png", SCENE)[1][:60]])
def test_broken_compressed_data_is_refused(data):
    with pytest.raises(ValueError, match="not a whole JPEG or PNG"):
        decode_compressed(data)


CV_BRIDGE = """
import pickle, cv_bridge
from sensor_msgs.msg import CompressedImage, Image
bridge = cv_bridge.CvBridge()
def read(wanted, fields):
    if "format" in fields:
        return bridge.compressed_imgmsg_to_cv2(CompressedImage(**fields), wanted).tolist()
    return bridge.imgmsg_to_cv2(Image(**fields), wanted).tolist()
cases = pickle.load(open("in", "rb"))
pickle.dump({name: read(*case) for name, case in cases.items()}, open("out", "wb"))
"""


@pytest.fixture
def cv_bridge(tmp_path):
    """Reads messages' fields. cv_bridge is built for the system's Python, so it runs there."""
    python = ["/usr/bin/python3", "-c"]
    load = "import cv_bridge.boost.cv_bridge_boost, sensor_msgs.msg"
    if not Path(python[0]).exists() or subprocess.run([*python, load]).returncode:
        pytest.skip("needs the system's cv_bridge (python3-cv-bridge, python3-sensor-msgs)")

    def read(wanted, messages):
        cases = {name: (wanted, fields) for name, fields in messages.items()}
        (tmp_path / "in").write_bytes(pickle.dumps(cases))
        subprocess.run([*python, CV_BRIDGE], cwd=tmp_path, check=True)
        pictures = pickle.loads((tmp_path / "out").read_bytes())
        return {name: np.array(picture) for name, picture in pictures.items()}

    return read


def raw_fields(encoding, rows, big_endian=False):
    layout = {"height": HEIGHT, "width": WIDTH, "step": rows[0].nbytes}
    return {"data": rows.tobytes(), "encoding": encoding, **layout, "is_bigendian": int(big_endian)}


def test_colours_match_cv_bridge(cv_bridge):
    names = ["bgr8", "rgb8", "rgba8", "bgra8", "yuv422", *(f"bayer_{each}8" for each in PATTERNS)]
    messages = {name: raw_fields(name, LAYOUTS[name][0]) for name in names}
    for name, expected in cv_bridge("bgr8", messages).items():
        assert difference(decode_raw(*messages[name].values()), expected).max() <= 1, name


def test_grey_and_either_byte_order_match_cv_bridge(cv_bridge):
    """cv_bridge gives 16-bit samples as they are; these span 256 values, so only shift here."""
    grey = SCENE[..., 0]
    messages = {"mono8": raw_fields("mono8", grey)}
    for name, order in itertools.product(["mono16", "16UC1"], "<>"):
        thermal = (grey.astype(np.uint16) + 29000).astype(f"{order}u2")
        messages[name + order] = raw_fields(name, thermal, order == ">")
    for name, expected in cv_bridge("passthrough", messages).items():
        assert np.array_equal(decode_raw(*messages[name].values()), expected - expected.min()), name


def test_compressed_images_match_cv_bridge(cv_bridge):
    messages = {
        kind: {"format": kind, "data": cv2.imencode(f".{kind}", SCENE)[1].tobytes()}
        for kind in ("jpeg", "png")
    }
    for kind, expected in cv_bridge("bgr8", messages).items():
        assert difference(decode_compressed(messages[kind]["data"]), expected).max() <= 2, kind


OLD_NUMPY = """
import pickle, sys, types
# Without the package's __init__, which needs more than NumPy and OpenCV.
sys.modules["srrt_core"] = package = types.ModuleType("srrt_core")
package.__path__ = [sys.argv[1]]
from srrt_core.pixels import decode_raw
pictures = [decode_raw(*case).tolist() for case in pickle.load(sys.stdin.buffer)]
pickle.dump(pictures, sys.stdout.buffer)
"""


def test_numpy_1_converts_every_encoding_alike():
    python = ["/usr/bin/python3", "-B", "-c"]
    check = "import cv2, numpy; assert numpy.__version__ < '2'"
    if not Path(python[0]).exists() or subprocess.run([*python, check]).returncode:
        pytest.skip("needs a system Python with NumPy 1 and OpenCV")
    noise = np.random.default_rng(0).bytes(3 * 8 * 67)
    cases = [(noise, encoding, 8, 8, 67, True) for encoding in ENCODINGS]
    command = [*python, OLD_NUMPY, Path(__file__).parents[1] / "srrt_core"]
    output = subprocess.check_output(command, input=pickle.dumps(cases))
    for case, picture in zip(cases, pickle.loads(output), strict=True):
        assert difference(decode_raw(*case), np.array(picture)).max() <= 1, case[1]
