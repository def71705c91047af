"""Filing, correcting and laying out. Here a picture's colour tells its view, not the head."""

import shutil
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

import handlens
from handlens.ortho import archive
from handlens.ortho.amendments import Amendments
from handlens.ortho.records import amend_records
from handlens.ortho.settings import read_settings, save_setting
from handlens.photos.find import gather
from tests.faults import close_folder, hold_open
from tests.helpers import encoded, write
from tests.ortho.coloured import USUAL, VISIT, edit, files, mark_in, shoot, shot, table
from tests.ortho.drawing import save_shot

pytestmark = pytest.mark.usefixtures("by_colour")


def test_a_visit_is_copied_unchanged_with_its_manifest_and_sheets(cli, card, out):
    before = files(card)
    rows = cli("ortho", card, "-o", out, "--patient", "P1", "--json").json
    assert [(row["label"], row["status"]) for row in rows] == [(view, "ok") for view in USUAL]
    found = files(out)
    assert files(card) == before
    assert [found[f"{VISIT}/{view}.jpg"] for view in USUAL] == [
        before[f"IMG_{at}.JPG"] for at in range(1, 9)
    ]
    codes = {row["view"]: row["ada_code"] for row in table(out / "manifest.csv")}
    assert [codes[view] for view in USUAL] == [
        "EV01",
        "EV15",
        "EV19",
        "IV25",
        "IV27",
        "IV01",
        "IV07",
        "IV18",
    ]
    for name in ("sheet.jpg", "sheet.pdf"):
        assert b"CameraMaker" not in found[f"{VISIT}/{name}"]
    assert not Image.open(out / VISIT / "sheet.jpg").getexif()
    page = np.asarray(Image.open(out / VISIT / "sheet.jpg"))
    reds = [
        page[row - 40 : row + 40, column - 40 : column + 40, 0].mean()
        for row in (460, 1210, 1870)
        for column in (560, 1580, 2590)
    ]
    assert [round(red / 20) for red in reds[:4] + reds[5:]] == list(range(8))


def test_a_dry_run_writes_nothing_and_its_plan_comes_true(card, out):
    plan = handlens.sort_records(card, out, patient="P1", dry_run=True).rows
    assert not out.exists()
    assert handlens.sort_records(card, out, patient="P1").rows == plan


def test_a_second_run_changes_nothing(card, out):
    handlens.sort_records(card, out, patient="P1")
    first, stamp = files(out), (out / VISIT / "sheet.jpg").stat().st_mtime_ns
    shutil.copy(card / "IMG_1.JPG", card / "IMG_1 copy.JPG")
    assert not any(row.added for row in handlens.sort_records(card, out, patient="p1").rows)
    assert files(out) == first
    assert (out / VISIT / "sheet.jpg").stat().st_mtime_ns == stamp


@pytest.mark.parametrize(
    ("start", "visit"), [(86400, "2027-01-03"), (7200, "2027-01-02 (2)"), (None, "undated")]
)
def test_a_second_card_with_the_same_names_is_a_visit_of_its_own(card, out, tmp_path, start, visit):
    handlens.sort_records(card, out, patient="P1")
    first = files(out / VISIT)
    shoot(tmp_path / "other", start=start, first=1 if start else 11)
    assert {
        row.visit for row in handlens.sort_records(tmp_path / "other", out, patient="P1").rows
    } == {visit}
    assert files(out / VISIT) == first


@pytest.mark.parametrize("survivors", [0, 3, 8])
def test_a_killed_run_is_completed_by_the_next(card, out, tmp_path, monkeypatch, survivors):
    handlens.sort_records(card, tmp_path / "whole", patient="P1")
    real, calls = archive.copy_to, []

    def dying(*arguments):
        if len(calls) < survivors:
            calls.append(real(*arguments))
        if len(calls) == survivors:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(archive, "copy_to", dying)
        with pytest.raises(KeyboardInterrupt):
            handlens.sort_records(card, out, patient="P1", jobs=1)
    handlens.sort_records(card, out, patient="P1")
    assert files(out) == files(tmp_path / "whole")


def test_retakes_are_kept_the_sharpest_is_marked_and_gaps_are_listed(tmp_path, out):
    for number, blur in enumerate((2, 0, 4)):
        save_shot(tmp_path / f"P1/{number}.jpg", shot("face-front", number, blur), number)
    shoot(tmp_path / "P1", ["unsure", "face-three-quarter-left"], 20)
    records = handlens.sort_records(tmp_path / "P1", out)
    assert [Path(row.file).relative_to(out / VISIT).as_posix() for row in records.rows] == [
        "face-front-2.jpg",
        "face-front.jpg",
        "face-front-3.jpg",
        "review/IMG_1.jpg",
        "face-three-quarter-left.jpg",
    ]
    assert [row.sharpest for row in records.rows[:3]] == [False, True, False]
    assert (records.rows[-1].label, records.rows[-1].ada_code) == ("face-three-quarter", "EV29")
    assert records.visits[0].missing == [view for view in USUAL if view != "face-front"]
    assert b"/Count 2" in (out / VISIT / "sheet.pdf").read_bytes()
    sheet = (out / VISIT / "sheet.jpg").read_bytes()
    edit(out / "manifest.csv", "file", {"face-front-3.jpg": {"chosen": "x"}})
    handlens.sort_records([], out)
    assert (out / VISIT / "sheet.jpg").read_bytes() != sheet


def test_a_whole_days_card_stays_apart_until_the_table_names_it(card, out):
    shoot(card, start=200, first=9)
    records = handlens.sort_records(card, out, patient="P1")
    assert [(row.sitting, row.patient) for row in records.rows if row.label == "face-front"] in (
        [(1, None), (2, None)],
        [(2, None), (1, None)],
    )
    first, second = (row["sitting"] for row in table(out / "sittings.csv"))
    edit(out / "sittings.csv", "sitting", {first: {"patient": "../=P/2"}})
    handlens.sort_records(card, out)
    assert sorted(path.name for path in out.iterdir() if path.is_dir()) == [
        ".handlens",
        "_._=P_2",
        second,
    ]
    assert len(files(out / "_._=P_2/2027-01-02")) == 10
    assert [row["sitting"] for row in table(out / "sittings.csv")] == [second]


def test_corrections_in_the_manifest_survive_and_rebuild_the_sheet(card, out):
    shoot(card, ["unsure"], 170, 9)
    handlens.sort_records(card, out, patient="P1")
    before = files(out / VISIT)
    swap = {
        "intraoral-left.jpg": {"view": "Intraoral right"},
        "intraoral-right.jpg": {"view": "intraoral-left"},
    }
    edit(
        out / "manifest.csv",
        "file",
        swap | {"IMG_9.jpg": {"view": "cast-front"}, "face-front.jpg": {"view": "discard"}},
    )
    for _ in range(2):
        rows = handlens.sort_records(card, out, patient="P1").rows
        after = files(out / VISIT)
        assert after["intraoral-right.jpg"] == before["intraoral-left.jpg"]
        assert after["intraoral-left.jpg"] == before["intraoral-right.jpg"]
        assert after["cast-front.jpg"] == before["review/IMG_9.jpg"]
        assert after["discarded/IMG_2.jpg"] == before["face-front.jpg"]
        assert len(after) == len(before)
        assert after["sheet.jpg"] != before["sheet.jpg"]
        assert (rows[-1].label, rows[-1].status, rows[-1].corrected) == ("cast-front", "ok", True)


def test_renaming_moving_and_editing_files_are_corrections_too(card, out):
    handlens.sort_records(card, out, patient="P1")
    (out / VISIT / "face-front.jpg").rename(out / VISIT / "face-profile-left.jpg")
    save_shot(out / VISIT / "intraoral-front.jpg", shot("intraoral-front", 99))
    handlens.sort_records([], out)
    (out / "P1").rename(out / "P2")
    rows = handlens.sort_records(card, out, patient="P1").rows
    assert not any(row.added for row in rows)
    assert (rows[1].label, rows[1].patient) == ("face-profile-left", "P2")
    assert not (out / "P1").exists()
    assert len(files(out / "P2")) == 11


def test_a_sheet_that_the_user_changed_and_their_own_photos_stay(card, out):
    handlens.sort_records(card, out, patient="P1")
    annotated = save_shot(out / VISIT / "sheet.jpg", shot("face-front", 5)).read_bytes()
    save_shot(out / VISIT / "face-profile-left.jpg", shot("face-front", 6))
    handlens.sort_records([], out)
    assert (out / VISIT / "sheet.jpg").read_bytes() == annotated
    assert (out / VISIT / "sheet-2.jpg").exists()
    edit(out / "manifest.csv", "file", {"face-profile-left.jpg": {"view": "face-front"}})
    with pytest.raises(handlens.HandlensError, match="rename it yourself"):
        handlens.sort_records([], out)


def test_mirror_shots_are_flipped_to_the_true_side_on_the_sheet_only(tmp_path, out):
    shots = shoot(
        tmp_path / "P1", ["intraoral-upper", "turned", "intraoral-left", "intraoral-front"]
    )
    handlens.sort_records(tmp_path / "P1", tmp_path / "direct")
    direct = tmp_path / "direct" / VISIT / "sheet.jpg"
    assert [mark_in(direct, *cell) for cell in ((1, 0), (1, 2), (2, 2))] == [
        "top left",
        "bottom right",
        "top left",
    ]
    write(
        out / "clinic.toml",
        b'\xef\xbb\xbfmirror = ["intraoral-upper", "intraoral-lower",\r\n'
        b'"intraoral-left", "intraoral-right"]\r\n',
    )
    handlens.sort_records(tmp_path / "P1", out)
    corners = [
        mark_in(out / VISIT / "sheet.jpg", *cell) for cell in ((1, 0), (1, 2), (2, 0), (2, 1))
    ]
    assert corners == ["top right", "bottom left", "top right", "top left"]
    assert (out / VISIT / "intraoral-right.jpg").read_bytes() == shots[2].read_bytes()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("clinic.toml", b"mirror = [upper", "has a mistake"),
        ("clinic.toml", b"mirrors = []", "no setting 'mirrors'"),
        ("clinic.toml", b'mirror = "uper"', "intraoral-upper"),
        ("clinic.toml", b'mirror = "intraoral-left"', "both or neither"),
        ("clinic.toml", b'gap_minutes = "x"', "a number"),
        ("manifest.csv", b"my,own\n1,2", "not from handlens"),
        (".handlens/ledger.json", b"{", "is damaged"),
    ],
)
def test_a_bad_file_in_the_folder_gets_one_line_and_stays(cli, card, out, name, content, message):
    write(out / name, content)
    assert message in cli("ortho", card, "-o", out).error
    assert (out / name).read_bytes() == content


def test_records_inside_the_card_are_not_read_again_and_the_reverse_is_refused(cli, card):
    for _ in range(2):
        assert len(cli("ortho", card, "-o", card / "records", "--json").json) == 8
    assert cli("ortho", card, "-o", card.parent).status == 2


def test_the_progress_page_slides_between_any_two_visits(tmp_path, out, opened):
    for day in range(3):
        shoot(tmp_path / "P1", USUAL[:2], 86400 * day, 1 + 2 * day)
    handlens.sort_records(tmp_path / "P1", out, patient="a & 'b'")
    page = opened(out / "a & 'b'/progress.html")
    assert page.inner_text("h1") == "a & 'b'"
    view = page.locator(".view").first
    pictures = [image.get_attribute("src") for image in view.locator(".visits img").all()]
    view.get_by_label("Before", exact=False).first.select_option("2027-01-03")
    assert [image.get_attribute("src") for image in view.locator(".wipe img").all()] == pictures[1:]
    view.locator("input").press("Home")
    assert (
        view.locator(".wipe img").last.evaluate("own => getComputedStyle(own).clipPath")
        == "inset(0px 0px 0px 0%)"
    )


def test_another_name_for_filed_photos_moves_nothing_and_says_so(card, out):
    handlens.sort_records(card, out, patient="1042")
    before, again = files(out), handlens.sort_records(card, out, patient="1043")
    assert files(out) == before
    assert any("already filed under 1042, not 1043" in note for note in again.notes)


def test_a_visit_given_to_another_patient_leaves_nothing_behind(card, out, tmp_path):
    handlens.sort_records(card, out, patient="1024")
    for old in ("1024", "1042"):
        amend_records(out, Amendments(patients={f"{old}/2027-01-02": "1042"}))
    handlens.sort_records(card, tmp_path / "right", patient="1042")
    assert files(out).keys() == files(tmp_path / "right").keys()
    assert table(out / "manifest.csv") == table(tmp_path / "right/manifest.csv")
    moved, right = (
        np.asarray(Image.open(folder / "1042/2027-01-02/sheet.jpg"), int)[1000:1400, 1300:1900]
        for folder in (out, tmp_path / "right")
    )
    assert np.ptp(right) > 200  # the name is here
    np.testing.assert_allclose(moved, right, atol=10)
    assert not (out / "1024").exists()


def test_a_letter_that_no_font_has_is_named(card, out, caplog):
    handlens.sort_records(card, out / "a", patient="Nguyễn Ωμέγα محمد शर्मा")
    assert "lack letters" not in caplog.text
    handlens.sort_records(card, out / "b", patient="12\U00013000")
    assert "lack letters" in caplog.text


def test_records_in_a_photo_folder_are_photos_only_when_they_are_asked_for(card):
    out = card / "records"
    handlens.sort_records(card, out, patient="P1")
    (out / "P1").rename(out / "P2")
    mine = write(out / "P2/radiograph.png")
    assert {Path(photo.path) for photo in gather(card)} == {*card.glob("*.JPG"), mine}
    for folder in (out, out / "P2", out / "P2/2027-01-02"):
        assert {Path(photo.path).stem for photo in gather(folder)} - {mine.stem} == {*USUAL}
    assert f"Not sorted: '{mine}'" in handlens.sort_records(card, out, dry_run=True).notes[0]


def test_photos_that_go_or_change_before_they_are_copied_are_named(card, out, monkeypatch):
    shutil.copy(card / "IMG_3.JPG", card / "IMG_3_again.JPG")
    real = archive.Archive.save

    def meddling(self):
        for name in ("IMG_1.JPG", "IMG_3.JPG"):
            (card / name).unlink(missing_ok=True)
        write(card / "IMG_2.JPG")
        real(self)

    monkeypatch.setattr(archive.Archive, "save", meddling)
    records = handlens.sort_records(card, out, patient="P1")
    assert [(row.status, row.added) for row in records.rows] == [
        *[("unreadable", False)] * 3,
        *[("ok", True)] * 6,
    ]
    assert [row.reason[:10] for row in records.rows[:2]] == ["no such fi", "it changed"]
    assert records.visits[0].missing == USUAL[:2]
    assert {row["view"] for row in table(out / "manifest.csv")} == {*USUAL[2:]}


def test_a_closed_folder_among_the_records_is_named_and_not_forgotten(
    card, out, tmp_path, monkeypatch, caplog
):
    handlens.sort_records(card, out, patient="P1")
    before = files(out / "P1")
    shoot(tmp_path / "other", USUAL[:1], start=86400)
    with monkeypatch.context() as patch:
        closed = [close_folder(patch, path) for path in (out / "P1", tmp_path / "other/private")]
        added, shut = handlens.sort_records(tmp_path / "other", out, patient="P2").rows
    assert (added.added, shut.path, shut.status) == (True, str(closed[1]), "unreadable")
    assert f"Skipped {closed[0]}: the folder cannot be opened" in caplog.text
    assert files(out / "P1") == before
    assert [bool(row["source"]) for row in table(out / "manifest.csv")] == [True] * 9


def test_a_rerun_clears_what_a_killed_run_left_in_any_patients_folder(tmp_path, out):
    shoot(tmp_path / "P1", USUAL[:1])
    left = write(out / f"P9/2020-01-01/.handlens-{'0' * 32}.partial")
    handlens.sort_records(tmp_path / "P1", out, dry_run=True)
    assert left.exists()
    handlens.sort_records(tmp_path / "P1", out)
    assert not left.exists()


@pytest.mark.parametrize("name", ["manifest.csv", "sittings.csv"])
def test_a_table_that_is_open_in_excel_stops_the_run_before_it_starts(card, out, monkeypatch, name):
    (out / ".handlens").mkdir(parents=True)
    hold_open(monkeypatch, write(out / name, b"id,file,view,sitting,patient"))
    with pytest.raises(handlens.HandlensError, match=f"{name}: .* such as Excel"):
        handlens.sort_records(card, out)
    assert list(files(out)) == [name]
    assert len(handlens.sort_records(card, out, dry_run=True).rows) == 8


def test_the_next_patients_photo_waits_for_a_name_and_stays_off_the_sheet(card, out):
    save_shot(card / "IMG_9.JPG", shot("face-front", 99), 140 + 360)
    for photos in (card, card, []):
        visits = handlens.sort_records(photos, out, patient="P1").visits
        assert [(visit.patient, len(visit.entries)) for visit in visits] == [("P1", 8), (None, 1)]
    (visit,) = amend_records(
        out, Amendments(merges={f"{visits[1].folder}/2027-01-02": VISIT})
    ).visits
    assert len(visit.entries) == 9


def test_a_name_is_one_patient_however_its_accents_are_stored(tmp_path, out):
    for day, form in enumerate(("NFC", "NFD")):
        shoot(tmp_path / form, start=86400 * day)
        (visit,) = handlens.sort_records(tmp_path / form, out).visits
        name = unicodedata.normalize(form, "Número 7")
        visits = amend_records(
            out, Amendments(patients={f"{visit.folder}/{visit.name}": name})
        ).visits
    assert [visit.patient for visit in visits] == ["Número 7"] * 2


@pytest.mark.parametrize("original", [None, "0000:00:00 00:00:00", "    :  :     :  :  "])
@pytest.mark.parametrize("tag", ["DateTimeDigitized", "DateTime"])
def test_another_date_stands_in_for_the_original(tmp_path, out, original, tag):
    exif = Image.Exif()
    details = exif.get_ifd(ExifTags.IFD.Exif)
    (exif if tag == "DateTime" else details)[ExifTags.Base[tag]] = "2027:03:04 10:00:00"
    details.update({ExifTags.Base.DateTimeOriginal: original} if original else {})
    Image.fromarray(shot("face-front", 0)).save(tmp_path / "a.jpg", exif=exif)
    assert handlens.sort_records(tmp_path / "a.jpg", out).rows[0].visit == "2027-03-04"


def test_thumbnails_and_raw_halves_are_neither_photos_nor_errors(card, out):
    write(
        card / "MVI_9.THM",
        save_shot(card.parent / "t.jpg", shot("face-front", 9), 170).read_bytes(),
    )
    for name in ("IMG_1.CR2", "IMG_77.CR2"):
        write(card / name, b"II*\0\x10\0\0\0CR\2\0" + name.encode())
    rows = handlens.sort_records(card, out, patient="P1").rows
    assert [row.status for row in rows].count("ok") == 8
    assert [row.path for row in rows if row.status != "ok"] == [str(card / "IMG_77.CR2")]


def test_views_in_a_mirror_have_their_own_codes(card, out):
    save_setting(
        out / "clinic.toml", "mirror", ["intraoral-upper", "intraoral-left", "intraoral-right"]
    )
    handlens.sort_records(card, out, patient="P1")
    codes = {row["view"]: row["ada_code"] for row in table(out / "manifest.csv")}
    views = ("upper", "lower", "right", "left")
    assert [codes[f"intraoral-{view}"] for view in views] == ["IV24", "IV27", "IV02", "IV19"]


@pytest.mark.parametrize(
    "before", ["", 'mirror = "intraoral-lower"', 'mirror = [\n"intraoral-lower",\n]']
)
def test_saying_what_is_shot_in_a_mirror_keeps_the_other_settings(tmp_path, before):
    path = write(tmp_path / "clinic.toml", f"# ours\n{before}\ngap_minutes = 4".encode())
    save_setting(path, "mirror", ["intraoral-upper"])
    assert (read_settings(path).mirror, read_settings(path).gap_minutes) == (
        ("intraoral-upper",),
        4,
    )
    assert path.read_text().startswith("# ours")


def sheet_of(out, visit=VISIT):
    return np.asarray(Image.open(out / visit / "sheet.jpg")).astype(int)


def has_warning(page):
    return (abs(page - (255, 196, 61)).max(axis=2) < 12).sum() > 20000


def test_an_unsure_photo_fills_its_empty_place_with_a_mark_until_it_is_confirmed(tmp_path, out):
    shoot(tmp_path / "P1", ["unsure", "intraoral-front"])
    (visit,) = handlens.sort_records(tmp_path / "P1", out).visits
    assert (list(visit.stand_ins), visit.to_review) == (["face-front"], 1)
    assert has_warning(sheet_of(out))
    assert round(sheet_of(out)[420:500, 1540:1620, 0].mean() / 20) == 9
    edit(out / "manifest.csv", "file", {"IMG_1.jpg": {"view": "face-front"}})
    handlens.sort_records([], out)
    assert not has_warning(sheet_of(out))


def test_a_doubt_lasts_until_it_is_answered_and_keeps_its_photo_off_the_sheet(tmp_path, out):
    for at, (view, blur) in enumerate([("face-front", 3), (USUAL[3], 0), ("face-front", 0)]):
        save_shot(tmp_path / f"P1/{at}.jpg", shot(view, at, blur), 20 * at)
    for photos in (tmp_path / "P1", [], []):
        records = handlens.sort_records(photos, out)
        assert "2.jpg repeats face-front later on" in records.notes[0]
        assert Path(records.visits[0].shown["face-front"].source).name == "0.jpg"
    edit(out / "manifest.csv", "file", {"face-front-2.jpg": {"doubt": ""}})
    records = handlens.sort_records(tmp_path / "P1", out)
    assert not any("Check" in note for note in records.notes)
    assert Path(records.visits[0].shown["face-front"].source).name == "2.jpg"


def sources_of(visit):
    return {view: Path(entry.source).name for view, entry in visit.shown.items()}


def test_a_mirror_setting_holds_for_the_photos_that_it_is_said_of(card, out, tmp_path):
    (first,) = handlens.sort_records(card, out, patient="P1").visits
    assert sources_of(first)["intraoral-right"] == "IMG_6.JPG"
    before = files(out / VISIT)
    save_setting(out / "clinic.toml", "mirror", ["intraoral-left", "intraoral-right"])
    shoot(tmp_path / "later", start=86400)
    (later,) = handlens.sort_records(tmp_path / "later", out, patient="P1").visits
    assert sources_of(later)["intraoral-right"] == "IMG_8.JPG"
    handlens.sort_records([], out)
    assert files(out / VISIT) == before


@pytest.mark.parametrize("with_card", [False, True])
def test_a_mirror_that_is_said_afterwards_swaps_the_sides_as_it_flips_them(card, out, with_card):
    handlens.sort_records(card, out, patient="P1")
    save_setting(out / "clinic.toml", "mirror", ["intraoral-left", "intraoral-right"])
    for _ in range(2):
        (visit,) = handlens.sort_records(card if with_card else [], out).visits
        assert sources_of(visit)["intraoral-right"] == "IMG_8.JPG"
        assert mark_in(out / VISIT / "sheet.jpg", 2, 0) == "top right"
    sides = {f"intraoral-{side}.jpg": {"in_mirror": ""} for side in ("left", "right")}
    edit(out / "manifest.csv", "file", sides)
    (visit,) = handlens.sort_records(card, out).visits
    assert sources_of(visit)["intraoral-right"] == "IMG_6.JPG"
    assert mark_in(out / VISIT / "sheet.jpg", 2, 0) == "top left"


def test_a_turn_that_is_typed_in_the_manifest_outlasts_a_new_view(tmp_path, out):
    shoot(tmp_path / "P1", ["turned", "intraoral-front"])
    assert [row.turned_by for row in handlens.sort_records(tmp_path / "P1", out).rows] == [-180, 0]
    edit(out / "manifest.csv", "file", {"intraoral-front.jpg": {"turned_by": "90"}})
    handlens.sort_records([], out)
    edit(out / "manifest.csv", "file", {"intraoral-front.jpg": {"view": "intraoral-upper"}})
    handlens.sort_records([], out)
    assert mark_in(out / VISIT / "sheet.jpg", 1, 0) == "top right"
    edit(out / "manifest.csv", "file", {"intraoral-upper.jpg": {"turned_by": "left"}})
    with pytest.raises(handlens.HandlensError, match="row 3: turned_by must be a number"):
        handlens.sort_records([], out)


def test_the_logo_is_printed_and_a_new_one_redraws_the_sheet(card, out):
    for colour in ((0, 200, 200), (200, 0, 200)):
        write(out / "our logo.png", encoded(np.full((40, 90, 3), colour, np.uint8)))
        save_setting(out / "clinic.toml", "logo", "our logo.png")
        handlens.sort_records(card, out, patient="P1")
        np.testing.assert_allclose(sheet_of(out)[990, 1580], colour, atol=6)


def test_a_name_keeps_its_full_stop_and_slash(card, out):
    rows = handlens.sort_records(card, out, patient="12/345 Lee Jr.").rows
    assert Path(rows[0].file).parts[-3] == "12_345 Lee Jr_"
    assert rows[0].patient == table(out / "manifest.csv")[0]["patient"] == "12/345 Lee Jr."
    assert handlens.sort_records([], out).visits[0].patient == "12/345 Lee Jr."


def test_a_number_that_lost_its_zeros_in_a_spreadsheet_finds_its_patient(card, out, tmp_path):
    handlens.sort_records(card, out, patient="0042")
    shoot(tmp_path / "photos", start=86400)
    (visit,) = handlens.sort_records(tmp_path / "photos", out).visits
    edit(out / "sittings.csv", "sitting", {visit.folder: {"patient": "42"}})
    assert [visit.patient for visit in handlens.sort_records([], out).visits] == ["0042"] * 2
