"""The fitted pixel head, and its answers. Saved outliners depend on these steps.

A ridge regression on the tokens scores each patch. Those scores join each pixel's own colour and
contrast under a small network, so that the tokens say what is where and the pixels draw the edge.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from handlens.outlines.appearance import Appearance, Hints, suggested_damage
from handlens.outlines.greys import BACKGROUND, DAMAGE, SOUND, SUBJECT, Kinds
from handlens.outlines.network import Network, chances
from handlens.regions.resizing import stretched
from handlens.support.typed import Array, Floats, Integers, Mask, Pixels

#: Pixels are answered this many at a time, which stay in the CPU's cache.
_CHUNK = 4096
#: A cell whose log odds of being the subject are below this is not looked at more closely.
_SURELY_BACKGROUND = -3
_MOST_LOG_ODDS = 6
_CLEAR_SCORE = 0.5


@dataclass(frozen=True, eq=False)
class PixelHead:
    """`ridge` has a column for each question, and its last row is the intercept.

    A question that was not `taught` has no meaningful answer. Whether a pixel is damaged is decided
    by the network and, to the share `caution`, by whether the hints alone are above `level`: with
    few photos, the network would learn their colours too well.
    """

    kinds: Kinds
    patches: int
    taught: tuple[bool, ...]
    ridge: Floats
    network: Network
    caution: float
    level: float


@dataclass(frozen=True, eq=False)
class Outline:
    """`log_odds` has a plane for each question, at the picture's size; `scores`, by patch."""

    head: PixelHead
    scores: Floats
    log_odds: Floats

    @property
    def subject(self) -> Mask:
        """All of the picture, if the subject was not taught."""
        return np.asarray(self.log_odds[SUBJECT] > 0)

    @property
    def damage(self) -> Mask:
        return np.asarray(self.subject & (self.log_odds[DAMAGE] > 0))

    def greys(self, subject: Mask, damage: Mask) -> Pixels:
        """Return these masks as one, in which each damaged pixel has the grey of its kind."""
        greys = np.where(subject, np.uint8(SOUND), np.uint8(BACKGROUND))
        further = self.log_odds[DAMAGE + 1 :, damage]
        kinds = np.vstack([np.zeros((1, further.shape[1])), further]).argmax(axis=0)
        greys[damage] = np.array([*self.head.kinds], np.uint8)[kinds]
        return greys

    @property
    def doubt(self) -> float:
        """The expected share of the subject that is outlined wrongly, in either question."""
        subject, damage = chances(self.log_odds[:2, ::2, ::2])
        wrong = np.minimum(subject, 1 - subject) + subject * np.minimum(damage, 1 - damage)
        return float(wrong.sum() / (subject.sum() + 1))


def patch_scores(tokens: Floats, ridge: Floats) -> Floats:
    """Score the patches. Damage is lifted towards 1 where one spot is clearly the strongest."""
    scores = tokens.astype(np.float32, copy=False) @ ridge[:-1] + ridge[-1]
    scores[..., DAMAGE] /= max(np.quantile(scores[..., DAMAGE], 0.995), _CLEAR_SCORE)
    return np.asarray(scores)


def outline_of(head: PixelHead, appearance: Appearance) -> Outline:
    """Answer for each cell, and then for each of the picture's pixels that may be the subject."""
    scores, shape = patch_scores(appearance.tokens, head.ridge), appearance.picture.shape[:2]
    hints = Hints(scores, appearance.sketch, appearance.cells.shape)
    colours, questions = appearance.cells.reshape(-1, 3), len(head.taught)
    by_cell = np.empty((questions, len(colours)), np.float32)
    for cells in _chunks(np.arange(len(colours))):
        by_cell[:, cells] = _log_odds(head, appearance, hints, colours[cells], cells).T
    by_cell = by_cell.reshape(questions, *appearance.cells.shape[:2])
    if by_cell.shape[1:] == shape:
        return Outline(head, scores, by_cell)
    log_odds = np.stack([stretched(plane, shape) for plane in by_cell])
    near = cv2.dilate(by_cell[SUBJECT], np.ones((3, 3), np.uint8))
    for pixels in _chunks(np.flatnonzero(stretched(near, shape) > _SURELY_BACKGROUND)):
        answers = _log_odds(head, appearance, hints, *appearance.at(pixels))
        log_odds.reshape(questions, -1)[:, pixels] = answers.T
    return Outline(head, scores, log_odds)


def _chunks(indices: Integers) -> list[Array]:
    return [indices[start : start + _CHUNK] for start in range(0, len(indices), _CHUNK)]


def _log_odds(
    head: PixelHead, appearance: Appearance, hints: Hints, colours: Floats, cells: Integers
) -> Floats:
    hinted = hints.of(colours, cells)
    log_odds = head.network.log_odds(np.hstack([appearance.measured(colours, cells), hinted]))
    if head.caution:
        suggested = 10 * (suggested_damage(hinted) - head.level)
        learnt = _MOST_LOG_ODDS * np.tanh(log_odds[:, DAMAGE] / _MOST_LOG_ODDS)
        log_odds[:, DAMAGE] = learnt + head.caution * (suggested - learnt)
    for question in (question for question, taught in enumerate(head.taught) if not taught):
        log_odds[:, question] = 20 if question == SUBJECT else -20
    return log_odds
