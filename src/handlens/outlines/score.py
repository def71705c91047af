"""How well outlines agree with the marks of photos that were left out of the teaching."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from handlens.outlines.greys import DAMAGE, SUBJECT, UNKNOWN, UNMARKED, YES, answers_by_grey
from handlens.outlines.head import Outline
from handlens.support.typed import Array, Pixels


@dataclass(frozen=True)
class OutlineScore:
    """Overlaps (IoU) from 0 to 1, over the marked pixels of photos that were each left out.

    An overlap is the area that both the outline and the marks have, over the area that either has.
    One that was not taught is None. `kind_iou` has one for each kind of damage, if there are
    several. With `on_strokes`, most pixels were unmarked. `worst` is the photo with the most wrong
    pixels; it is not saved, since an outliner's file holds no paths.
    """

    photos: int
    subject_iou: float | None
    damage_iou: float | None
    kind_iou: dict[str, float]
    on_strokes: bool
    worst: str | None = field(default=None, compare=False)


def overlap_shares(outline: Outline, marks: Pixels) -> Array:
    """Return the picture's shares in both and in either: of subject, damage and each kind."""
    answers = answers_by_grey(outline.head.kinds)[:, :2][marks]
    greys, shares = outline.greys(outline.subject, outline.damage), []
    for question, found, marked in (
        (SUBJECT, outline.subject, answers[..., SUBJECT] == YES),
        (DAMAGE, outline.damage, answers[..., DAMAGE] == YES),
        *((DAMAGE, greys == grey, marks == grey) for grey in outline.head.kinds),
    ):
        known = (answers[..., question] != UNKNOWN) & outline.head.taught[question]
        shares.append([(known & found & marked).mean(), (known & (found | marked)).mean()])
    return np.array(shares)


def pooled_score(
    shares: Sequence[Array], paths: Sequence[str], marks: Sequence[Pixels], kinds: Sequence[str]
) -> OutlineScore:
    """Pool the `overlap_shares` of these photos."""
    subject, damage, *by_kind = (
        round(float(both / either), 3) if either else None
        for both, either in np.sum(shares, axis=0)
    )
    named = {name: iou for name, iou in zip(kinds, by_kind, strict=True) if iou is not None}
    on_strokes = np.mean([(layer == UNMARKED).mean() for layer in marks]) > 0.5
    worst = int(np.argmax([np.diff(share[:2]).sum() for share in shares]))
    return OutlineScore(
        len(paths), subject, damage, named if len(kinds) > 1 else {}, bool(on_strokes), paths[worst]
    )
