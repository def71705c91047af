"""From photos to face crops."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from handlens.extraction.workers import Reading, in_order
from handlens.face.finding import Frame, find_faces, framed_like, is_plainly_a_crop
from handlens.face.fitting import crops_of
from handlens.face.pixels import face_pixels
from handlens.face.recipes import FACE_VIEW
from handlens.photos.decode import decoded
from handlens.photos.source import Photo
from handlens.regions.resizing import zoomed
from handlens.support.errors import UnreadablePhotoError
from handlens.support.typed import Floats, Pixels

NO_FACE = "no frontal face was found; if it is a face crop already, give --crops"
#: A face at least this wide, against the largest, could be the one that is meant.
_RIVAL = 0.6


@dataclass(frozen=True, eq=False)
class Sighting:
    """A photo's largest face, of `faces` rivals; `frame` is None where the picture is a crop."""

    grey: Pixels
    digest: bytes
    frame: Frame | None
    faces: int

    def pixels(self, mean_face: Floats | None) -> Floats:
        """Return `face_pixels`, of a face that is framed like `mean_face` if it had to be found."""
        frame = self.frame
        if frame is not None and mean_face is not None:
            frame = framed_like(self.grey, frame, mean_face)
        return face_pixels(self.grey if frame is None else frame.cut(self.grey)).values


def sighting_of(photo: Photo, decoding: int, *, is_crop: bool) -> Sighting:
    """`faces` is 0 if none was found. Nothing is cached."""
    view = replace(FACE_VIEW, decoding=decoding)
    with photo.opened() as (content, digest), decoded(content, view) as picture:
        grey = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)
    if is_crop or is_plainly_a_crop(grey.shape):
        return Sighting(grey, digest, None, 1)
    found = find_faces(grey)
    if not found:
        return Sighting(grey, digest, None, 0)
    rivals = sum(frame.width > _RIVAL * found[0].width for frame in found)
    return Sighting(grey, digest, None if found[0].fills(grey.shape) else found[0], rivals)


def sightings_to_enrol(
    photos: Sequence[Photo], decoding: int, reading: Reading, *, are_crops: bool
) -> list[Sighting | str]:
    """Return each photo's one face, or why it cannot be enrolled."""

    def one(photo: Photo) -> Sighting | str:
        try:
            sighting = sighting_of(photo, decoding, is_crop=are_crops)
        except UnreadablePhotoError as error:
            return str(error)
        if sighting.faces != 1:
            return (
                NO_FACE
                if not sighting.faces
                else f"it shows {sighting.faces} faces: crop it to one"
            )
        if min(sighting.grey.shape) < 16 or np.ptp(sighting.grey) < 3:
            return "it is too small or blank to enrol"
        if sighting.frame is None:
            return Sighting(
                sighting.grey
                if sighting.grey.size < 2**16
                else zoomed(sighting.grey, 256 / max(sighting.grey.shape)),
                sighting.digest,
                None,
                1,
            )
        # Only the face and its surroundings are kept, so that many photos fit in memory.
        side = min(round(2.4 * sighting.frame.width), 320)
        around = Frame(sighting.frame.row, sighting.frame.column, *[2.4 * sighting.frame.width] * 2)
        middle = (side - 1) / 2
        frame = Frame(
            middle, middle, side / 2.4 * sighting.frame.height / sighting.frame.width, side / 2.4
        )
        return Sighting(
            zoomed(around.cut(sighting.grey), side / round(around.width)), sighting.digest, frame, 1
        )

    return list(in_order(one, photos, reading))


def aligned_crops(sightings: Sequence[Sighting], enrolled: Floats, reading: Reading) -> Floats:
    """Frame found faces like the gallery's crops; in a new gallery, like each other."""
    quiet = Reading(reading.jobs, progress=False)

    def cut(mean_face: Floats | None) -> Floats:
        return crops_of(
            np.array(list(in_order(lambda sighting: sighting.pixels(mean_face), sightings, quiet)))
        )

    crops = cut(None)
    given = np.concatenate([enrolled, crops[[sighting.frame is None for sighting in sightings]]])
    if all(sighting.frame is None for sighting in sightings):
        return crops
    return cut(given.mean(axis=0)) if len(given) else cut(cut(crops.mean(axis=0)).mean(axis=0))
