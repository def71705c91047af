"""A clinic's photo as a subject. Saved models depend on these steps."""

from handlens.extraction.subject import Subject, is_embedding_summary
from handlens.regions.cutout import Cutout, Region
from handlens.support.typed import Pixels


def record_photo(picture: Pixels) -> Cutout:
    """Return the frame, and a square `centre` in which a portrait's mouth is twice as large."""
    rows, columns = picture.shape[:2]
    side = max(1, min(round(0.55 * max(rows, columns)), round(0.75 * min(rows, columns))))
    top, left = min(rows - side, round(0.55 * rows - side / 2)), (columns - side) // 2
    return {
        "frame": Region(picture),
        "centre": Region(picture[top : top + side, left : left + side]),
    }


RECORD = Subject(
    record_photo,
    {"centre": "centre"},
    "Each image, and varied versions of those for training, was seen whole and at its centre",
    likeness=(lambda step, name: step.region == "frame" and is_embedding_summary(step, name),),
)
