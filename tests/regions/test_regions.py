import cv2
import numpy as np
import pytest

from handlens.leaf.azim import azim_lesion
from handlens.regions.foreground import foreground


@pytest.mark.parametrize(
    ("back", "front"), [((0, 0, 0), (230, 230, 220)), ((250, 245, 240), (60, 120, 40))]
)
def test_the_foreground_is_the_object_on_a_dark_or_light_ground(back, front):
    truth = cv2.ellipse(np.zeros((90, 120), np.uint8), (60, 40), (40, 18), 20, 0, 360, 1, -1) > 0
    picture = np.where(truth[:, :, None], front, back).astype(np.uint8)
    assert (foreground(picture) != truth).sum() < 0.05 * truth.sum()


def test_sensor_noise_is_no_foreground():
    assert not foreground(np.random.default_rng(0).integers(98, 104, (50, 50, 3), np.uint8)).any()


def test_the_papers_lesion_thresholds():
    # Hue 22, 23 and 60 at full saturation; then saturation 72 and 71 at hue 0.
    colours = [[255, 187, 0], [255, 196, 0], [0, 255, 0], [255, 183, 183], [255, 184, 184]]
    assert azim_lesion(np.array([colours], np.uint8)).tolist() == [
        [True, False, False, True, False]
    ]
