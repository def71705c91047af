import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handlens.photos.dataset import Dataset, Sample
from handlens.splits.folds import assign_folds
from handlens.splits.groups import with_named_groups
from handlens.support.errors import UsageError
from tests.helpers import SEEDS, scene
from tests.splits.shooting import grouping_of

DATASET = Dataset(
    [Sample(None, name, "a") for name in ("a/p1/x7_1.jpg", "a/p2/x7_2.jpg", "a/p2/y.jpg")],
    ["a"],
    [],
)


def named(pattern):
    return [sample.group for sample in with_named_groups(DATASET, pattern).samples]


def test_the_match_in_the_name_or_path_is_the_group(caplog):
    assert named(r"/p\d/") == ["/p1/", "/p2/", "/p2/"]
    assert not caplog.text
    assert named(r"^x\d") == ["x7", "x7", ""]
    assert "does not match 1 photo, such as 'y.jpg'" in caplog.text
    named(".*")
    assert "joins no photos" in caplog.text


@pytest.mark.parametrize(
    ("pattern", "message"), [("(", "not a regular"), (r"p\d", "matches no photo")]
)
def test_a_useless_pattern_is_a_wrong_call(pattern, message):
    with pytest.raises(UsageError, match=message):
        named(pattern)


def test_copies_link_named_groups():
    pictures = [scene(seed) for seed in (0, 1, 1, 2, 3, 4, 5)]
    grouping = grouping_of(pictures, groups=["x", "x", "y", "y", "z", "", ""])
    assert grouping.groups.tolist() == [0, 0, 0, 0, 1, 2, 3]


@given(SEEDS, st.integers(2, 12), st.integers(2, 60))
def test_no_group_straddles_a_fold_and_no_fold_is_empty(seed, folds, count):
    random = np.random.default_rng(seed)
    labels, groups = random.integers(0, 4, 80), random.integers(0, count, 80)
    dealt = assign_folds(labels, groups, folds, seed)
    assert len(set(zip(groups, dealt, strict=True))) == len(set(groups))
    assert set(dealt) == set(range(min(folds, len(set(groups)))))


@given(SEEDS, st.lists(st.integers(2, 30), min_size=2, max_size=6))
def test_each_class_is_spread_evenly(seed, sizes):
    labels = np.repeat(range(len(sizes)), sizes)
    dealt = assign_folds(labels, np.arange(len(labels)), 4, seed)
    for label in range(len(sizes)):
        assert np.ptp(np.bincount(dealt[labels == label], minlength=4)) <= 1
