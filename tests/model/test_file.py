import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings

import handlens
from tests.face.drawing import write_people
from tests.helpers import SEEDS, python, write


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(entries["manifest.json"])
    change(manifest, entries)
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in {**entries, "manifest.json": json.dumps(manifest)}.items():
            archive.writestr(name, content)
    return target


def with_array(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return lambda _, entries: entries.update({"judge/head/intercepts.npy": stream.getvalue()})


def test_a_saved_model_gives_the_same_answers_and_bytes(model, model_file, new_seeds, tmp_path):
    loaded = handlens.load(model_file)
    assert loaded.predict(new_seeds) == model.predict(new_seeds)
    assert loaded.score == model.score
    loaded.save(tmp_path / "again.lens")
    assert (tmp_path / "again.lens").read_bytes() == model_file.read_bytes()


def test_the_file_holds_no_paths(model_file, seeds):
    with zipfile.ZipFile(model_file) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert str(seeds.parent).encode() not in content
    assert b"plain-01" not in content


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest, _: manifest.update(format_version=99), "needs a newer handlens"),
        (
            lambda manifest, _: manifest["recipe"]["steps"][0].update(version=9),
            "needs a newer handlens",
        ),
        (
            lambda manifest, _: manifest["recipe"]["steps"][0].update(descriptor="eval"),
            "needs a newer",
        ),
        (lambda manifest, _: manifest["recipe"]["steps"][0]["view"].update(side=10**6), "damaged"),
        (
            lambda manifest, _: manifest["recipe"]["steps"][0].update(options={"space": 1}),
            "damaged",
        ),
        (lambda manifest, _: manifest["recipe"]["steps"].pop(), "damaged"),
        (lambda manifest, _: manifest.update(classes=["a", "a", "b"]), "damaged"),
        (with_array(np.array([print] * 3)), "damaged"),
        (with_array(np.full(3, np.nan)), "damaged"),
        (lambda manifest, _: manifest["recipe"].update(head="oracle"), "needs a newer"),
        (lambda manifest, _: manifest["recipe"]["steps"][0].update(family=["colour"]), "damaged"),
        (with_array(np.zeros(4)), "damaged"),
    ],
)
def test_an_altered_file_is_refused(model_file, tmp_path, change, message):
    with pytest.raises(handlens.HandlensError, match=message):
        handlens.load(rewritten(model_file, tmp_path / "m.lens", change))


@settings(max_examples=100)
@given(SEEDS)
def test_random_damage_is_refused_or_harmless(model, model_file, seed):
    content, random = bytearray(model_file.read_bytes()), np.random.default_rng(seed)
    content[random.choice([random.integers(len(content)), random.integers(-900, 900)])] ^= 0x55
    try:
        loaded = handlens.load(write(model_file.with_name("damaged.lens"), content))
    except handlens.HandlensError:
        return
    assert loaded.score == model.score
    np.testing.assert_array_equal(loaded.judge.head.coefficients, model.judge.head.coefficients)


@pytest.mark.parametrize("name", ["photo.png", "photo", "labels.csv"])
def test_saving_overwrites_nothing_but_a_model(model, tmp_path, name):
    path = write(tmp_path / name, b"path,label" if name.endswith("csv") else None)
    before = path.read_bytes()
    with pytest.raises(handlens.HandlensError, match="choose another name"):
        model.save(path)
    assert path.read_bytes() == before


def test_predicting_loads_no_heavy_library(model_file, new_seeds):
    code = """
import sys, handlens
assert "numpy" not in sys.modules
handlens.load(sys.argv[1]).predict(sys.argv[2])
print({"sklearn", "torch", "onnx", "huggingface_hub", "scipy.stats"} & set(sys.modules))
"""
    assert python(code, model_file, new_seeds).stdout == "set()\n"


@pytest.mark.parametrize("name", ["m.pkl", "m.PT", "m.tflite"])
def test_a_model_is_not_saved_under_another_formats_name(cli, seeds, tmp_path, name):
    result = cli("train", seeds, "-o", tmp_path / name, "--no-pretrained")
    assert (result.status, list(tmp_path.iterdir())) == (2, [])
    assert result.error.endswith(f"name it {tmp_path / 'm.lens'}")


@pytest.mark.parametrize("method", ["face", "elmeslouhi-hmm"])
def test_a_face_model_is_its_owners_alone_and_nothing_is_cached(empty_cache, tmp_path, method):
    write_people(tmp_path / "people", range(4), 4)
    path = tmp_path / "m.lens"
    path.touch(0o644)
    handlens.train(tmp_path / "people", method=method).save(path)
    assert path.stat().st_mode & 0o777 == 0o600
    assert not list(empty_cache.glob("features*"))
