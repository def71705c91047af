"""The page that explains one decision."""

from pathlib import Path

import cv2
import numpy as np

from handlens.model.explanation import Explanation, Measurement
from handlens.photos.preview import data_uri
from handlens.photos.source import picture_of
from handlens.photos.view import View
from handlens.report.pages import rendered, write_text
from handlens.support.typed import Floats, Pixels

_FOR, _AGAINST = (230, 80, 0), (0, 114, 178)
#: A fall in log odds below this is never drawn at full strength, lest noise look like evidence.
_FAINTEST = 0.3


def write_explanation(path: Path, explanation: Explanation) -> None:
    write_text(path, explanation_page(explanation))


def explanation_page(explanation: Explanation) -> str:
    picture = picture_of(explanation.photo, View("within", 1000))
    parts = {**explanation.families, "starting point": explanation.baseline}
    return rendered(
        "explanation.html",
        title=Path(explanation.prediction.path).name,
        explanation=explanation,
        prediction=explanation.prediction,
        picture=data_uri(picture, 88),
        heated=data_uri(_heated(picture, explanation.heat), 88),
        wide=picture.shape[1] > 2 * picture.shape[0],
        parts=parts,
        largest=max(*map(abs, parts.values()), 1e-9),
        ranges=[(own, _places(own)) for own in explanation.measurements],
    )


def _heated(picture: Pixels, heat: Floats) -> Pixels:
    """Tint a grey copy, so that the photo's own colours cannot pass for heat."""
    blurred = np.asarray(cv2.GaussianBlur(heat, (0, 0), 1.5), float)
    smooth = blurred / max(np.abs(blurred).max(), _FAINTEST)
    strength = cv2.resize(smooth, picture.shape[1::-1], interpolation=cv2.INTER_LINEAR)[:, :, None]
    grey = 40 + 0.8 * cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[:, :, None]
    cover = 0.7 * np.abs(strength) ** 1.3
    return np.asarray((1 - cover) * grey + cover * np.where(strength > 0, _FOR, _AGAINST), np.uint8)


def _places(measurement: Measurement) -> list[float]:
    """Return where the value and both classes' percentiles lie on one scale, in percent."""
    values = np.array([measurement.value, *measurement.usual, *measurement.usual_in_runner_up])
    return list(np.round(3 + 94 * (values - values.min()) / (np.ptp(values) or 1), 1))
