"""What another day does to a photo: other light, and being saved again."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO, Self

import cv2
import numpy as np
from PIL import Image

from handlens.photos.decode import decoded
from handlens.photos.view import View

#: The largest changes, as logarithms of the gains of red, green and blue: warmer, greener, lighter.
_SWINGS = np.array([[0.08, 0, -0.115], [0, 0.04, 0], [0.23, 0.23, 0.23]])
_QUALITIES = (55, 85)
_SHARE_SAVED_AGAIN = 2 / 3
#: A photo is changed at this size at least, since JPEG's blocks would loom large in a smaller one.
_LEAST_SIDE = 768


@dataclass(frozen=True)
class Change:
    """Multiply red, green and blue by `gains`; then, if there is a `quality`, save as JPEG."""

    gains: tuple[float, ...] = (1, 1, 1)
    quality: int | None = None

    @classmethod
    def random(cls, seed: bytes) -> Self:
        """Return a change of the size that a cloud, a lamp or a messaging app makes."""
        random = np.random.default_rng(list(seed))
        gains = np.exp(random.uniform(-1, 1, len(_SWINGS)) @ _SWINGS).round(3)
        saved = random.random() < _SHARE_SAVED_AGAIN
        return cls(tuple(gains.tolist()), int(random.integers(*_QUALITIES)) if saved else None)

    def applied(self, content: IO[bytes] | Image.Image, views: Sequence[View]) -> Image.Image:
        """Return the changed photo, no smaller than any of these views needs."""
        whole = any(view.fit == "full" for view in views)
        side = max(_LEAST_SIDE, *(view.side for view in views))
        levels = np.clip(np.rint(np.arange(256)[:, None] * self.gains), 0, 255).astype(np.uint8)
        view = View() if whole else View("within", side)
        with decoded(content, view.decoded_like(views[0])) as picture:
            image = Image.fromarray(cv2.LUT(picture, levels[None]))
        if self.quality is None:
            return image
        stream = io.BytesIO()
        image.save(stream, "JPEG", quality=self.quality)
        return Image.open(stream).convert("RGB")
