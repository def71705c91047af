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

#: A change is one of these, and half of all are saving again.
KINDS = ("warmer", "cooler", "lighter", "dimmer", *["saved again"] * 4)
#: The usual size of each change of light, as logarithms of the gains of red, green and blue.
_WARMER, _LIGHTER, _GREENER = np.array([[0.06, 0, -0.085], [0.165] * 3, [0, 0.03, 0]])
_LIGHTS = {"warmer": _WARMER, "cooler": -_WARMER, "lighter": _LIGHTER, "dimmer": -_LIGHTER}
_QUALITIES = (55, 85)
#: A photo is changed at this size at least, since JPEG's blocks would loom large in a smaller one.
_LEAST_SIDE = 768


@dataclass(frozen=True)
class Change:
    """Multiply red, green and blue by `gains`; then, if there is a `quality`, save as JPEG."""

    gains: tuple[float, ...] = (1, 1, 1)
    quality: int | None = None

    @classmethod
    def random(cls, kind: str, seed: bytes) -> Self:
        """Return a change of one of the `KINDS`, as large as a cloud, a lamp or an app makes."""
        random = np.random.default_rng(list(seed))
        if kind not in _LIGHTS:
            return cls(quality=int(random.integers(*_QUALITIES)))
        tinge = _GREENER * random.uniform(-1, 1) * (kind in ("warmer", "cooler"))
        gains = np.exp(_LIGHTS[kind] * random.uniform(0.8, 1.3) + tinge)
        return cls(tuple(gains.round(3).tolist()))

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
