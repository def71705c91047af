import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handlens.descriptors import dinov2_embedding, small_marks
from handlens.descriptors.close_ups import close_ups_of
from handlens.descriptors.marks import mark_places
from handlens.support.errors import HandlensError
from tests.helpers import scene

LINE = "marks_bright_line2_contrast_strongest"


def blank():
    return np.full((256, 256, 3), 100, np.uint8)


@settings(max_examples=25)
@given(st.integers(0, 179), st.integers(70, 180), st.integers(70, 180))
def test_a_scratch_is_found_at_any_angle_and_place(degrees, row, column):
    reach, middle = 45 * np.exp(1j * np.radians(degrees)), complex(column, row)
    ends = [(round(end.real), round(end.imag)) for end in (middle - reach, middle + reach)]
    plate = cv2.line(blank(), *ends, (180,) * 3, 2)
    marks = small_marks(plate)
    assert marks[LINE] > 30 > 3 * marks[LINE.replace("bright", "dark")]
    tile = np.argwhere(mark_places(plate)[marks.names.index(LINE)])[0]
    assert abs(complex(*(16 * tile[::-1] + 8)) - middle) < 45


def test_an_edge_is_no_line_and_a_spot_is_named_by_its_shade():
    plate = blank()
    plate[:, 128:] = 200
    assert small_marks(plate)[LINE] == 0
    marks = small_marks(cv2.circle(blank(), (90, 90), 2, (160, 70, 100), -1))
    assert marks["marks_red_spot4_contrast_strongest"] > 20
    assert marks["marks_green_spot4_contrast_strongest"] == 0


def test_close_ups_are_taken_of_the_spots():
    places, plate = [(40, 700), (300, 300), (590, 10), (500, 500)], cv2.resize(blank(), (800, 600))
    for row, column in places:
        cv2.circle(plate, (column, row), 3, (150, 60, 30), -1)
    joined, windows = close_ups_of(plate)
    assert joined.shape == (224, 224, 3)
    for row, column in places:
        assert (
            sum(
                one.start <= row < one.stop and other.start <= column < other.stop
                for one, other in windows
            )
            == 1
        )


@pytest.mark.parametrize("depth", [4, 8])
def test_fewer_blocks_give_the_same_values_as_in_the_whole_network(weights, depth):
    whole, part = dinov2_embedding(scene()).as_dict(), dinov2_embedding(scene(), depth=depth)
    assert len(part) == 192 * depth
    np.testing.assert_allclose(part.values, [whole[name] for name in part.names], atol=1e-5)
    with pytest.raises(HandlensError, match="depth must be 4, 8 or 12"):
        dinov2_embedding(scene(), depth=depth + 1)
