"""The finished picture of a filed photo: upright, level, cropped and unmirrored."""

import hashlib
import json
import logging
import math
from collections.abc import Mapping
from dataclasses import astuple
from pathlib import Path

import numpy as np

from handlens.extraction.workers import Reading, in_order
from handlens.ortho.archive import Archive
from handlens.ortho.framing import Framing
from handlens.ortho.ledger import Entry
from handlens.ortho.levelling import framing_of
from handlens.ortho.poses import family_of, likeliest, pose_shares, shipped_pose_head
from handlens.ortho.recipes import RECORD_VIEW
from handlens.photos.source import PhotoFile, picture_of
from handlens.photos.view import FULL_VIEW, View
from handlens.regions.resizing import within
from handlens.support.errors import UnreadablePhotoError
from handlens.support.typed import Array, Pixels


def frame_photos(archive: Archive, poses: Mapping[str, Array], reading: Reading) -> None:
    """Frame the photos that are new, or have been given another kind of view.

    `poses` has, by digest, what `pose_shares` gave for some of them.
    """
    quiet = Reading(1, reading.cache, False)

    def frame(entry: Entry) -> None:
        try:
            picture = picture_of(PhotoFile(str(archive.folder / entry.file)), RECORD_VIEW)
        except UnreadablePhotoError as error:
            logging.getLogger("handlens").warning("Not levelled: %s: %s", entry.file, error)
            return
        entry.framing, entry.framed_as = Framing(), family_of(entry.likely_view)
        if entry.framed_as:
            shares = poses.get(entry.digest)
            if shares is None or family_of(likeliest(shares)[0]) != entry.framed_as:
                shares = pose_shares(picture, shipped_pose_head(), quiet, thorough=True)
            entry.framing = framing_of(picture, *likeliest(shares, entry.framed_as))

    waiting = [
        entry
        for entry in archive.entries.values()
        if entry.likely_view and entry.framed_as not in (None, family_of(entry.likely_view))
    ]
    list(in_order(frame, waiting, Reading(reading.jobs, progress=False)))


def look_of(entry: Entry) -> list[object]:
    """Return all that a photo's finished picture depends on."""
    return [entry.content, astuple(entry.framing), entry.in_mirror]


def basis_of(facts: object) -> str:
    """Return a hash of what a file is made from."""
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


def finished(path: Path, framing: Framing, in_mirror: bool, side: int | None = None) -> Pixels:
    """Return the picture at its full size, or within `side` pixels."""
    left, top, right, bottom = framing.box or (0, 0, 1, 1)
    share = max(right - left, bottom - top, 0.25)
    view = View("within", math.ceil(side / share)) if side else FULL_VIEW
    picture = framing.applied(picture_of(PhotoFile(str(path)), view))
    picture = within(picture, side) if side else picture
    return np.ascontiguousarray(picture[:, ::-1]) if in_mirror else picture
