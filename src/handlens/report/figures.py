"""Figures as SVG, for pages and for papers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from handlens.evaluation.comparison import Comparison
from handlens.evaluation.curves import reliability, roc_curve
from handlens.evaluation.outcome import Outcome
from handlens.evaluation.training import TrainedModel, outcome_of
from handlens.model.score import CurvePoint, Score
from handlens.report.pages import rendered, write_text
from handlens.report.reproduction import Reproduction
from handlens.support.public import public
from handlens.support.typed import PathLike
from handlens.support.words import percent

#: Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
_LEFT, _WIDTH, _TOP, _HEIGHT = 56, 336, 12, 216


@dataclass(frozen=True)
class _Axis:
    title: str
    ticks: Sequence[float]
    form: str = ".0%"

    def shares(self, values: ArrayLike) -> list[float]:
        low, high = self.ticks[0], self.ticks[-1]
        return list((np.asarray(values, float) - low) / (high - low))


def outcome_figures(outcome: Outcome) -> dict[str, Markup]:
    figures = {
        "confusion": confusion_figure(outcome.score),
        "roc": roc_figure(outcome),
        "calibration": calibration_figure(outcome),
    }
    if shares := outcome.family_shares:
        figures["families"] = bars_figure("Weight by feature family", shares)
    if len(outcome.model.curve) > 1:
        figures["learning-curve"] = learning_figure(outcome.model.curve)
    return figures


@public
def write_figures(
    result: TrainedModel | Outcome | Comparison | Reproduction[Any], folder: PathLike
) -> None:
    """Write a result's figures as SVG files.

    Parameters
    ----------
    result : TrainedModel, Outcome, Comparison or Reproduction
        From `train`, `evaluate`, `compare` or one of the `reproduce_` functions.
    folder : path
        It is made if need be.

    Returns
    -------
    None

    Examples
    --------
    >>> handlens.write_figures(handlens.evaluate("my.lens", "test-photos"), "figures")
    """
    if isinstance(result, Reproduction):
        figures = result.figures
    elif isinstance(result, Comparison):
        figures = {"comparison": comparison_figure(result)}
    else:
        figures = outcome_figures(outcome_of(result))
    for name, figure in figures.items():
        write_text(Path(folder, f"{name}.svg"), figure)


def confusion_figure(score: Score) -> Markup:
    return rendered("confusion.svg", score=score)


def bars_figure(title: str, shares: Mapping[str, float]) -> Markup:
    return rendered(
        "bars.svg", title=title, shares=sorted(shares.items(), key=lambda pair: -pair[1])
    )


def comparison_figure(comparison: Comparison) -> Markup:
    lowest = min(entry.score.interval[0] for entry in comparison.entries)
    axis = _Axis("Accuracy, with 95% interval", _ticks_up_to_one(lowest))
    rows = [
        (
            entry.method,
            percent(entry.score.accuracy),
            axis.shares([entry.score.accuracy, *entry.score.interval]),
        )
        for entry in comparison.entries
    ]
    return rendered("intervals.svg", axis=axis, rows=rows)


def roc_figure(outcome: Outcome) -> Markup:
    """Draw each class against the rest; of many classes, those with the least area."""
    labels, score = outcome.data.labels[outcome.scored], outcome.score
    curves = [
        (
            figures.roc_auc,
            name,
            roc_curve(outcome.answers.probabilities[:, :, number], labels == number),
        )
        for number, (name, figures) in enumerate(score.per_class.items())
        if figures.roc_auc is not None
    ]
    lines = [
        (f"{name} ({area:.3f})", *curve)
        for area, name, curve in sorted(curves)[: len(_COLOURS)]
        if curve
    ]
    rates = np.linspace(0, 1, 6).tolist()
    axes = _Axis("False positive rate", rates), _Axis("True positive rate", rates)
    return _plot("ROC curves", *axes, lines, diagonal=True)


def calibration_figure(outcome: Outcome) -> Markup:
    bins = reliability(outcome.answers.probabilities, outcome.data.labels[outcome.scored])
    rates = np.linspace(0, 1, 6).tolist()
    axes = _Axis("Stated confidence", rates), _Axis("Share that was right", rates)
    radii = 2.5 + 7 * np.sqrt(bins.counts / bins.counts.max())
    return _plot(
        "Calibration",
        *axes,
        [("", bins.confidence, bins.accuracy)],
        diagonal=True,
        radii=radii.tolist(),
    )


def learning_figure(curve: Sequence[CurvePoint]) -> Markup:
    photos, (lows, highs) = (
        [point.photos for point in curve],
        np.transpose([point.interval for point in curve]),
    )
    across = _Axis("Training photos", _ticks_from_zero(photos[-1]), ",.0f")
    up = _Axis("Accuracy", _ticks_up_to_one(lows.min()))
    band = _points(across, up, [*photos, *photos[::-1]], [*lows, *highs[::-1]])
    line = "", photos, [point.accuracy for point in curve]
    return _plot("Learning curve", across, up, [line], band=band, radii=[4.0] * len(curve))


def epochs_figure(title: str, series: Mapping[str, Sequence[float]]) -> Markup:
    lines = [(name, np.arange(len(values)) + 1, values) for name, values in series.items()]
    across = _Axis("Epoch", _ticks_from_zero(max(len(lines[0][1]), 5)), ",.0f")
    up = _Axis(title, _ticks_from_zero(max(map(max, series.values()))), "g")
    return _plot(f"{title} by epoch", across, up, lines)


def progress_figures(
    across_title: str, up_title: str, series: Mapping[str, Mapping[int, float]]
) -> list[Markup]:
    """Draw each series' values by day. Many series get several figures, with the same axes."""
    lines = [(name, [*points], [*points.values()]) for name, points in series.items() if points]
    across = _Axis(
        across_title, _ticks_from_zero(max(5, *(max(days) for _, days, _ in lines))), "g"
    )
    up = _Axis(up_title, _ticks_from_zero(max(max(values) for *_, values in lines)), "g")
    radii = [3.5] * max(len(days) for _, days, _ in lines)
    return [
        _plot(up_title, across, up, lines[start : start + len(_COLOURS)], radii=radii)
        for start in range(0, len(lines), len(_COLOURS))
    ]


def _ticks_from_zero(highest: float) -> list[float]:
    sizes = np.outer(10.0 ** np.arange(-1, 12), [1, 2, 5]).ravel().tolist()
    step = next(size for size in sizes if highest <= 5 * size)
    return [step * count for count in range(1 + max(1, int(np.ceil(highest / step))))]


def _ticks_up_to_one(lowest: float) -> list[float]:
    step = next(size for size in (0.01, 0.02, 0.05, 0.1, 0.2) if 1 - lowest <= 5 * size + 1e-9)
    return [
        1 - step * count
        for count in range(max(1, int(np.ceil((1 - lowest) / step - 1e-9))), -1, -1)
    ]


def _points(across: _Axis, up: _Axis, xs: ArrayLike, ys: ArrayLike) -> list[tuple[float, float]]:
    pairs = zip(across.shares(xs), up.shares(ys), strict=True)
    # Rounding to a fraction of a pixel merges the many steps of a long curve.
    places = (
        (round(2 * (_LEFT + x * _WIDTH)) / 2, round(2 * (_TOP + (1 - y) * _HEIGHT)) / 2)
        for x, y in pairs
    )
    return list(dict.fromkeys(places))


def _plot(
    title: str,
    across: _Axis,
    up: _Axis,
    lines: Sequence[tuple[str, ArrayLike, ArrayLike]],
    *,
    diagonal: bool = False,
    band: Sequence[tuple[float, float]] = (),
    radii: Sequence[float] = (),
) -> Markup:
    drawn = [
        (name, colour, _points(across, up, xs, ys))
        for (name, xs, ys), colour in zip(lines, _COLOURS, strict=False)
    ]
    frame = {"left": _LEFT, "width": _WIDTH, "top": _TOP, "height": _HEIGHT}
    marks = {"lines": drawn, "diagonal": diagonal, "band": band, "radii": radii}
    return rendered("plot.svg", title=title, across=across, up=up, **frame, **marks)
