"""Moving, splitting, merging, renaming and deleting, and undoing each."""

import pytest

import handlens
from handlens.ortho.amendments import Amendments
from handlens.ortho.framing import Framing
from handlens.ortho.ledger import Patient
from handlens.ortho.records import amend_records
from tests.helpers import write
from tests.ortho.coloured import USUAL, VISIT, files, mark_in, shoot

pytestmark = pytest.mark.usefixtures("by_colour")
SIDES = ["intraoral-left", "intraoral-right"]


@pytest.fixture
def ids(by_colour, tmp_path, out):
    """P1 has a full visit with a retake, and P2 two photos of the same day. Returns P1's ids."""
    shoot(tmp_path / "in/P1", [*USUAL, USUAL[-1]])
    shoot(tmp_path / "in/P2", USUAL[:2], 3600)
    visit = handlens.sort_records(tmp_path / "in", out).visits[0]
    return [entry.id for entry in sorted(visit.entries, key=lambda entry: entry.taken)]


def amended(out, **changes):
    return amend_records(out, Amendments(**changes)).visits


def sizes(visits):
    return [(visit.patient, visit.name[8:], len(visit.entries)) for visit in visits]


CHANGES = {
    "a photo moved": (lambda ids: {"photos": {ids[4]: "p2"}}, [("P1", "02", 8), ("P2", "02", 3)]),
    "a split": (
        lambda ids: {"splits": [ids[6]]},
        [("P1", "02", 6), ("P2", "02", 2), (None, "02", 3)],
    ),
    "named alike": (
        lambda _: {"patients": {VISIT: "P2"}},
        [("P2", "02", 2), ("P2", "02 (2)", 9)],
    ),
    "merged": (lambda _: {"merges": {"P2/2027-01-02": VISIT}}, [("P1", "02", 11)]),
    "renamed": (
        lambda _: {"details": {"P1": Patient("Q/1.", "7")}},
        [("P2", "02", 2), ("Q/1.", "02", 9)],
    ),
    "capitals": (lambda _: {"patients": {VISIT: "p1"}}, [("P2", "02", 2), ("p1", "02", 9)]),
    "deleted": (lambda _: {"deleted": ["P1"]}, [("P2", "02", 2)]),
    "sides": (lambda _: {"mirrors": {VISIT: SIDES}}, [("P1", "02", 9), ("P2", "02", 2)]),
    "views swapped": (
        lambda ids: {"views": {ids[0]: USUAL[1], ids[1]: USUAL[0]}},
        [("P1", "02", 9), ("P2", "02", 2)],
    ),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_is_made_and_can_be_undone(out, ids, name):
    def kept():
        return {file: content for file, content in files(out).items() if "sheet" not in file}

    before, (changes, expected) = kept(), CHANGES[name]
    assert sizes(amended(out, **changes(ids))) == expected
    assert kept() != before
    assert {path.name for path in out.glob("[!.]*/")} == {
        row.split(b"/")[0].decode() for row in kept()["manifest.csv"].splitlines()[1:]
    }
    amend_records(out, undoing=True)
    after = kept()
    after.pop("sittings.csv", None)
    assert after.keys() == before.keys()
    assert all(after[file] == before[file] for file in before if not file.endswith(".html"))
    with pytest.raises(handlens.HandlensError, match="nothing to undo"):
        amend_records(out, undoing=True)


def test_a_deleted_patient_is_erased_by_the_next_change(out, ids):
    amended(out, details={"P1": Patient("Secret", born="2014-03-09")})
    photo = (out / "Secret/2027-01-02/intraoral-upper.jpg").read_bytes()
    amended(out, deleted=["Secret"])
    amend_records(out)
    left = [path.read_bytes() for path in out.rglob("*") if path.is_file()]
    assert not any(own == photo or b"Secret" in own or b"2014-03-09" in own for own in left)


def test_the_chosen_retake_and_a_frame_by_hand_reach_the_sheet(out, ids):
    for photo in ids[-2:]:
        assert amended(out, chosen=[photo])[0].shown["intraoral-left"].id == photo
    amended(out, framings={ids[-1]: Framing(1, 0, (-0.3, 0.1, 0.1, 0.5))})
    assert mark_in(out / VISIT / "sheet.jpg", 2, 2) == "bottom left"
    amended(out, framings={ids[-1]: "automatic"})
    assert mark_in(out / VISIT / "sheet.jpg", 2, 2) == "top left"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"deleted": ["P1"]}, "not a copy made by handlens"),
        ({"patients": {VISIT: "P3"}}, "not a copy made by handlens"),
        ({"merges": {"P2/2027-01-02": VISIT}, "deleted": ["P9"]}, "'P9' is no longer there"),
        ({"details": {"P2": Patient("P2", born="9/3/14")}}, "not a date of birth"),
        ({"patients": {VISIT: "unnamed-1"}}, "needs a name"),
    ],
)
def test_a_change_that_cannot_be_made_whole_is_not_made_at_all(out, ids, changes, message):
    write(out / VISIT / "cast-left.jpg", (out / VISIT / "sheet.jpg").read_bytes() + b"0")
    amend_records(out)
    before = files(out)
    with pytest.raises(handlens.HandlensError, match=message):
        amended(out, **changes)
    assert files(out) == before
