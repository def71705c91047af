import pickle

import numpy as np
import pytest
from PIL import Image
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import Pipeline

import handlens
from tests.helpers import encoded, write


def test_paths_arrays_and_images_get_one_answer(model, new_seeds):
    path = new_seeds / "ridged/ridged-01.jpg"
    (expected,) = model.predict(path)
    pixels = np.asarray(Image.open(path))
    rows = model.predict([str(path), pixels, Image.open(path)])
    rows += model.predict(pixels) + model.predict(np.stack([pixels] * 2))
    assert [row.probabilities for row in rows] == [expected.probabilities] * 6
    assert expected.label == "ridged"
    assert expected.confidence == max(expected.probabilities.values())


def test_size_and_format_do_not_decide(model, new_seeds, tmp_path):
    for path in new_seeds.glob("*/*"):
        write(
            tmp_path / path.parent.name / path.name,
            encoded(Image.open(path).resize((640, 480)), "BMP"),
        )
    before, after = ([row.label for row in model.predict(data)] for data in (new_seeds, tmp_path))
    assert before == after


def test_the_estimator_is_the_same_engine(model, seeds, new_seeds):
    paths, new = sorted(seeds.glob("*/*")), sorted(new_seeds.glob("*/*"))
    estimator = handlens.ImageClassifier(pretrained=False).fit(
        paths, [path.parent.name for path in paths]
    )
    estimator = pickle.loads(pickle.dumps(estimator))
    rows = model.predict(new)
    assert estimator.predict(new).tolist() == [row.label for row in rows]
    np.testing.assert_allclose(
        estimator.predict_proba(new), [[*row.probabilities.values()] for row in rows]
    )


def test_in_scikit_learns_searches(seeds):
    pictures = np.stack([Image.open(path) for path in sorted(seeds.glob("*/*"))])
    labels, groups = np.repeat([10, 2, 7], 12), np.arange(36) % 6
    pipeline = Pipeline([("lens", handlens.ImageClassifier(pretrained=False))])
    scores = cross_val_score(pipeline, pictures, labels, groups=groups, cv=GroupKFold(3))
    assert scores.mean() > 0.7
    search = GridSearchCV(pipeline, {"lens__jobs": [1, 2]}, cv=2).fit(pictures, labels)
    assert len(set(search.cv_results_["mean_test_score"])) == 1
    assert search.classes_.tolist() == [2, 7, 10]


def test_the_estimator_names_an_unreadable_photo(seeds):
    with pytest.raises(ValueError, match=r"gone\.jpg: no such file"):
        handlens.ImageClassifier(pretrained=False).fit(
            [seeds / "plain/plain-01.jpg", "gone.jpg"], [0, 1]
        )
