"""Naming a sitting's photos together: a view that it already has is less likely to come again."""

from collections.abc import Sequence
from dataclasses import replace

from handlens.ortho.naming import SURE, UNUSUAL, Named, best_of
from handlens.ortho.smiles import with_paired_smiles

#: How likely a retake is, beside a view that is still missing.
_RETAKE = 0.15
#: An unusual photo is trusted only if it fills a gap beside this many usual ones of its kind.
_COMPANY = 2


def solved(photos: Sequence[Named]) -> list[Named]:
    """The photos are one sitting's. The surest take their views first."""
    found, taken = with_paired_smiles(photos), set[str]()
    order = sorted(range(len(found)), key=lambda at: _doubt_in(found[at]))
    for at, photo in ((at, found[at]) for at in order):
        if photo.shares and photo is photos[at]:
            found[at] = _beside(photo, taken)
        if found[at].status == "ok":
            taken.add(str(found[at].view))
    return found


def _doubt_in(photo: Named) -> tuple[bool, float]:
    return photo.status != "ok", -(photo.confidence or 0)


def _beside(photo: Named, taken: set[str]) -> Named:
    shares = {view: share * _RETAKE ** (view in taken) for view, share in photo.shares.items()}
    (view, confidence), second = best_of(shares)
    if photo.status == "ok":
        # Retakes of a face often differ a little in their smiles.
        if view == photo.view or view.startswith("face"):
            return photo
        return replace(photo, view=view, status="unsure", reason=f"it could also be {second}")
    company = sum(other.startswith(view.partition("-")[0]) for other in taken)
    if view in taken or confidence < SURE or (photo.reason == UNUSUAL and company < _COMPANY):
        return replace(photo, view=view, confidence=confidence)
    return replace(photo, view=view, confidence=confidence, status="ok", reason=None)
