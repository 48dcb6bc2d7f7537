"""Draws a shot into a square crop, moved and bent as it might be in another frame."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from srrt_core.geometry import MEAN_COLOUR, Box, Image
from srrt_core.runtime import Array
from srrt_core.training.pack import Shot

_KNOTS = 16  # along a side. The warp is worked out at these, and interpolated between them.
_BENDS = 4  # waves in an elastic warp


class Layer(NamedTuple):
    pixels: Image
    cover: Array
    """From 0 to 1: where the object itself lies."""


@dataclass(frozen=True)
class Pose:
    turn: float = 0.0
    """In radians."""
    shear: float = 0.0
    mirrored: bool = False
    bend: float = 0.0
    """In the object's size, how far its parts move against each other."""
    parallax: tuple[float, float] = (0.0, 0.0)
    """In the object's size, how far its surroundings move against it."""


@cache
def _knots() -> Array:
    """One beyond each edge too, so that resizing interpolates right up to the crop's edge."""
    steps = (np.arange(-1, _KNOTS + 1) + 0.5) / _KNOTS
    return np.stack(np.meshgrid(steps, steps), axis=-1)


def _object_coordinates(box: Box, place: Box, pose: Pose, size: int, random: Generator) -> Array:
    """size x size x 2: for each pixel, where it falls in a box that runs from -1 to 1."""
    cos, sin = math.cos(pose.turn), math.sin(pose.turn)
    half = np.array(box[2:]) / 2
    forward = np.array([[cos, -sin], [sin, cos]]) @ np.array([[1, pose.shear], [0, 1]]) * half
    forward /= np.linalg.norm(forward, axis=1, keepdims=True)  # so that it fills `place` still
    seen = 2 * (_knots() - place.centre) / place[2:]
    points = seen @ np.linalg.inv(forward).T
    waves = np.sin(points @ random.normal(0, 1.3, (2, _BENDS)) + random.uniform(0, 7, _BENDS))
    points += waves @ random.normal(0, pose.bend, (_BENDS, 2))
    beyond = np.clip((np.abs(points).max(axis=-1, keepdims=True) - 1.1) / 1.5, 0, 1)
    points += beyond * 2 * np.array(pose.parallax)
    points[..., 0] *= -1 if pose.mirrored else 1
    step = math.ceil(size / _KNOTS)
    fine = cv2.resize(points.astype(np.float32), (size + 2 * step,) * 2)
    return fine[step:-step, step:-step]


def draw(shot: Shot, place: Box, pose: Pose, size: int, random: Generator) -> Layer:
    """`place` is where the object should lie, from 0 to 1 across the crop."""
    box = shot.box
    points = _object_coordinates(box, place, pose, size, random)
    x, y = box.centre
    source = cv2.transform(
        points, np.array([[box.width / 2, 0, x - 0.5], [0, box.height / 2, y - 0.5]])
    )
    across, down = cv2.split(source)
    pixels = cv2.remap(shot.image, across, down, cv2.INTER_LINEAR, borderValue=MEAN_COLOUR)
    if shot.mask is not None:
        mask = cv2.remap(shot.mask, across, down, cv2.INTER_LINEAR)
        return Layer(pixels, mask * np.float32(1 / 255))
    # Things seldom fill the corners of their boxes, so a box turns as a rounded one would.
    powers = np.square(np.square(points))
    return Layer(pixels, np.clip(4.5 - 4 * (powers[..., 0] + powers[..., 1]), 0, 1))


def backdrop(image: Image, area: Box, size: int) -> Image:
    """`area` of an image that is mirrored without end."""
    to_image = np.array([[area.width / size, 0, area.x], [0, area.height / size, area.y]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, to_image, (size, size), flags=flags, borderMode=cv2.BORDER_REFLECT)


def paste(pixels: Image, over: Image, cover: Array) -> Image:
    return cv2.blendLinear(pixels, over, cover, 1 - cover)
