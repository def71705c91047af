import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handlens.leaf.diseases import disease_named
from handlens.leaf.finding import outline_leaves
from handlens.leaf.grades import SCALES, chosen_scale
from handlens.leaf.outline import find_leaves
from handlens.leaf.severity import measure_blades
from handlens.leaf.subject import largest_leaf
from tests.helpers import SEEDS, decode, encoded, gap, scene
from tests.leaf.drawing import LESIONS, PAPERS, draw_leaf, mask_of, photograph

pytestmark = pytest.mark.usefixtures("weights")


def blades(picture):
    return measure_blades(outline_leaves(picture))


@settings(max_examples=25)
@given(
    st.sampled_from([0, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.9, 1]),
    st.sampled_from(list(LESIONS)),
    st.sampled_from(list(PAPERS)),
    SEEDS,
)
def test_severity_is_within_two_points_or_a_tenth(share, kind, paper, seed):
    if kind == "smut":  # never the whole leaf, and not to be seen on black
        share, paper = min(share, 0.15), paper.replace("black", "white")
    leaf, lesions = draw_leaf(share, kind, seed)
    (blade,) = blades(
        decode(encoded(photograph([(leaf, lesions)], kind, paper, seed), "JPEG", quality=92))
    )
    assert blade.affected_percent == pytest.approx(100 * lesions.sum() / leaf.sum(), rel=0.1, abs=2)
    assert (blade.lesion_count == 0) == (share == 0)


def test_count_length_and_the_frame():
    leaf = draw_leaf(0)[0]
    lesions = np.zeros(leaf.shape, np.uint8)
    for column, half in ((300, 10), (600, 60), (900, 15)):
        cv2.ellipse(lesions, (column, 200), (half, 8), 10, 0, 360, 1, -1)
    picture = photograph([(leaf, lesions > 0)])
    (whole,), (cut,) = blades(picture), blades(picture[:, :1000].copy())
    assert (whole.lesion_count, whole.cut_by_frame, cut.cut_by_frame) == (3, False, True)
    assert whole.longest_lesion == pytest.approx(121, abs=4)


def test_leaves_are_numbered_down_the_page_and_a_label_is_none():
    picture = photograph(
        [draw_leaf(share, middle=(600, row)) for share, row in ((0.3, 290), (0.1, 100))]
    )
    picture[20:80, 10:70] = 30, 40, 200
    assert [round(blade.affected_percent, -1) for blade in blades(picture)] == [10, 30]


def test_the_colour_rule_finds_no_leaf_without_a_plain_background():
    leaf = draw_leaf(0.1)
    field = np.where(leaf[0][:, :, None], photograph([leaf]), scene(0, 400, 1200))
    for picture in (field, photograph([leaf])[170:230, 400:800], np.full((9, 9, 3), 200, np.uint8)):
        assert find_leaves(picture.copy()) is None


def ruler(picture, colour):
    picture[270:350, 150:1050] = colour
    picture[270:295, 160:1040:12] = 20


def card(picture, colour):
    picture[240:380, 400:700] = colour


@pytest.mark.parametrize(
    ("thing", "colour"),
    [
        (ruler, (205, 165, 100)),
        (ruler, (150, 152, 156)),
        (card, (70, 140, 50)),
        (card, (220, 60, 50)),
    ],
)
@pytest.mark.parametrize("paper", ["white", "blue"])
def test_rulers_and_cards_are_no_leaves(thing, colour, paper):
    for leaves in ([], [draw_leaf(0.1, middle=(600, 110))]):
        thing(picture := photograph(leaves, paper=paper), colour)
        found = [blade.affected_percent for blade in blades(picture) if not blade.doubt]
        assert found == pytest.approx([10] * len(leaves), abs=1.5)


@pytest.mark.parametrize("paper", [(255, 255, 255), (0, 0, 255), (0, 0, 0)])
def test_leaves_on_a_pure_colour_are_measured(paper):
    leaves = [
        draw_leaf(share, middle=(600, row)) for share, row in ((0.05, 70), (0.2, 200), (0, 330))
    ]
    picture = np.where(mask_of(leaves)[..., None], photograph(leaves), np.uint8(paper))
    found = [blade.affected_percent for blade in blades(picture) if not blade.doubt]
    assert found == pytest.approx([5, 20, 0], abs=1.5)


def test_the_cut_out_leaf_does_not_depend_on_pose_size_or_paper():
    leaf = draw_leaf(0.1)
    level = largest_leaf(photograph([leaf]))["frame"].picture
    upright = cv2.resize(np.rot90(photograph([leaf], paper="blue")), None, fx=0.8, fy=0.8)
    other = cv2.resize(largest_leaf(upright)["frame"].picture, level.shape[1::-1])
    assert min(gap(turned, level) for turned in (other, np.rot90(other, 2))) < 10


@pytest.mark.parametrize(
    ("disease", "grades"),
    [
        (
            "bacterial-blight",
            {0: 0, 0.3: 1, 5.49: 1, 5.5: 3, 12: 3, 13: 5, 25.4: 5, 26: 7, 50: 7, 51: 9, 100: 9},
        ),
        (
            "brown-spot",
            {0: 0, 0.99: 1, 1: 2, 3.4: 2, 3.5: 3, 6: 4, 11: 5, 16: 6, 26: 7, 51: 8, 75.5: 9},
        ),
        ("leaf-smut", {10: None}),
    ],
)
def test_grades(disease, grades):
    assert {percent: SCALES[disease].grade(percent) for percent in grades} == grades


def test_only_the_right_disease_gets_a_scale():
    names = ["Bacterial leaf blight", "Brown_Spot", "Sheath blight", "Narrow brown spot"]
    assert [disease_named(name) for name in names] == ["bacterial-blight", "brown-spot", None, None]


def test_blasts_low_grades_go_by_the_longest_lesion():
    cases = {(0, None): 0, (1, None): None, (1, 0.5): 1, (1, 2): 2, (3.4, 3): 4, (3.5, None): 5}
    cases |= {(11, 0.5): 6, (26, None): 7, (75, None): 8, (76, None): 9}
    assert {case: SCALES["blast"].grade(*case) for case in cases} == cases


@given(st.floats(0, 100), st.floats(0, 100))
def test_a_users_scale_rises_and_keeps_its_fractions(one, other):
    scale = chosen_scale(None, "1=0.5, 2=10; 5=100%")
    assert [scale.grade(percent) for percent in (0, 0.5, 0.51, 10, 10.01)] == [0, 1, 2, 2, 5]
    assert scale.grade(min(one, other)) <= scale.grade(max(one, other))
