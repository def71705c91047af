import numpy as np
import pytest
from hypothesis import given
from scipy.spatial import distance

import handlens
from benchmarks.trust import blanks_and_noise
from handlens.learning import neighbours
from handlens.learning.judge import least_confidence
from handlens.learning.novelty import Novelty
from handlens.photos.drawn import draw_set
from tests.helpers import SEEDS, scene


@given(SEEDS)
def test_nearest_agrees_with_all_distances(seed):
    random = np.random.default_rng(seed)
    points, groups = random.normal(size=(30, 4)), np.arange(30) % random.integers(2, 30)
    apart = np.where(
        groups[:, None] == groups, np.inf, distance.cdist(points, points, "sqeuclidean")
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "_BLOCK_CELLS", 200)
        indices, distances = neighbours.nearest(points, points, (groups, groups))
    np.testing.assert_array_equal(indices, apart.argmin(axis=1))
    np.testing.assert_allclose(distances, apart.min(axis=1))


@pytest.mark.parametrize("measured", [True, False])
def test_copies_do_not_tighten_what_is_familiar(measured):
    random = np.random.default_rng(0)
    known, new = 9 + random.normal(size=(2, 100, 20))
    novelty = Novelty.fit(
        np.tile(known, (3, 1)), np.arange(300) % 100, np.arange(20), measured=measured
    )
    assert novelty.unfamiliar(new).mean() <= 0.05
    assert novelty.unfamiliar(new * np.tile([0.1, 3], 10)).all()


def test_the_unsure_cut_rises_until_the_rest_is_right():
    confidence = np.linspace(0.5, 1, 101)
    shares = np.column_stack([confidence, 1 - confidence])
    assert least_confidence(shares, np.zeros(101)) == 0.7
    assert least_confidence(shares, confidence < 0.848) == 0.85
    assert least_confidence(shares, np.ones(101)) == 0.95


@pytest.mark.parametrize("pretrained", [False, True])
def test_other_subjects_blanks_and_noise_are_unfamiliar(seeds, tmp_path, pretrained, request):
    if pretrained:
        request.getfixturevalue("weights")
    model = handlens.train(seeds, pretrained=pretrained)
    strangers = [*blanks_and_noise()[::4], scene(0), scene(1)]
    assert {row.status for row in model.predict(strangers)} == {"unfamiliar"}
    draw_set(tmp_path, each=30, seed=2)
    assert np.mean([row.status == "unfamiliar" for row in model.predict(tmp_path)]) < 0.06
