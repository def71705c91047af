"""A gallery: enrolled people's grey crops, and the head that was fitted to them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from handlens.extraction.workers import Reading, in_order
from handlens.face.augmentation import sharp_probe
from handlens.face.crops import NO_FACE, sighting_of
from handlens.face.fitting import FEWEST_PEOPLE
from handlens.face.head import FaceHead
from handlens.face.pixels import LEVELS, face_gabor, face_of
from handlens.learning.head import STATUSES
from handlens.photos.find import Photos, gather
from handlens.photos.source import Photo, Skipped
from handlens.photos.tabular import RowList, Tabular
from handlens.photos.view import LATEST_DECODING
from handlens.support.errors import HandlensError, UnreadablePhotoError, UsageError
from handlens.support.public import public
from handlens.support.typed import Floats, Integers, Mask, Pixels
from handlens.support.words import percent

#: Under this, the best candidate is `unsure` even if it is nobody strange.
_LEAST_CONFIDENCE = 0.7
_CLEARLY_NEARER = 0.8


@dataclass(frozen=True)
class Candidate:
    """An enrolled person, and the probability of them among the enrolled."""

    name: str
    confidence: float


@dataclass(frozen=True)
class Match:
    """A lead for a person to check, never proof. `label` is the best candidate in any case.

    `confidence` assumes that the person is enrolled; `status` is "unfamiliar" if that is in doubt.
    Where too few people are enrolled to tell, it is halved.
    `resolution` is the (columns, rows) at which it was compared; `faces` counts those seen.
    """

    path: str
    label: str | None
    confidence: float | None
    status: str
    reason: str | None = None
    candidates: list[Candidate] = field(default_factory=list)
    resolution: tuple[int, int] | None = None
    faces: int = 0

    @property
    def others(self) -> str:
        """The candidates after the best, in words."""
        return "; ".join(
            f"{other.name} ({percent(other.confidence)})" for other in self.candidates[1:]
        )


@dataclass(frozen=True)
class EnrolledPhoto:
    """A photo of `name`, known by an `id`. It is `questioned` if it is unlike their others."""

    name: str
    id: str
    questioned: bool


def photo_id(digest: bytes) -> str:
    """Return the start of a photo's SHA-256, by which a user names it."""
    return digest[:5].hex()


class Matches(RowList[Match]):
    """A list of `Match`."""

    def _table(self) -> Iterator[Sequence[object]]:
        yield ["path", "label", "confidence", "status", "reason", "other candidates"]
        for row in self:
            yield [row.path, row.label, row.confidence, row.status, row.reason, row.others]


@dataclass(frozen=True, eq=False)
class Gallery(Tabular):
    """`crops` has shape (photos, 80, 64), with each one's person in `owners` and photo's SHA-256 in
    `digests`. `skipped` lists the photos that the last enrolment could not use; it is not saved.
    `decoding` is the `View.decoding` by which its photos were read, and by which probes are.
    `embeddings` has each crop's, if the pretrained network is used. `questioned` marks the photos
    that are unlike their person's others; it is None in a gallery of an earlier format.
    """

    names: list[str]
    crops: Pixels = field(repr=False)
    owners: Integers = field(repr=False)
    digests: Pixels = field(repr=False)
    head: FaceHead | None = field(repr=False)
    skipped: list[Skipped] = field(default_factory=list, repr=False)
    decoding: int = field(default=LATEST_DECODING, repr=False)
    embeddings: Floats | None = field(default=None, repr=False)
    questioned: Mask | None = field(default=None, repr=False)

    @property
    def photos(self) -> list[EnrolledPhoto]:
        """Each photo, in the order of `crops`."""
        doubts = np.zeros(len(self.owners), bool) if self.questioned is None else self.questioned
        return [
            EnrolledPhoto(self.names[owner], photo_id(digest.tobytes()), bool(doubt))
            for owner, digest, doubt in zip(self.owners, self.digests, doubts, strict=True)
        ]

    @property
    def people(self) -> dict[str, int]:
        """How many photos each person has."""
        return dict(zip(self.names, np.bincount(self.owners).tolist(), strict=True))

    @property
    def accepted(self) -> dict[str, float]:
        """By face size, the share of enrolled people's left-out photos that could be named."""
        levels = self.head.levels if self.head else {}
        return {
            f"{LEVELS[number][1]}x{LEVELS[number][0]}": level.accepted
            for number, level in levels.items()
            if level.accepted >= 0
        }

    def _table(self) -> Iterator[Sequence[object]]:
        yield ["name", "photos"]
        yield from self.people.items()

    @public
    def identify(
        self,
        photos: Photos,
        *,
        candidates: int = 3,
        crops: bool = False,
        jobs: int | None = None,
        progress: bool = True,
    ) -> Matches:
        """Suggest who each photo's largest face is: a lead for a person to check, never proof.

        Parameters
        ----------
        candidates : int
            How many people to suggest for each photo.

        Returns
        -------
        Matches
            A list with a `Match` for each photo.

        Examples
        --------
        >>> gallery = handlens.enroll("staff.gallery", "people")
        >>> gallery.identify("people/p01")[0].label
        'p01'
        """
        if (head := self.head) is None:
            raise HandlensError("nobody is enrolled in this gallery")
        if candidates < 1:
            raise UsageError(f"candidates must be at least 1, not {candidates}")
        reading = Reading(jobs, progress=progress)
        return Matches(
            in_order(
                lambda photo: self._match(head, photo, candidates, crops), gather(photos), reading
            )
        )

    @cached_property
    def _mean_face(self) -> Floats:
        return np.asarray(self.crops.mean(axis=0, dtype=np.float32))

    def _rests_on_a_doubt(self, row: Floats, person: int) -> bool:
        """Tell whether a face is most like a questioned one among this person's photos."""
        rows = np.flatnonzero(self.owners == person)
        if self.questioned is None or not self.questioned[rows].any():
            return False
        shape, crops = LEVELS[int(row[0])], self.crops[rows].astype(np.float32)
        gabors = np.array([face_gabor(sharp_probe(crop, shape, 1)) for crop in crops])
        return is_nearest_to(self.questioned[rows], gabors @ face_gabor(face_of(row)))

    def _match(self, head: FaceHead, photo: Photo, count: int, is_crop: bool) -> Match:
        try:
            sighting = sighting_of(photo, self.decoding, is_crop=is_crop)
        except UnreadablePhotoError as error:
            return Match(photo.path, None, None, "unreadable", str(error))
        row = sighting.pixels(self._mean_face)
        (shares,), (number,) = head.decide(row[None], None, _LEAST_CONFIDENCE)
        status, level = STATUSES[number], head.levels[int(row[0])]
        if not head.knows_strangers and self.questioned is not None:
            shares = shares / 2  # it is as likely to be anyone else
        ranked = [
            Candidate(self.names[at], float(shares[at]))
            for at in np.argsort(-shares, kind="stable")[: max(2, count)]
        ]
        rows, columns = LEVELS[int(row[0])]
        reason = None
        if not sighting.faces and (status == "unfamiliar" or not head.knows_strangers):
            status, reason = "unfamiliar", NO_FACE
        elif not head.knows_strangers:
            reason = f"strangers cannot be told apart until {FEWEST_PEOPLE} people are enrolled"
        elif status == "ok" and self._rests_on_a_doubt(row, int(shares.argmax())):
            status = "unsure"
            reason = f"it is most like a photo of {ranked[0].name} that is unlike their others"
        elif status == "unsure":
            reason = f"it could also be {ranked[1].name}"
        elif status == "unfamiliar":
            reason = "it could be someone who is not enrolled"
            if 0 <= level.accepted < 0.5 <= head.levels[len(LEVELS) - 1].accepted or rows < 10:
                reason = (
                    f"the face is too small: at {columns}x{rows} pixels, most enrolled people "
                    "cannot be told from strangers"
                )
        best = ranked[0]
        return Match(
            photo.path,
            best.name,
            best.confidence,
            status,
            reason,
            ranked[:count],
            (columns, rows),
            sighting.faces,
        )


def is_nearest_to(marked: Mask, cosines: Floats) -> bool:
    """Tell whether one of the `marked` photos is clearly nearer than all the others."""
    return bool(
        1 - cosines[marked].max() < _CLEARLY_NEARER * (1 - cosines[~marked].max(initial=-1))
    )
