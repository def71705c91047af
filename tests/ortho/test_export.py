"""Finished photos for other programs."""

import shutil
import subprocess

import numpy as np
import pydicom
import pytest
from PIL import Image

import handlens
from handlens.ortho.amendments import Amendments
from handlens.ortho.records import amend_records
from handlens.ortho.settings import save_setting
from tests.helpers import write
from tests.ortho.coloured import USUAL, VISIT, files, shoot

pytestmark = pytest.mark.usefixtures("by_colour")


def names_in(folder):
    return {name for name in files(folder) if not name.startswith(".")}


def blue_corner(picture):
    down, across = np.argwhere(picture[..., 2] > 200).mean(axis=0) / picture.shape[:2]
    return ("top", "bottom")[round(down)], ("left", "right")[round(across)]


def test_exports_are_upright_unmirrored_and_free_of_metadata(cli, tmp_path, out):
    shoot(tmp_path / "P1", ["turned", "intraoral-left", "unsure"])
    save_setting(out / "clinic.toml", "mirror", ["intraoral-left", "intraoral-right"])
    options = "--export", tmp_path / "x", "--names", "../{id} {visit} {code}.JPG"
    for _ in range(2):
        said = cli("ortho", tmp_path / "P1", "-o", out, *options).out
        assert names_in(tmp_path / "x") == {f"__/P1 2027-01-02 IV{code}.jpg" for code in ("03", 27)}
    assert "Not exported, for a doubt about the view or patient: 1 photo" in said
    side, arch = map(Image.open, sorted(tmp_path.glob("x/*/*")))
    assert blue_corner(np.asarray(side)) == ("top", "right")
    assert blue_corner(np.asarray(arch)) == ("bottom", "right")
    assert not arch.getexif()


def test_a_correction_takes_the_wrong_export_away_but_never_a_users_file(card, out, tmp_path):
    mine = write(tmp_path / "x" / VISIT / "face-front.jpg", b"mine")
    exported = handlens.sort_records(card, out, patient="P1", export=tmp_path / "x").exported
    assert len(exported) == 8
    edited = write(tmp_path / "x" / VISIT / "intraoral-upper.jpg", b"edited")
    amend_records(out, Amendments(patients={VISIT: "P2"}))
    handlens.sort_records([], out, export=tmp_path / "x")
    assert names_in(tmp_path / "x/P1") == {f"2027-01-02/{own.name}" for own in (mine, edited)}
    assert (mine.read_bytes(), edited.read_bytes()) == (b"mine", b"edited")
    assert names_in(tmp_path / "x/P2") == {f"2027-01-02/{view}.jpg" for view in USUAL}


@pytest.fixture
def dicoms(by_colour, tmp_path, out):
    for day in range(2):
        shoot(
            tmp_path / "Müller, 李", [*USUAL, "face-three-quarter-left"], 86400 * day, 1 + 9 * day
        )
    return handlens.sort_records(
        tmp_path / "Müller, 李",
        out,
        patient="Müller, 李",
        patient_id="0042",
        born="2014-03-09",
        export=tmp_path / "x",
        format="dicom",
    ).exported


def test_dicom_files_name_the_patient_the_visit_and_the_view(dicoms):
    images = [*map(pydicom.dcmread, dicoms)]
    people = {(str(own.PatientName), own.PatientID, own.PatientBirthDate) for own in images}
    assert people == {("Müller^李", "0042", "20140309")}
    studies = {(own.StudyDate, own.StudyInstanceUID) for own in images}
    assert sorted(day for day, _ in studies) == ["20270102", "20270103"]
    assert len({uid for _, uid in studies}) == 2
    assert len({own.SOPInstanceUID for own in images}) == 18
    right = next(own for own in images if own.ImageComments == "IV01 Intraoral right")
    assert right.SOPClassUID.name == "VL Photographic Image Storage"
    assert right.ViewCodeSequence[0].CodeValue == "399198007"
    assert list(right.PatientOrientation) == ["A", "F"]
    assert blue_corner(right.pixel_array) == ("top", "left")


@pytest.mark.skipif(not shutil.which("dciodvfy"), reason="needs dicom3tools")
def test_an_independent_validator_finds_no_error(dicoms):
    for path in dicoms[:9]:
        said = subprocess.run(["dciodvfy", path], capture_output=True, text=True).stderr
        assert "VLPhotographicImage" in said
        assert [line for line in said.splitlines() if line.startswith("Error")] == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--export", "x", "--format", "png"], "jpeg or dicom"),
        (["--export", "x", "--names", "{patient.name}{view}"], "may use only"),
        (["--export", "x", "--names", "{patient}/{view"], "may use only"),
        (["--export", "x", "--names", "{visit}/{view}"], "need {patient} or {id}"),
        (["--export", "records/x"], "a folder of its own"),
        (["--format", "dicom"], "give --export too"),
        (["--born", "2014-03-09"], "give --patient too"),
    ],
)
def test_a_wrong_option_is_refused_before_any_work(cli, card, out, monkeypatch, options, message):
    monkeypatch.chdir(out.parent)
    assert message in cli("ortho", card, "-o", out, *options).error
    assert not out.exists()
