"""The HMM against brute force and hmmlearn, and the chain before it against scikit-learn."""

from itertools import combinations, islice

import numpy as np
import pytest
from hmmlearn.hmm import GaussianHMM
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import subspace_angles
from scipy.stats import norm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from handlens import HandlensError
from handlens.face.fusion import fit_cca, fit_fisher
from handlens.face.hmm import Hmms, baum_welch
from tests.helpers import SEEDS

#: hmmlearn has no silent exit, so a last state is added that alone can emit this last value.
END = 1e3


def models(random, states, people):
    shape = states, people
    return Hmms(
        random.normal(size=shape), random.uniform(0.3, 2, shape), random.uniform(0.1, 0.9, shape)
    )


def peer(hmms, person):
    states = len(hmms.means)
    hmm = GaussianHMM(states + 1, "diag", covars_prior=0, init_params="", params="tmc", n_iter=1)
    stays = np.append(hmms.stays[:, person], 1)
    hmm.startprob_, hmm.transmat_ = (
        np.eye(states + 1)[0],
        np.diag(stays) + np.diag(1 - stays[:-1], 1),
    )
    hmm.means_ = np.append(hmms.means[:, person], END)[:, None]
    hmm.covars_ = np.append(hmms.variances[:, person], 1 / (2 * np.pi))[:, None]
    return hmm


def paths(hmms, person, sequence):
    """Yield each way through the states, with its log probability."""
    for moves in combinations(range(1, len(sequence)), len(hmms.means) - 1):
        path = np.searchsorted(moves, np.arange(len(sequence)), side="right")
        emitted = norm.logpdf(
            sequence, hmms.means[path, person], hmms.variances[path, person] ** 0.5
        )
        stays = hmms.stays[:, person]
        yield (
            path,
            emitted.sum() + (np.bincount(path) - 1) @ np.log(stays) + np.log(1 - stays).sum(),
        )


@given(SEEDS, st.integers(1, 4), st.integers(0, 4))
def test_viterbi_is_the_best_of_all_paths(seed, states, spare):
    random = np.random.default_rng(seed)
    hmms, sequences = models(random, states, 3), random.normal(size=(2, states + spare))
    best = [
        [max(score for _, score in paths(hmms, person, row)) for person in range(3)]
        for row in sequences
    ]
    np.testing.assert_allclose(hmms.viterbi(sequences), best, rtol=1e-10)


@given(SEEDS, st.integers(1, 3), st.integers(1, 3))
def test_an_epoch_weighs_every_path_by_its_probability(seed, states, spare):
    random = np.random.default_rng(seed)
    hmms, sequence = models(random, states, 1), random.normal(size=states + spare)
    visits = sum(np.eye(states)[path] * np.exp(score) for path, score in paths(hmms, 0, sequence))
    improved = hmms.improved(sequence[None], np.zeros(1, int), 1e-9)
    np.testing.assert_allclose(
        improved.means[:, 0], sequence @ visits / visits.sum(axis=0), atol=1e-9
    )


def test_viterbi_and_baum_welch_agree_with_hmmlearn():
    random, labels = np.random.default_rng(0), np.arange(27) % 9
    hmms, sequences = models(random, 12, 9), random.normal(size=(27, 40))
    ended = np.column_stack([sequences, np.full(27, END)])
    improved = hmms.improved(sequences, labels, 1e-9)
    for person in range(9):
        hmm = peer(hmms, person)
        assert hmms.viterbi(sequences)[0, person] == pytest.approx(hmm.decode(ended[0, :, None])[0])
        hmm.fit(ended[labels == person].reshape(-1, 1), [41] * 3)
        np.testing.assert_allclose(improved.means[:, person], hmm.means_[:-1, 0], atol=1e-6)
        np.testing.assert_allclose(improved.variances[:, person], hmm.covars_[:-1, 0, 0], atol=1e-6)
        np.testing.assert_allclose(
            improved.stays[:, person], hmm.transmat_.diagonal()[:-1].clip(0.01), atol=1e-6
        )


def test_variances_keep_their_floor_and_short_sequences_are_refused():
    *_, hmms = islice(baum_welch(np.ones((4, 6)), np.arange(4) % 2, 3, 0.25), 4)
    assert (hmms.variances == 0.25).all()
    with pytest.raises(HandlensError, match="cannot pass through 3 states"):
        hmms.viterbi(np.ones((1, 2)))


def test_the_discriminants_span_scikit_learns_and_cca_finds_what_is_shared():
    random, labels = np.random.default_rng(0), np.arange(400) % 4
    values = (
        random.normal(size=(400, 10)) * np.linspace(1, 1.5, 10)
        + 3 * random.normal(size=(4, 10))[labels]
    )
    theirs = LinearDiscriminantAnalysis().fit(values, labels).scalings_
    assert subspace_angles(fit_fisher(values, labels).axes, theirs).max() < 0.05
    first, second = random.normal(size=(2, 2000, 3))
    second[:, 2] = first[:, 0] + 0.2 * second[:, 2]
    mine, others = fit_cca(first, second)
    correlations = np.corrcoef((first @ mine).T, (second @ others).T)[:3, 3:]
    np.testing.assert_allclose(correlations, np.diag([1.04**-0.5, 0, 0]), atol=0.06)
