"""The page that explains one decision."""

from pathlib import Path

import numpy as np

from handlens.model.explanation import Explanation, Measurement
from handlens.photos.preview import data_uri
from handlens.report.pages import rendered, write_text
from handlens.support.public import public, require
from handlens.support.typed import PathLike


@public
def write_explanation(explanation: Explanation, path: PathLike) -> None:
    """Write a page that shows why a model chose a photo's class.

    Parameters
    ----------
    explanation : Explanation
        From `explain`.
    path : path
        The HTML file. It loads nothing, and holds small copies of photos.

    Returns
    -------
    None

    Examples
    --------
    >>> why = handlens.explain("my.lens", "new-photos/one.jpg")
    >>> handlens.write_explanation(why, "why.html")
    """
    require(explanation, Explanation, "what `explain` returns")
    write_text(Path(path), explanation_page(explanation))


def explanation_page(explanation: Explanation) -> str:
    picture, heated = explanation.pictures
    parts = {**explanation.families, "starting point": explanation.baseline}
    return rendered(
        "explanation.html",
        title=Path(explanation.prediction.path).name,
        explanation=explanation,
        prediction=explanation.prediction,
        picture=data_uri(picture, 88),
        heated=data_uri(heated, 88),
        wide=picture.shape[1] > 2 * picture.shape[0],
        parts=parts,
        largest=max(*map(abs, parts.values()), 1e-9),
        ranges=[(measurement, _places(measurement)) for measurement in explanation.measurements],
    )


def _places(measurement: Measurement) -> list[float]:
    """Return where the value and both classes' percentiles lie on one scale, in percent."""
    values = np.array([measurement.value, *measurement.usual, *measurement.usual_in_runner_up])
    return list(np.round(3 + 94 * (values - values.min()) / (np.ptp(values) or 1), 1))
