import csv
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import handlens
from handlens.extraction.workers import Reading
from handlens.labelling.clusters import clusters_of
from handlens.labelling.pool import read_pool
from handlens.labelling.rounds import next_round
from handlens.photos.checks import crowded_at_the_start
from handlens.photos.drawn import draw_set
from handlens.photos.find import gather
from tests.helpers import encoded, scene, write


@pytest.fixture(scope="module")
def unsorted(tmp_path_factory):
    """150 photos in one folder. Each one's name starts with its class."""
    folder = tmp_path_factory.mktemp("pool")
    draw_set(folder / "classes", each=50, seed=5)
    (folder / "all").mkdir()
    for file in folder.glob("classes/*/*"):
        file.rename(folder / "all" / file.name)
    return folder / "all"


@pytest.fixture(scope="module")
def pool(unsorted):
    return read_pool(gather(unsorted), Reading(progress=False), pretrained=False, sketches=True)


def truth(path):
    return Path(path).name.split("-")[0]


def table_of(path, rows):
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows([("path", "label"), *rows])
    return path


def test_the_loop_ends_in_a_model_that_is_scored_on_the_check_photos_alone(cli, unsorted, tmp_path):
    labelled, checks, table = [], set(), table_of(tmp_path / "labels.csv", [])
    for round_number in range(4):
        rows = cli("suggest", unsorted, "--labels", table, "--no-pretrained", "--json").json
        assert len({row["path"] for row in rows} - {path for path, _ in labelled}) == 12
        assert {row["label"] is None for row in rows} == {round_number == 0}
        checks |= {row["path"] for row in rows if row["check"]}
        labelled += [(row["path"], truth(row["path"])) for row in rows]
        table_of(table, labelled)
    model = handlens.train(table, pretrained=False)
    assert checks <= {answer.path for answer in model.held_out}
    assert 8 <= model.score.n < 24
    assert "check photos" in model.score.method
    assert len(model.seen.digests) == 48


@pytest.mark.parametrize("file_away", [shutil.copy, shutil.move])
def test_suggestions_that_are_put_in_class_folders_keep_their_check_photos(tmp_path, file_away):
    pool, classes, names, checks = tmp_path / "pool", tmp_path / "classes", [], set()
    draw_set(pool, each=130, seed=6)
    for _ in range(3):
        rows = handlens.suggest(pool, classes if names else None, count=24, pretrained=False)
        names += [Path(row.path).name for row in rows]
        checks |= {Path(row.path).name for row in rows if row.check}
        for row in rows:
            (classes / truth(row.path)).mkdir(parents=True, exist_ok=True)
            file_away(row.path, classes / truth(row.path))
    assert (len({*names}), len(checks), rows.progress.checks) == (72, 12, 8)
    model = handlens.train(classes, pretrained=False)
    assert {Path(answer.path).name for answer in model.held_out} == checks


@given(st.integers(1, 400), st.integers(1, 40), st.integers(0, 2**32))
def test_ordinary_sets_have_no_check_photos_even_if_their_names_repeat(count, repeats, seed):
    random = np.random.default_rng(seed)
    assert crowded_at_the_start([random.bytes(32) for _ in range(count)] * repeats) is None


def test_a_table_of_other_photos_is_scored_on_all_of_them(unsorted, tmp_path):
    rows = [(file, truth(file)) for file in sorted(unsorted.iterdir())[::4]]
    assert handlens.train(table_of(tmp_path / "t.csv", rows), pretrained=False).score.n == len(rows)


def test_a_class_with_one_photo_stops_nothing(cli, unsorted, tmp_path):
    files = [*sorted(unsorted.glob("plain*"))[:4], min(unsorted.glob("ridged*"))]
    table = table_of(tmp_path / "t.csv", [(file, truth(file)) for file in files])
    rows = handlens.suggest(unsorted, table, count=5, pretrained=False)
    assert {row.label for row in rows} <= {"plain", "ridged"}
    result = cli("train", table, "-o", tmp_path / "m.lens", "--no-pretrained", "--json").json
    assert (result["classes"], result["accuracy"]) == (["plain", "ridged"], None)


def test_the_written_table_keeps_labels_hides_a_checks_guess_and_is_never_replaced(
    cli, unsorted, tmp_path
):
    files, old, new = sorted(unsorted.iterdir())[::8], tmp_path / "1.csv", tmp_path / "2.csv"
    old.write_text("file;class;plot\n" + "".join(f"{file};{truth(file)};7\n" for file in files))
    assert (
        "check photo"
        in cli("suggest", unsorted, "--labels", old, "--csv", new, "--no-pretrained").out
    )
    rows = [*csv.DictReader(new.read_text("utf-8-sig").splitlines())]
    assert [(row["label"], row["plot"]) for row in rows[:-12]] == [
        (truth(file), "7") for file in files
    ]
    assert [bool(row["guess"]) for row in rows[-12:]] == [False] * 2 + [True] * 10
    following = handlens.suggest(unsorted, new, pretrained=False)
    assert not {row.path for row in following} & {row["path"] for row in rows}
    assert "may hold labels" in cli("suggest", unsorted, "--csv", new).error


def test_slips_get_one_line(cli, unsorted, tmp_path):
    lost = table_of(tmp_path / "t.csv", [("nowhere.jpg", "a")])
    for options, words in (
        (["--labels", tmp_path / "typo.csv"], "does not exist"),
        (["--labels", lost], "check its paths"),
        (["--count", "0"], "from 1 to"),
    ):
        assert words in cli("suggest", unsorted, "--no-pretrained", *options).error


@settings(max_examples=20)
@given(st.integers(0, 150), st.integers(1, 30), st.integers(1, 4), st.randoms(use_true_random=True))
def test_a_round_is_always_full_and_new(pool, labelled, count, classes, random):
    labels = {row: str(random.randrange(classes)) for row in random.sample(range(150), labelled)}
    rows = next_round(pool, labels, count).rows
    assert len({*rows} - labels.keys()) == len(rows) == min(count, 150 - labelled)


def test_suggestions_find_rare_classes_that_random_labels_miss(pool):
    random, found = np.random.default_rng(0), []
    for _ in range(10):
        classes = np.repeat([0, 1, 2], [140, 5, 5])
        points = (np.eye(40)[classes] + random.normal(0, 0.06, (150, 40))).astype(np.float32)
        found.append(len({*classes[next_round(replace(pool, points=points), {}, 8).rows]}))
    assert found == [3] * 10  # eight random labels have all three in one run of twenty


def test_accepted_guesses_neither_score_nor_help_the_checks(pool):
    random = np.random.default_rng(0)
    order = sorted(range(150), key=pool.draws.__getitem__)
    labels = {row: str(random.integers(2)) for row in order[:30]}
    first = next_round(pool, labels, 12)
    accepted = {row: first.guess_for(row)[0] for row in order[30:]}
    later = next_round(pool, labels | accepted, 12, accepted=accepted)
    assert (later.progress.checks, later.progress.right) == (30, first.progress.right)
    assert later.rows == later.checks == order[30:32]


def test_it_says_when_more_labels_no_longer_help(pool):
    rows = sorted(range(150), key=pool.draws.__getitem__)[:100]
    random = np.random.default_rng(0)
    for label, settled in ((truth, True), (lambda _: str(random.integers(3)), False)):
        labels = {row: label(pool.photos[row].path) for row in rows}
        assert next_round(pool, labels, 1).progress.settled == settled


def test_clusters_hold_look_alikes(pool):
    clusters = clusters_of(pool)
    assert sorted([*clusters.odd, *(row for rows in clusters.alike for row in rows)]) == [
        *range(150)
    ]
    names = [[truth(pool.photos[row].path) for row in rows] for rows in clusters.alike]
    assert sum(max(map(some.count, some)) for some in names) > 0.8 * 150


def test_an_audit_needs_no_labels(cli, unsorted, tmp_path):
    folder = shutil.copytree(unsorted, tmp_path / "all")
    shutil.copy(min(folder.iterdir()), folder / "copy.jpg")
    stray = write(folder / "stray.png", encoded(scene()))
    result = cli("audit", folder, "--no-pretrained", "--json").json
    found = {finding["kind"]: finding["paths"] for finding in result["findings"]}
    assert (result["n"], result["classes"]) == (152, [])
    assert str(stray) in found["outlier"]
    assert len(found["outlier"]) <= 2
    assert str(folder / "copy.jpg") in found["duplicate"]
    assert "imbalance" not in found
