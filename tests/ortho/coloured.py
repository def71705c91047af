"""Cards on which a picture's colour tells its view, so that filing is tested without the heads."""

import csv
import io

import cv2
import numpy as np
from PIL import Image

from handlens.ortho import finishing, naming
from handlens.ortho.framing import Framing
from handlens.ortho.poses import POSES, pose_of
from handlens.ortho.views import SHEET
from handlens.photos.outputs import write_table
from tests.ortho.drawing import save_shot

USUAL = [view for view in SHEET if view]
#: An unsure photo is likely face-front. A turned one is a lower arch with its incisors up.
VIEWS = [*USUAL, "face-three-quarter-left", "unsure", "turned"]
VISIT = "P1/2027-01-02"


def name_by_colour(monkeypatch):
    def named(photo, picture, head, reading):
        view = VIEWS[round(np.median(picture[..., 0]) / 20)]
        status = "unsure" if view == "unsure" else "ok"
        true = {"unsure": "face-front", "turned": "intraoral-lower"}.get(view, view)
        poses = np.zeros((len(POSES), 4))
        poses[POSES.index(pose_of(true)), 2 * (view == "turned")] = 1
        return naming.Named(photo, status, None, true, 0.9, poses=poses), {}

    def pose_shares(picture, *_, **__):
        return named(None, picture, None, None)[0].poses

    monkeypatch.setattr(naming, "load", lambda path: object())
    monkeypatch.setattr(naming, "named_by_head", named)
    monkeypatch.setattr(finishing, "pose_shares", pose_shares)
    monkeypatch.setattr(finishing, "framing_of", lambda picture, pose, turns: Framing(turns))


def shot(view, seed, blur=0):
    """Speckled green, with a blue mark at the top left."""
    picture = np.zeros((120, 180, 3), np.uint8)
    picture[..., 0] = 20 * VIEWS.index(view)
    picture[..., 1] = (
        np.random.default_rng(seed).integers(0, 120, (30, 45)).repeat(4, 0).repeat(4, 1)
    )
    picture[:30, :40, 2] = 255
    return cv2.GaussianBlur(picture, (0, 0), blur) if blur else picture


def shoot(folder, views=USUAL, start=0, first=1):
    return [
        save_shot(
            folder / f"IMG_{first + at}.JPG",
            shot(view, (start or 0) + first + at),
            None if start is None else start + 20 * at,
        )
        for at, view in enumerate(views)
    ]


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and ".handlens" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def table(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def edit(path, key, changes):
    rows = [row | changes.get(row[key].rpartition("/")[2], {}) for row in table(path)]
    write_table(path, [list(rows[0]), *(list(row.values()) for row in rows)])


def mark_in(sheet, row, column):
    """Return the corner of a cell in which the blue mark lies."""
    page = np.asarray(Image.open(sheet)).astype(int)
    top, bottom = ((70, 850), (874, 1548), (1572, 2162))[row]
    cell = page[top:bottom, 70 + 1013 * column : 1059 + 1013 * column]
    down, across = np.argwhere((cell[..., 2] > 200) & (cell[..., 1] < 140)).mean(axis=0)
    return (
        ("top", "bottom")[int(2 * down / len(cell))]
        + " "
        + ("left", "right")[int(2 * across / 989)]
    )
