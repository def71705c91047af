"""A damaged model, gallery or table gets one clear line, or works. Nothing else may happen."""

import contextlib
import io
import json
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings

import handlens
from handlens.photos.dataset import read_dataset
from tests.helpers import ROOT, SEEDS, write

RELEASED = ROOT / "tests/released/v1"
NAMES = (
    "descriptors",
    "azim-xgboost",
    "shadaksharappa-vote",
    "shadaksharappa-cnn-32-32-32",
    "riri-rules",
    "riri-lda",
    "elmeslouhi-hmm",
)
ODD = [None, True, -1, 0, 3, 10**9, 0.5, "", "x\n", [], [[]], {}, {"a": 1}]


@contextlib.contextmanager
def one_line_or_nothing():
    try:
        yield
    except handlens.HandlensError as error:
        if "\n" in str(error):
            raise


def with_one_odd_value(document, random):
    """Replace or remove something at a random depth."""
    if not isinstance(document, dict | list) or not document or random.random() < 0.1:
        return ODD[random.integers(len(ODD))]
    keys = list(document) if isinstance(document, dict) else range(len(document))
    key = keys[random.integers(len(keys))]
    if random.random() < 0.08:
        del document[key]
    else:
        document[key] = with_one_odd_value(document[key], random)
    return document


def with_odd_array(name, content, random):
    array = np.load(io.BytesIO(content))
    if name.endswith("/trees.npy"):
        array = np.frombuffer(
            json.dumps(with_one_odd_value(json.loads(array.tobytes()), random)).encode(), "u1"
        )
    else:
        spoilt = array.copy()
        spoilt.flat[: random.integers(3)] = (
            random.choice([0, 1, 100])
            if array.dtype.kind in "ub"
            else random.choice([-1, 0, 10**4])
        )
        array = (spoilt, spoilt, array[:-1], array[..., :-1], array[None], array.astype("f2"))[
            random.integers(6)
        ]
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def with_noise(content, random):
    spoilt = bytearray(content)
    for at in random.integers(len(content), size=random.integers(1, 4)):
        spoilt[at : at + random.integers(3)] = random.choice(
            [b"", b'"', b"\n", b",", b"\0", b"<", b"9", random.bytes(2)]
        )
    return bytes(spoilt)


def repacked(source, change, random):
    """Change one member behind a sound checksum, so that the reader itself is tried."""
    with zipfile.ZipFile(source) as archive, zipfile.ZipFile(stream := io.BytesIO(), "w") as copy:
        names = archive.namelist()
        favoured = [
            name for name in names if name.endswith(("manifest.json", "trees.npy", "sheet1.xml"))
        ]
        chosen = random.choice(favoured if random.random() < 0.5 else names)
        for name in names:
            content = archive.read(name)
            copy.writestr(name, change(name, content, random) if name == chosen else content)
    return stream.getvalue()


def spoil(name, content, random):
    if name == "manifest.json":
        return json.dumps(with_one_odd_value(json.loads(content), random))
    return with_odd_array(name, content, random)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=30)
@given(SEEDS)
def test_models(scratch, name, seed):
    path = write(
        scratch / "m.lens", repacked(RELEASED / f"{name}.lens", spoil, np.random.default_rng(seed))
    )
    with one_line_or_nothing():
        (row,) = handlens.load(path).predict(RELEASED / "plain.png", cache=False)
        assert 0 <= row.confidence <= 1


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@given(SEEDS)
def test_galleries(scratch, seed):
    path = write(
        scratch / "g", repacked(RELEASED / "faces.gallery", spoil, np.random.default_rng(seed))
    )
    with one_line_or_nothing():
        assert all(
            0 <= row.confidence <= 1
            for row in handlens.load_gallery(path).identify(RELEASED.glob("face-*"))
        )


@settings(max_examples=150)
@given(SEEDS)
def test_label_tables(scratch, seed):
    random, book = np.random.default_rng(seed), openpyxl.Workbook()
    rows = [
        ["path", "label", "group", "split"],
        ["a/1.jpg", "a", 1, "train"],
        ["b/1.jpg", "b", 2, "test"],
    ]
    for row in rows:
        book.active.append(row)
    book.save(stream := io.BytesIO())
    text = "\n".join(",".join(map(str, row)) for row in rows).encode()
    workbook = repacked(stream, lambda _, content, seed: with_noise(content, seed), random)
    for name, content in (
        ("t.csv", with_noise(text, random)),
        ("t.xlsx", workbook),
        ("u.xlsx", with_noise(workbook, random)),
    ):
        with one_line_or_nothing():
            assert all(
                sample.label for sample in read_dataset(write(scratch / name, content)).samples
            )
