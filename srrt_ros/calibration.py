"""Reads a `CameraInfo` as the library's `Lens`."""

from __future__ import annotations

from sensor_msgs.msg import CameraInfo

from srrt_core.lens import Lens, same_shape


def read_lens(info: CameraInfo, rectified: bool) -> Lens:
    """For the images as the driver says that it sends them. Raises `ValueError` if unusable."""
    size = info.width, info.height
    if rectified:
        fx, _, cx, _, _, fy, cy = map(float, info.p[:7])
        lens = Lens((fx, fy), (cx, cy), size)
    else:
        fx, _, cx, _, fy, cy = map(float, info.k[:6])
        lens = Lens((fx, fy), (cx, cy), size, info.distortion_model, tuple(info.d))
    # The calibration is of the whole sensor, before its region is cut out and binned.
    roi = info.roi
    if roi.width and roi.height:
        lens = lens.cropped(roi.x_offset, roi.y_offset, roi.width, roi.height)
    width, height = lens.size
    return lens.resized((width // (info.binning_x or 1), height // (info.binning_y or 1)))


def fitted(lens: Lens, size: tuple[int, int]) -> Lens:
    """For images of this size, which are taken to be the calibrated view, scaled."""
    if not same_shape(lens.size, size):
        raise ValueError(
            f"the calibration is for {lens.size[0]}x{lens.size[1]} images, not {size[0]}x{size[1]}"
        )
    return lens.resized(size)
