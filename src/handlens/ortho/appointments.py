"""A table of appointments, which proposes a patient for a sitting by its time."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import IO

from handlens.ortho.archive import Archive
from handlens.ortho.ledger import UNNAMED, Patient
from handlens.ortho.patients import checked_patient, with_zeros
from handlens.ortho.sittings import clock
from handlens.photos.table import Row, read_table
from handlens.support.errors import HandlensError

_COLUMNS = {
    "time": ("time", "starttime", "start", "appointmenttime", "datetime", "appointment", "from"),
    "patient": ("patient", "patientname", "name", "fullname", "lastname", "surname"),
    "first name": ("firstname", "givenname", "forename"),
    "date": ("date", "appointmentdate", "day"),
    "number": ("patientid", "patientnumber", "patientno", "chartnumber", "chart", "id", "number"),
    "born": ("born", "dateofbirth", "birthdate", "dob", "birthday"),
}
_TIME = re.compile(r"(?i)(?<![\d./-])(\d\d?)[:h.](\d\d)(?::\d\d(?:\.\d+)?)? ?(?:([ap])\.?m\.?)?$")
_DATE = re.compile(r"(\d{4}|\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)(?!\d)")
#: In minutes: how long before and after its time an appointment's photos may begin.
_EARLY, _LATE = 10, 60
#: Excel counts days from here.
_FIRST_DAY = date(1899, 12, 30)


@dataclass(frozen=True)
class Appointment:
    """`days` has each date that the table may mean, and is empty if it gives none."""

    patient: Patient
    days: set[str]
    minute: int


def read_appointments(path: Path, stream: IO[bytes] | None = None) -> list[Appointment]:
    looser = {"patient": _COLUMNS["number"], "time": _COLUMNS["date"]}
    rows = read_table(path, _COLUMNS, ("time", "patient"), looser, stream=stream)
    if not (rows := [row for row in rows if row.cells["patient"] and row.cells["time"]]):
        raise HandlensError(f"{path} has no row with both a time and a patient")
    cells = (row.cells.get(name, "") for row in rows for name in ("time", "date", "born"))
    shown = [set(readings) for cell in cells if len(readings := _readings(cell)) == 1]
    orders = set[str]().union(*shown) & {"day first", "month first"}
    return [_appointment(path, row, orders) for row in rows]


def propose(archive: Archive, appointments: Sequence[Appointment]) -> None:
    """Propose for each unnamed sitting the last appointment that had begun, if there is just one.

    Appointments without a date are those of the last unnamed sitting's day.
    """
    starts = {
        folder: min(times)
        for (folder, _), entries in archive.visits().items()
        if folder.startswith(UNNAMED) and (times := [own.taken for own in entries if own.taken])
    }
    last_day = clock(max(starts.values(), default=None), "%Y-%m-%d")
    known = archive.numbers()
    for folder, start in starts.items():
        day, minute = clock(start, "%Y-%m-%d"), start % 86400 / 60
        near = [
            appointment
            for appointment in appointments
            if day in (appointment.days or {last_day})
            and -_EARLY <= minute - appointment.minute <= _LATE
        ]
        begun = [own.minute for own in near if own.minute <= minute + _EARLY / 5]
        best = max(begun) if begun else min((own.minute for own in near), default=None)
        archive.proposed.pop(folder, None)
        if len(patients := {own.patient for own in near if own.minute == best}) == 1:
            (patient,) = patients
            name, number = (with_zeros(text, known) for text in (patient.name, patient.number))
            archive.proposed[folder] = Patient(name, number, patient.born)


def _appointment(path: Path, row: Row, orders: set[str]) -> Appointment:
    def days_in(cell: str) -> set[str]:
        readings = _readings(cell)
        return {day for order, day in readings.items() if order in orders} or {*readings.values()}

    cells, where = row.cells, f"{path}, row {row.number}"
    time = _TIME.search(cells["time"].replace("T", " "))
    if not time or int(time[1]) > 23 or int(time[2]) > 59:
        raise HandlensError(f"{where}: '{cells['time']}' is not a time like 14:30")
    hour = int(time[1]) % 12 + 12 * (time[3].lower() == "p") if time[3] else int(time[1])
    days = days_in(cells.get("date", "")) or days_in(cells["time"])
    births = days_in(cells.get("born", ""))
    for name, is_clear in (("date", days), ("born", len(births) == 1)):
        if cells.get(name) and not is_clear:
            raise HandlensError(f"{where}: write the date '{cells[name]}' like 2014-03-09")
    name = ", ".join(filter(None, (cells["patient"], cells.get("first name"))))
    patient = checked_patient(name, cells.get("number"), min(births, default=""))
    return Appointment(patient, days, 60 * hour + int(time[2]))


def _readings(cell: str) -> dict[str, str]:
    """Return the dates that a cell may mean, by the order of their parts."""
    if re.fullmatch(r"\d{5}", cell):
        return {"counted": (_FIRST_DAY + timedelta(int(cell))).isoformat()}
    for form in ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"):
        with suppress(ValueError):
            words = " ".join(re.findall(r"\w+", cell)[:3])
            return {"in words": datetime.strptime(words, form).date().isoformat()}
    if not (found := _DATE.search(cell)):
        return {}
    first, mark, second, last = found.groups()
    if len(first) == 4:
        orders = {"year first": (first, second, last)}
    else:
        this_year = date.today().year
        year = last if len(last) == 4 else str(this_year + 1 - (this_year + 1 - int(last)) % 100)
        orders = {"day first": (year, second, first)}
        orders |= {} if mark == "." else {"month first": (year, first, second)}
    readings = {}
    for order, parts in orders.items():
        with suppress(ValueError):
            readings[order] = date(*map(int, parts)).isoformat()
    return readings
