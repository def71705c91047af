import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import StandardScaler

import handlens
from handlens.catalog import DESCRIPTORS
from tests.helpers import blob, scene


@pytest.mark.parametrize("name", DESCRIPTORS)
def test_each_transformer_is_its_function(name, request):
    if name == "dinov2_embedding":
        request.getfixturevalue("weights")
    function, pictures = DESCRIPTORS[name].function, [scene(0), scene(1)]
    transformer = clone(getattr(handlens, DESCRIPTORS[name].transformer)())
    with pytest.raises(NotFittedError):
        transformer.transform(pictures)
    fitted = pickle.loads(pickle.dumps(transformer.fit(np.stack(pictures))))
    np.testing.assert_array_equal(
        fitted.transform(pictures), [function(picture) for picture in pictures]
    )
    assert tuple(fitted.get_feature_names_out()) == function(pictures[0]).names
    mask = blob((96, 128), 0)
    np.testing.assert_array_equal(
        fitted.transform([(pictures[0], mask)]), [function(pictures[0], mask)]
    )


def test_in_a_grid_search(seeds):
    paths = sorted(seeds.glob("*/*"))
    union = make_union(handlens.LBPHistogram(region="foreground"), handlens.GLCMStatistics())
    grid = {"featureunion__lbphistogram__radius": [1, 2]}
    search = GridSearchCV(make_pipeline(union, StandardScaler(), RidgeClassifier()), grid, cv=3)
    search.fit(paths, [path.parent.name for path in paths])
    assert search.best_score_ > 0.7
    assert search.best_estimator_[0].get_feature_names_out()[0] == "lbphistogram__lbp_code0"


def test_pictures_of_different_sizes_need_a_size():
    pictures = [scene(0, 32, 32), scene(0, 64, 32)]
    with pytest.raises(ValueError, match="set size="):
        handlens.HOGBlocks().fit_transform(pictures)
    assert handlens.HOGBlocks(size=24).fit_transform(pictures).shape == (2, 144)


def test_a_mask_is_resized_with_its_picture():
    mask = np.zeros((96, 128), bool)
    mask[:48, :32] = True
    assert handlens.RegionShape(size=16).fit_transform([(scene(), mask)])[0, :3].tolist() == [
        32,
        4,
        8,
    ]
    with pytest.raises(ValueError, match="mask has shape"):
        handlens.RegionShape(size=16).fit([(scene(), mask.T)])
