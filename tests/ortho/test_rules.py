"""The paper's rule tree and baselines."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import handlens
from handlens.catalog import HEADS
from handlens.descriptors import view_cues
from handlens.ortho.casts import is_cast
from handlens.ortho.paper import PUBLISHED
from handlens.ortho.rules import VIEWS, RulesHead
from handlens.ortho.skin import chroma
from tests.helpers import encoded, pictures, write
from tests.ortho.drawing import cast, document, face, mouth, radiograph, rendered_cast

PLACES = "front", "left", "right", "upper", "lower"
DRAWN = {
    "face-front": face(),
    "face-front-smile": face(smile=True),
    "face-three-quarter": face(25),
    "face-three-quarter-smile": face(-25, smile=True),
    "face-profile-right": face(shift=60),
    "face-profile-left": face(shift=-60),
    **{f"intraoral-{place}": mouth(place) for place in PLACES},
    **{f"cast-{place}": cast(place) for place in PLACES},
}


def ruled(picture):
    return VIEWS[RulesHead.published().answers(view_cues(picture).values[None])[0]]


@given(pictures(colour=True))
def test_chroma_is_bt601_at_studio_range(picture):
    from skimage.color import rgb2ycbcr

    assert np.abs(np.dstack(chroma(picture)) - rgb2ycbcr(picture)[..., 1:]).max() < 0.6


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("zoom", [0.6, 1, 4])
def test_the_published_tree_reaches_every_view_at_any_resolution(view, zoom):
    assert (
        ruled(cv2.resize(DRAWN[view], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)) == view
    )


def test_the_path_gives_each_rule_with_its_values():
    path = RulesHead.published().rules(view_cues(DRAWN["intraoral-upper"]).values)
    assert [line.partition(":")[0] for line in path] == [
        "not cast",
        "intraoral",
        "not intraoral-lower",
        "intraoral-upper",
    ]
    assert path[-1].endswith("edge -1 is under -0.9")


def test_refitting_moves_a_threshold_to_a_clinics_own_framing():
    shifts = [*range(15, 30, 3), *range(70, 85, 3)]  # this clinic's faces are off centre
    cues = np.array([view_cues(face(shift=shift)).values for shift in shifts])
    assert ruled(face(shift=27)) == "face-profile-right"
    labels = np.repeat([0, 1], 5)
    head = RulesHead.fit_once(cues, labels, views=np.array([0, VIEWS.index("face-profile-right")]))
    assert head.answers(cues).tolist() == labels.tolist()


@pytest.mark.parametrize(
    ("kind", "settings", "peer"),
    [
        ("pca-lda", {}, LinearDiscriminantAnalysis()),
        ("pca-knn", {"neighbours": [1], "scaled": [False]}, KNeighborsClassifier(1)),
        (
            "pca-knn",
            {"neighbours": [5], "cosine": [True], "scaled": [False]},
            KNeighborsClassifier(metric="cosine"),
        ),
    ],
)
def test_baselines_agree_with_scikit_learn(kind, settings, peer):
    random, labels = np.random.default_rng(0), np.arange(300) % 3
    values = random.normal(size=(300, 12)) * np.geomspace(3, 0.1, 12) + np.eye(12)[labels]
    choices = {"variance": [0.95], **settings}
    head, _ = HEADS[kind].tuned(values[:150], labels[:150], np.arange(150), choices)
    expected = make_pipeline(PCA(0.95), peer).fit(values[:150], labels[:150]).predict(values[150:])
    assert head.scores(values[150:]).argmax(axis=1).tolist() == expected.tolist()


@pytest.fixture(scope="module")
def drawn_views(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("views"), np.random.default_rng(0)
    for view in ("Intra-oral left", "Intra-oral right", "intraoral-upper", "cast-upper"):
        for number in range(8):
            picture = DRAWN[view.lower().replace("intra-oral ", "intraoral-")].copy()
            cv2.circle(picture, random.integers(120, 220, 2).tolist(), 25, (150, 150, 150), -1)
            write(folder / view / f"{number}.png", encoded(picture))
    return folder


@pytest.mark.parametrize("method", PUBLISHED)
@pytest.mark.usefixtures("few_trial_photos")
def test_each_method_learns_saves_and_reports(cli, drawn_views, tmp_path, method):
    outputs = "-o", tmp_path / "m.lens", "--report", tmp_path / "r.html"
    assert cli("train", drawn_views, "--method", method, "--json", *outputs).json["accuracy"] > 0.5
    rows = handlens.load(tmp_path / "m.lens").predict(drawn_views)
    assert rows == handlens.train(drawn_views, method=method).predict(drawn_views)
    assert hasattr(rows[0], "rules") == (method == "riri-rules")


def test_the_rules_refuse_classes_that_are_not_views(cli, seeds, tmp_path):
    assert (
        "the rules know no view"
        in cli("train", seeds, "--method", "riri-rules", "-o", tmp_path / "m").error
    )


def test_reproduce_gives_the_table_and_confusion_matrices(cli, drawn_views, tmp_path):
    result = cli("reproduce", "ortho", drawn_views, "--no-pretrained", "--figures", tmp_path)
    assert result.out.count("Confusion matrix") == len(list(tmp_path.iterdir())) == 9
    assert "94.28%" in result.out


def test_casts_are_told_from_radiographs_and_documents():
    assert all(
        is_cast(cast(place, plaster=colour))
        for place in PLACES
        for colour in ((225, 225, 228), (225, 210, 150))
    )
    assert not any(map(is_cast, [radiograph(), document(), document(table=30), mouth("front")]))


def test_the_rules_name_rendered_arches(shared):
    for path in (shared / "ortho-arch-scans").iterdir():
        picture = rendered_cast(path, 0, 0)  # its front teeth are at the top
        assert is_cast(picture)
        assert (ruled(picture), ruled(picture[::-1])) == ("cast-upper", "cast-lower")
