"""Camera encodings to BGR or grey pixels, by their names in ROS's `sensor_msgs/Image`."""

from __future__ import annotations

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from srrt_core.geometry import Image
from srrt_core.inputs import MAX_FRAME_SIDE

# Percent of a 16-bit frame's pixels that saturate at each end. Raising it shrugs off more dead
# pixels and glints, and flattens more of a small hot target.
_SATURATED_PERCENT = 0.1

# Studio-range BT.601, as OpenCV reads the other YUV layouts: rows B, G, R; columns Y, U, V.
_YUV_GAINS = np.array([[1.164, 2.018, 0.0], [1.164, -0.391, -0.813], [1.164, 0.0, 1.596]])
_YUV_TO_BGR = np.column_stack([_YUV_GAINS, -_YUV_GAINS @ (16, 128, 128)])


class _Layout(NamedTuple):
    channels: int
    conversion: int | None = None
    sample_bytes: int = 1
    rows_per_line: float = 1
    """Buffer rows for each line of the picture; planar layouts append their colour rows."""
    block: tuple[int, int] = (1, 1)
    """The width and height of the pixels that share one colour sample."""


_FAMILIES = {
    "mono": (1, None),
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    # OpenCV names a Bayer pattern by its second row's second and third pixels.
    "bayer_rggb": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2BGR),
}
_LAYOUTS = {
    **{
        f"{family}{bits}": _Layout(channels, conversion, bits // 8)
        for family, (channels, conversion) in _FAMILIES.items()
        for bits in (8, 16)
    },
    "uyvy": _Layout(2, cv2.COLOR_YUV2BGR_UYVY, block=(2, 1)),
    "yuyv": _Layout(2, cv2.COLOR_YUV2BGR_YUY2, block=(2, 1)),
    "nv12": _Layout(1, cv2.COLOR_YUV2BGR_NV12, rows_per_line=1.5, block=(2, 2)),
    "nv21": _Layout(1, cv2.COLOR_YUV2BGR_NV21, rows_per_line=1.5, block=(2, 2)),
    "nv24": _Layout(1, rows_per_line=3),
}
_ALIASES = {
    "8UC1": "mono8",
    "8UC3": "bgr8",
    "8UC4": "bgra8",
    "16UC1": "mono16",
    "yuv422": "uyvy",
    "yuv422_yuy2": "yuyv",
}

ENCODINGS = (*_LAYOUTS, *_ALIASES)


def decode_raw(
    data: Any, encoding: str, height: int, width: int, step: int, big_endian: bool = False
) -> Image:
    """Read a buffer whose rows are `step` bytes apart. `bgr8` and `mono8` are views of `data`."""
    layout = _LAYOUTS.get(_ALIASES.get(encoding, encoding))
    if layout is None:
        raise ValueError(f"unknown image encoding {encoding!r}; use one of {', '.join(ENCODINGS)}")
    buffer = np.frombuffer(data, np.uint8)
    rows = int(height * layout.rows_per_line)
    pixel_bytes = layout.channels * layout.sample_bytes
    name = f"a {width}x{height} {encoding} image"
    if height < 1 or width < 1:
        raise ValueError(f"{name} has no pixels")
    if width % layout.block[0] or height % layout.block[1]:
        raise ValueError(f"{name} must be made of whole {layout.block[0]}x{layout.block[1]} blocks")
    if step < width * pixel_bytes:
        raise ValueError(f"{name} needs a step of at least {width * pixel_bytes}, not {step}")
    if buffer.size < rows * step:
        raise ValueError(f"{name} with step {step} needs {rows * step} bytes, not {buffer.size}")

    if encoding == "nv24":
        return _decode_nv24(buffer, height, width, step)
    samples = buffer[: rows * step].reshape(rows, step)[:, : width * pixel_bytes]
    if layout.sample_bytes == 2:
        words = np.ascontiguousarray(samples).view(">u2" if big_endian else "<u2")
        samples = _stretch(words.astype(np.uint16, copy=False))
    if layout.channels > 1:
        samples = samples.reshape(rows, width, layout.channels)
    return samples if layout.conversion is None else cv2.cvtColor(samples, layout.conversion)


def decode_compressed(data: Any) -> Image:
    """Read a JPEG or PNG file's bytes."""
    # Boxes and calibrations refer to the sensor's rows, whichever way up the camera was held.
    flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
    pixels = decode_file(data, flags)
    return pixels if pixels.dtype == np.uint8 else _stretch(pixels)


def decode_file(data: Any, flags: int) -> NDArray[Any]:
    """`cv2.imdecode`, with `ValueError` for each of its ways to fail, and for too long a side."""
    buffer = np.frombuffer(data, np.uint8)
    try:
        pixels = cv2.imdecode(buffer, flags) if buffer.size else None
    except cv2.error:  # It refuses by the header alone.
        raise ValueError(f"an image's sides must be at most {MAX_FRAME_SIDE} pixels") from None
    if pixels is None:
        raise ValueError(f"the compressed image ({buffer.size} bytes) is not a whole JPEG or PNG")
    # Here, before a conversion to colour triples its memory.
    if (side := max(pixels.shape[:2])) > MAX_FRAME_SIDE:
        raise ValueError(f"an image's sides must be at most {MAX_FRAME_SIDE} pixels, not {side}")
    return pixels


def _stretch(samples: NDArray[Any]) -> Image:
    """Spread the occupied band over 8 bits: thermal and 12-bit sensors use little of the range."""
    # An odd stride meets every colour of interleaved and Bayer samples.
    stride = (samples.size // 65536) | 1
    low, high = np.percentile(
        samples.ravel()[::stride], [_SATURATED_PERCENT, 100 - _SATURATED_PERCENT]
    )
    if high == low:
        low, high = samples.min(), samples.max()
    gain = 255 / max(float(high) - float(low), 1.0)
    return cv2.addWeighted(samples, gain, samples, 0, -float(low) * gain, dtype=cv2.CV_8U)


def _decode_nv24(buffer: NDArray[np.uint8], height: int, width: int, step: int) -> Image:
    luma = buffer[: height * step].reshape(height, step)[:, :width]
    chroma = buffer[height * step : 3 * height * step].reshape(height, step, 2)[:, :width]
    return cv2.transform(cv2.merge([luma, *cv2.split(chroma)]), _YUV_TO_BGR)
