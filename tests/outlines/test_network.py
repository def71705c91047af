"""The small network behind every outliner."""

import numpy as np

from handlens.leaf.shipped import shipped_head
from handlens.outlines.network import fit_network


def has_subnormals(network):
    weights = np.abs(np.concatenate([network.first.ravel(), network.second.ravel()]))
    return bool(((weights > 0) & (weights < 1e-30)).any())


def test_weights_that_have_decayed_away_are_dropped_and_change_no_answer():
    network = shipped_head().network
    rows = np.random.default_rng(0).normal(size=(100, len(network.first))).astype("f4")
    hidden = np.maximum(rows @ network.first + network.first_bias, 0)
    assert np.allclose(
        network.log_odds(rows), hidden @ network.second + network.second_bias, atol=1e-2
    )
    assert not has_subnormals(network.live)


def test_fitting_leaves_no_weight_that_is_all_but_zero():
    rows = np.random.default_rng(0).normal(size=(500, 8)).astype("f4")
    network = fit_network(rows, np.int8(rows[:, :1] > 0), np.ones(500), 32, 1500, 0.01)
    assert not has_subnormals(network)
    assert np.mean((network.log_odds(rows) > 0) == (rows[:, :1] > 0)) > 0.97
