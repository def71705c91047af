"""Splitting a card, and saying whose each sitting is."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handlens.ortho.naming import Named
from handlens.ortho.patients import names_a_patient, patients_of
from handlens.ortho.sittings import split_sittings
from handlens.ortho.smiles import with_paired_smiles
from handlens.photos.source import PhotoFile


def card(text, folder="card", start=0, dated=True):
    """A letter is a view, 20 s after the last; "," adds two minutes, "|" twenty, "?" is no view."""
    photos, clock = [], 1.8e9 + start
    for sign in text:
        clock += {",": 120, "|": 1200}.get(sign, 20)
        if sign not in ",|":
            photo = PhotoFile(f"{folder}/IMG_{len(photos) + 1}.jpg")
            photos.append(
                Named(
                    photo,
                    "unfamiliar" if sign == "?" else "ok",
                    view=sign,
                    taken=clock if dated else None,
                )
            )
    return photos


def split(photos):
    return [
        "".join(photo.view for photo in sitting.photos) for sitting in split_sittings(photos, 10)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("abcdefgh|abcdefgh", ["abcdefgh"] * 2),
        ("abcdefghabcdefgh", ["abcdefgh"] * 2),
        ("abcdefghhgfedcba", ["abcdefghh", "gfedcba"]),
        ("abcdefgh,hgfedcba", ["abcdefgh", "hgfedcba"]),
        ("bcdefgh,abcdefgh", ["bcdefgh", "abcdefgh"]),
        ("ab,ab,ab", ["ab"] * 3),
        ("aaab?bcdeefgh", ["aaab?bcdeefgh"]),
        ("ababcdefgh", ["ababcdefgh"]),
        ("abcdefgha", ["abcdefgha"]),
        ("abcdefgh,,,a", ["abcdefgh", "a"]),
        ("abc,,,defgh", ["abcdefgh"]),
    ],
)
def test_a_card_is_cut_at_pauses_and_where_the_views_start_again(text, expected):
    assert split(card(text)[::-1]) == expected


def test_without_dates_the_file_numbers_give_the_order():
    assert split(card("abcdefghabcdefgh", dated=False)[::-1]) == ["abcdefgh"] * 2


def test_two_undated_cards_with_the_same_numbers_stay_two_sittings():
    assert split(card("abcd", dated=False) + card("abcdefgh", dated=False)) == ["abcd", "abcdefgh"]
    alike = [replace(photo, photo=PhotoFile("image.jpg")) for photo in card("abcd", dated=False)]
    assert split(alike) == ["abcd"]


@given(
    st.lists(
        st.permutations("abcdefgh").flatmap(
            lambda order: st.integers(1, 8).map(lambda n: "".join(order[:n]))
        ),
        min_size=2,
        max_size=4,
    )
)
def test_two_patients_who_share_a_view_are_never_merged_silently(patients):
    photos = card(",".join(patients))
    owner = dict(
        zip(map(id, photos), (at for at, shots in enumerate(patients) for _ in shots), strict=True)
    )
    sittings = split_sittings(photos, 10)
    assert sum(len(sitting.photos) for sitting in sittings) == len(photos)
    for sitting in sittings:
        assert (
            len({owner[id(photo)] for photo in sitting.photos}) == 1
            or sitting.doubts
            or len(sitting.views) == len(sitting.photos)
        )


def test_a_cameras_new_folder_does_not_end_a_sitting_but_any_other_does():
    assert split(card("abcd", "DCIM/100CANON") + card("efgh", "DCIM/101CANON", 80)) == ["abcdefgh"]
    assert split(card("abcd", "one") + card("efgh", "two", 80)) == ["abcd", "efgh"]


def test_which_folder_names_are_patients():
    assert all(
        map(
            names_a_patient,
            ["Family name", "patient 12", "10234", "P-07", "104abcde", "李", "X 2027-01-02"],
        )
    )
    others = [
        "card 2",
        "100CANON",
        "DCIM",
        "2027-01-02",
        "20270102",
        "02.01.2027",
        "2027",
        "face-front",
        "New folder (2)",
        "EOS_DIGITAL",
        "T0",
        "before",
        "202701__",
        "202701_a",
        "OpenCamera",
        "Memory card",
    ]
    assert not any(map(names_a_patient, others))


@pytest.mark.parametrize(
    ("photos", "given", "expected"),
    [
        (card("abc", "in/P1") + card("abc", "in/P2/2027-01-15", 500), None, ["P1", "P2"]),
        (card("abc", "in/P1") + card("abc", "in/P1", 10**6), None, ["P1", "P1"]),
        (card("abc|abc", "in/Busy day"), None, [None, None]),
        (card("abc", "in/LABEL/DCIM/100CANON"), None, [None]),
        (card("abc|abc", "in"), "P1", [None, None]),
        (card("abc|def", "in"), "P1", ["P1", "P1"]),
        (card("abc", "in") + card("abc", "in", 10**6), "P1", [None, "P1"]),
        (
            card("abc", "in/DCIM/100CANON") + card("abc", "in/DCIM/101CANON", 10**6),
            "P1",
            [None, "P1"],
        ),
        (card("abc", "in/10070115") + card("abc", "in/10170126", 10**6), "P1", [None, "P1"]),
        (card("abc", "in/P1") + card("abc", "in/P1", 10**6), "P1", ["P1", "P1"]),
        (card("abc", "in/first") + card("abc", "in/final", 10**6), "P1", ["P1", "P1"]),
        (
            card("abc", "in/DCIM/202701__") + card("abc", "in/DCIM/202701__", 10**6),
            None,
            [None, None],
        ),
        (card("abc", "in/10070115"), None, [None]),
        (card("abc", "in/10070116"), None, ["10070116"]),
        (card("abc,,,a", "in"), "P1", ["P1", None]),
        (card("abc,,,a", "in/P1"), None, ["P1", "P1"]),
    ],
)
def test_whose_a_sitting_is(photos, given, expected):
    assert [
        name for name, _ in patients_of(split_sittings(photos, 10), [Path("in")], given)
    ] == expected


@pytest.mark.parametrize(
    ("odds", "expected"),
    [
        ([-4, -0.5], ["face-front", "face-front-smile"]),  # a faint smile
        ([4, 1], ["face-front-smile", "face-front"]),  # a face that half smiles at rest
        ([-2, -1], ["face-front"] * 2),  # retakes
        ([-8, -4], ["face-front"] * 2),
        ([-4, -0.5, -4], ["face-front"] * 3),
    ],
)
def test_of_two_photos_of_a_pose_the_clearly_more_smiling_is_the_smile(odds, expected):
    photos = [
        Named(PhotoFile(""), "ok", view="face-front" + "-smile" * (doubt > 0), smile=doubt)
        for doubt in odds
    ]
    assert [photo.view for photo in with_paired_smiles(photos)] == expected
