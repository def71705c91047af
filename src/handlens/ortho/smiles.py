"""Telling rest from smile by comparing one patient's two photos of a pose.

Some faces look half smiling at rest, and others hardly smile. In a pair, that cancels.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from handlens.ortho.naming import Named
from handlens.ortho.views import SMILING

#: In log odds of a smile: retakes differ by less than this, and beyond that there is no doubt.
_APART, _CERTAIN = 1.5, 3.0


def with_paired_smiles(photos: Sequence[Named]) -> list[Named]:
    """The photos are one sitting's."""
    changed = {}
    for rest, smile in SMILING.items():
        pair = sorted(
            (photo.smile, at)
            for at, photo in enumerate(photos)
            if photo.view in (rest, smile) and photo.smile is not None
        )
        if len(pair) != 2:
            continue
        (less, first), (more, second) = pair
        if more - less > _APART and less < _CERTAIN and more > -_CERTAIN:
            for at, view in ((first, rest), (second, smile)):
                if (photos[at].view, photos[at].status) != (view, "ok"):
                    sure = 1 / (1 + math.exp(less - more))
                    changed[at] = replace(
                        photos[at], view=view, status="ok", reason=None, confidence=sure
                    )
    return [changed.get(at, photo) for at, photo in enumerate(photos)]
