import numpy as np
import pytest

from srrt_core.bases.sam2.look import Look


def look(colour, feature=0, surroundings=0):
    logits = np.full((56, 56), -5, np.float32)
    logits[20:36, 20:36] = 5
    pixels = np.full((224, 224, 3), surroundings, np.uint8)
    pixels[80:144, 80:144] = colour
    return Look.under(logits, np.tile(np.eye(4, dtype=np.float32)[feature], (14, 14, 1)), pixels)


RED = look((200, 40, 40))


def test_only_what_is_under_the_mask_counts():
    assert look((200, 40, 40), surroundings=255).likeness([RED]) == pytest.approx(1)


@pytest.mark.parametrize("shade", range(0, 22, 3))
def test_a_slightly_other_shade_is_still_familiar(shade):
    assert look((200 + shade, 40 + shade // 5, 40)).likeness([RED]) > 0.65


def test_other_colours_or_other_features_are_not():
    assert look((40, 40, 200)).likeness([RED]) < 0.1
    assert look((200, 40, 40), feature=1).likeness([RED]) < 0.1
