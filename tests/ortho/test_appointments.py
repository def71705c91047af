"""Patients proposed by a table of appointments. The drawn cards begin at 09:00."""

import datetime

import openpyxl
import pytest

import handlens
from handlens.ortho.appointments import read_appointments
from handlens.ortho.ledger import Patient
from handlens.ortho.patients import with_zeros
from tests.helpers import write
from tests.ortho.coloured import USUAL, edit, shoot, table

pytestmark = pytest.mark.usefixtures("by_colour")


def test_each_sitting_is_proposed_its_patient_and_filed_only_after_a_yes(tmp_path, out):
    for at, minute in enumerate((3, 34, 62, 200)):
        shoot(tmp_path / "card", USUAL[:2], 60 * minute, 1 + 2 * at)
    book = write(
        tmp_path / "day.csv",
        b"Time;Name;Chart number;DOB\n9:00;Li;7;25/03/2014\n9:30;Li;8;04/03/2015\n"
        b"10:00;Chair 1;;\n10:00;Chair 2;;\n",
    )
    visits = handlens.sort_records(tmp_path / "card", out, appointments=book).visits
    assert [visit.patient for visit in visits] == [None] * 4
    assert [row["proposed"] for row in table(out / "sittings.csv")] == ["Li 7", "Li 8", "", ""]
    edit(out / "sittings.csv", "sitting", {own.folder: {"patient": "Yes"} for own in visits[:2]})
    assert [(own.folder, own.details) for own in handlens.sort_records([], out).visits[:2]] == [
        ("Li", Patient("Li", "7", "2014-03-25")),
        ("Li 8", Patient("Li", "8", "2015-03-04")),
    ]
    edit(out / "sittings.csv", "sitting", {visits[2].folder: {"patient": "yes"}})
    with pytest.raises(handlens.HandlensError, match="nobody is proposed"):
        handlens.sort_records([], out)


def test_another_days_table_proposes_nobody(card, out, tmp_path):
    book = write(tmp_path / "day.csv", b"date,time,patient\n2027-01-03,09:00,Li\n")
    assert handlens.sort_records(card, out, appointments=book).visits[0].proposed is None


@pytest.mark.parametrize(
    ("cell", "minute", "days"),
    [
        ("14:30", 870, set()),
        ("2:30 PM", 870, set()),
        ("12:05 a.m.", 5, set()),
        ("14.30", 870, set()),
        ("2027-01-02T14:30:00", 870, {"2027-01-02"}),
        ("02.01.2027 14:30", 870, {"2027-01-02"}),
        ("2 Jan 2027 14:30", 870, {"2027-01-02"}),
        ("1/2/27 2:30pm", 870, {"2027-01-02", "2027-02-01"}),
    ],
)
def test_times_are_read_as_people_write_them(tmp_path, cell, minute, days):
    (booked,) = read_appointments(write(tmp_path / "a.csv", f"time,patient\n{cell},Li".encode()))
    assert (booked.minute, booked.days) == (minute, days)


def test_a_workbook_gives_its_times_dates_and_padded_numbers(tmp_path):
    sheet = (book := openpyxl.Workbook()).active
    sheet.append(["Start", "Last name", "First name", "Patient ID", "Date of birth"])
    sheet.append([datetime.time(9, 5), "Li", "W", 42, datetime.date(2014, 3, 9)])
    sheet["D2"].number_format = "0000"
    book.save(tmp_path / "a.xlsx")
    (booked,) = read_appointments(tmp_path / "a.xlsx")
    assert (booked.patient, booked.minute) == (Patient("Li, W", "0042", "2014-03-09"), 545)


@pytest.mark.parametrize(
    ("row", "message"), [("noon,Li,", "not a time"), ("9:00,Li,03/04/2014", "like 2014-03-09")]
)
def test_a_cell_that_is_not_clear_is_refused(tmp_path, row, message):
    with pytest.raises(handlens.HandlensError, match=f"row 2: .*{message}"):
        read_appointments(write(tmp_path / "a.csv", f"time,patient,born\n{row}".encode()))


@pytest.mark.parametrize(
    ("typed", "known", "number"),
    [
        ("42", ["0042", "12345"], "0042"),
        ("55", ["0042", "1042", "Li"], "0055"),
        ("42", ["42", "0042"], "42"),
        ("42", ["042", "0042"], "42"),
        ("55", ["1042"], "55"),
    ],
)
def test_zeros_come_back_only_where_the_known_numbers_say_how(typed, known, number):
    assert with_zeros(typed, known) == number


def test_namesakes_and_numbers_never_lead_to_the_wrong_patient(tmp_path, out):
    def filed(day, **patient):
        shoot(tmp_path / str(day), USUAL[:1], 86400 * day)
        return handlens.sort_records(tmp_path / str(day), out, **patient).visits[0].folder

    assert filed(0, patient="Li Wei", patient_id="7") == "Li Wei"
    assert filed(1, patient="Li Wei", patient_id="8") == "Li Wei 8"
    assert filed(2, patient="8") == filed(3, patient="Wei, Li", patient_id="8") == "Li Wei 8"
    assert filed(4, patient="li wei").startswith("unnamed")
    with pytest.raises(handlens.HandlensError, match="7 is the number of Li Wei, not of Ng"):
        filed(5, patient="Ng", patient_id="7")
