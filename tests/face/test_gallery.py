"""Enrolling, identifying and removing."""

import hashlib
import shutil
import stat
import subprocess
import sys
from dataclasses import replace
from itertools import compress

import cv2
import numpy as np
import pytest
from PIL import Image

import handlens
from handlens.face import gallery_file
from handlens.face.fitting import crops_of
from handlens.face.gallery import photo_id
from handlens.face.paper import read_people
from handlens.face.pixels import face_gabor, face_pixels
from handlens.face.probes import Probes
from tests.face.drawing import portrait, write_people
from tests.helpers import copied, encoded, python, scene, write

PEOPLE = range(8)


@pytest.fixture(scope="module")
def people(weights, tmp_path_factory):
    return write_people(tmp_path_factory.mktemp("people"), PEOPLE, 3)


@pytest.fixture(scope="module")
def gallery_path(people, tmp_path_factory):
    path = tmp_path_factory.mktemp("gallery") / "staff.gallery"
    handlens.enroll(path, people)
    return path


@pytest.fixture(scope="module")
def gallery(gallery_path):
    return handlens.load_gallery(gallery_path)


@pytest.fixture
def own_gallery(gallery_path, tmp_path):
    (tmp_path / "own").mkdir()
    return shutil.copy(gallery_path, tmp_path / "own/staff.gallery")


def probes(people, size, takes=(10, 11, 12), how=Image.Resampling.LANCZOS):
    return [
        np.asarray(Image.fromarray(portrait(person, take)).resize(size, how))
        for person in people
        for take in takes
    ]


@pytest.mark.parametrize("size", [(92, 112), (30, 41), (15, 21), (9, 11)])
@pytest.mark.parametrize(
    "how", [Image.Resampling.BOX, Image.Resampling.LANCZOS, Image.Resampling.NEAREST]
)
def test_enrolled_people_are_named_at_any_size_from_any_filter(gallery, size, how):
    rows = gallery.identify(probes(PEOPLE, size, [10, 11], how))
    assert [row.label for row in rows] == [f"p{person:02}" for person in PEOPLE for _ in range(2)]
    assert all(row.candidates[0].confidence >= row.candidates[2].confidence for row in rows)
    if size[0] > 20:
        assert {row.status for row in rows} == {"ok"}


@pytest.mark.parametrize("size", [(92, 112), (15, 21), (8, 10), (4, 5), (2, 2)])
def test_strangers_are_unfamiliar_at_every_size(gallery, size):
    rows = gallery.identify(probes(range(100, 200), size, [0]))
    assert sum(row.status != "unfamiliar" for row in rows) <= 1
    assert any("too small" in (row.reason or "") for row in rows) or size[0] > 4


def test_what_is_no_face_is_never_ok(gallery):
    rows = gallery.identify(
        [np.zeros((112, 92)), scene(0, 300, 400), scene(1, 1, 1), "missing.png"]
    )
    assert [row.status for row in rows] == ["unfamiliar"] * 3 + ["unreadable"]
    assert "no frontal face" in rows[1].reason


@pytest.mark.parametrize("how", [Image.Resampling.BICUBIC, Image.Resampling.BILINEAR, None])
def test_an_enlarged_picture_counts_at_the_size_it_came_from(gallery, how):
    (small,) = probes([3], (8, 10), [10])
    large = cv2.resize(small, (92, 112), interpolation=cv2.INTER_CUBIC)
    large = large if how is None else Image.fromarray(small).resize((120, 165), how)
    (row,) = gallery.identify(large)
    assert (row.resolution, row.label) == ((8, 10), "p03")
    assert face_pixels(portrait(3, 10))["face_level"] == 6


def test_one_photo_a_person_works(weights, tmp_path):
    gallery = handlens.enroll(tmp_path / "g", write_people(tmp_path / "data", PEOPLE, 1))
    rows = gallery.identify(probes(PEOPLE, (23, 28), [10]))
    assert [row.label for row in rows] == gallery.names
    assert all(level.accepted < 0 for level in gallery.head.levels.values())  # copies prove nothing


def test_people_can_be_added_singly_and_too_few_are_never_ok(cli, people, tmp_path):
    path = tmp_path / "g"
    for count, name in enumerate(["=one", "p01"], 1):
        result = cli(
            "face", "enroll", path, *(people / f"p0{count - 1}").iterdir(), "--name", name, "--json"
        )
        assert len(result.json["people"]) == count
        (row,) = cli(
            "face", "identify", path, people / "p00/0.png", "--json", "--csv", tmp_path / "r.csv"
        ).json
        assert (row["label"], row["status"]) == ("=one", "unsure")
        assert row["confidence"] <= 0.5
        said = cli("face", "identify", path, people / "p05/0.png").out
        assert "%" not in said
        assert "unconfirmed leads: " in said
    assert "'=one" in (tmp_path / "r.csv").read_text()
    assert "--name" in cli("face", "enroll", path, people / "p02").error
    assert "the same photo is =one's" in cli("face", "enroll", path, people).error
    for name in ("P01", "=one"):
        assert cli("face", "remove", path, name).status == 0
    assert cli("face", "list", path, "--json").json["people"] == []
    assert "nobody is enrolled" in cli("face", "identify", path, people).error


def test_enrolling_again_changes_nothing(own_gallery, people):
    before = own_gallery.read_bytes()
    assert handlens.enroll(own_gallery, people).people == dict.fromkeys(
        [f"p0{person}" for person in PEOPLE], 3
    )
    assert own_gallery.read_bytes() == before


def test_removing_leaves_the_file_of_a_gallery_that_never_had_them(
    own_gallery, tmp_path, people, empty_cache
):
    handlens.train(people, pretrained=False)
    digest = handlens.load_gallery(own_gallery).digests[-1].tobytes()
    filed_under = hashlib.sha256(digest).digest()[:16]
    assert filed_under in (empty_cache / "features.sqlite").read_bytes()
    write(own_gallery.with_name(".staff.gallery.partial"), digest)  # left by a killed writer
    handlens.unenroll(own_gallery, "p07")
    handlens.enroll(tmp_path / "never", write_people(tmp_path / "fewer", range(7), 3), jobs=1)
    assert own_gallery.read_bytes() == (tmp_path / "never").read_bytes()
    for path in (*empty_cache.iterdir(), *own_gallery.parent.iterdir()):
        assert digest not in path.read_bytes()
        assert filed_under not in path.read_bytes()


@pytest.mark.usefixtures("few_trial_photos")
def test_a_gallery_is_private_and_faces_are_never_cached(
    gallery_path, gallery, people, empty_cache
):
    assert stat.S_IMODE(gallery_path.stat().st_mode) == 0o600
    gallery.identify(people)
    model = handlens.train(people, preset="face", folds=3)
    assert model.score.accuracy == 1
    assert not (empty_cache / "features.sqlite").exists()


def test_a_failed_write_leaves_the_old_gallery(own_gallery, monkeypatch):
    def dying(stream, *_):
        stream.write(b"half")
        raise KeyboardInterrupt

    before = own_gallery.read_bytes()
    monkeypatch.setattr(gallery_file, "write_archive", dying)
    with pytest.raises(KeyboardInterrupt):
        handlens.unenroll(own_gallery, "p00")
    assert own_gallery.read_bytes() == before


def test_two_writers_both_get_in(weights, tmp_path):
    folders = [write_people(tmp_path / str(person), [person], 1) for person in (20, 21)]
    writers = [
        subprocess.Popen(
            [sys.executable, "-m", "handlens", "face", "enroll", tmp_path / "g", folder]
        )
        for folder in folders
    ]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert handlens.load_gallery(tmp_path / "g").names == ["p20", "p21"]


def test_other_files_are_neither_replaced_nor_taken_for_galleries(
    cli, model_file, people, tmp_path, gallery_path
):
    for path in (
        write(tmp_path / "notes.txt", b"mine"),
        model_file,
        write(tmp_path / "cut", gallery_path.read_bytes()[:9000]),
    ):
        before = path.read_bytes()
        assert "not a handlens gallery" in cli("face", "enroll", path, people).error
        assert path.read_bytes() == before
    assert "nobody called" in cli("face", "remove", gallery_path, "p99").error


@pytest.mark.parametrize("recipe", [("--preset", "face"), ("--method", "elmeslouhi-hmm")])
@pytest.mark.usefixtures("few_trial_photos")
def test_both_recipes_train_save_and_report(cli, people, tmp_path, recipe):
    outputs = "-o", tmp_path / "m.lens", "--report", tmp_path / "r.html", "--folds", 3
    assert cli("train", people, *recipe, *outputs, "--json").json["accuracy"] > 0.9
    rows = handlens.load(tmp_path / "m.lens").predict(probes(PEOPLE, (46, 56), [10]))
    assert [row.label for row in rows] == [f"p0{person}" for person in PEOPLE]


def test_reproduce_gives_each_table_or_only_a_part(cli, people, tmp_path):
    call = "reproduce", "face", people, "--shrink", 1, "--shrink", 8, "--training", 2
    cells = cli(*call, "--json", "--figures", tmp_path).json["methods"]
    assert len(cells) == 2 * (4 + 4 + 6 + 1)
    assert all(cell["accuracy"] > 0.8 for cell in cells if cell["method"] in ("hmm", "face"))
    assert (tmp_path / "epochs.svg").exists()
    assert "adaboost" not in cli(*call, "--part", "descriptors").out
    assert cli(*call, "--part", "all").status == 2


def test_a_small_gallery_is_a_small_file_that_answers_as_before_it_was_saved(tmp_path, people):
    gallery = handlens.enroll(tmp_path / "g", write_people(tmp_path / "four", range(4), 5))
    assert (tmp_path / "g").stat().st_size < 4e6
    pictures = [probes([1], size, [10])[0] for size in ((92, 112), (15, 21), (8, 10))]
    assert handlens.load_gallery(tmp_path / "g").identify(pictures) == gallery.identify(pictures)


def test_a_stranger_under_a_name_is_questioned_never_ok_and_can_be_removed(
    cli, own_gallery, tmp_path
):
    before, wrong = (
        own_gallery.read_bytes(),
        write(tmp_path / "wrong.png", encoded(portrait(70, 0))),
    )
    result = cli("face", "enroll", own_gallery, wrong, "--name", "p03", "--json")
    assert f"Unlike the other photos of p03: '{wrong}'" in result.err
    (doubted,) = [photo for photo in result.json["photos"] if photo["questioned"]]
    rows = handlens.load_gallery(own_gallery).identify([portrait(70, 0), portrait(3, 10)])
    assert [row.status == "ok" for row in rows] == [False, True]
    assert doubted["id"] in cli("face", "list", own_gallery, "--page", tmp_path / "p.html").out
    assert (tmp_path / "p.html").read_text().count("<img") == 25
    assert stat.S_IMODE((tmp_path / "p.html").stat().st_mode) == 0o600
    assert (
        "not among the photos of p02"
        in cli("face", "remove", own_gallery, "p02", "--photo", wrong).error
    )
    cli("face", "remove", own_gallery, "p03", "--photo", doubted["id"])
    assert own_gallery.read_bytes() == before


def test_several_people_under_one_name_are_refused_or_in_one_folder_questioned(tmp_path, weights):
    people = write_people(tmp_path / "data", range(3), 3)
    with pytest.raises(handlens.HandlensError, match=r"nothing was enrolled.*leave out --name"):
        handlens.enroll(tmp_path / "g", people, name="x")
    assert not (tmp_path / "g").exists()
    for number, file in enumerate(sorted(people.glob("*/*"))):
        write(tmp_path / f"mixed/{number}{file.suffix}", file.read_bytes())
    gallery = handlens.enroll(tmp_path / "g", tmp_path / "mixed", name="x")
    assert sum(one.questioned for one in gallery.photos) == 6


def test_a_person_whose_photos_are_all_questioned_is_never_ok(gallery):
    doubted = replace(gallery, questioned=gallery.owners == 1)
    rows = doubted.identify([portrait(1, 10), portrait(2, 10)])
    assert [row.status for row in rows] == ["unsure", "ok"]


def test_real_strangers_in_varied_poses_are_questioned(shared, weights, tmp_path):
    people = [sorted(one.iterdir()) for one in sorted((shared / "gatech-faces").iterdir())]
    copied([path for own in people[:10] for path in own[::3]], tmp_path / "people")
    strangers = {f"{people[at][0].parent.name}/x.jpg": people[20 + at][0] for at in range(4)}
    for name, path in strangers.items():
        write(tmp_path / "people" / name, path.read_bytes())
    gallery = handlens.enroll(tmp_path / "g", tmp_path / "people")
    wrong = {photo_id(hashlib.sha256(path.read_bytes()).digest()) for path in strangers.values()}
    questioned = {one.id for one in gallery.photos if one.questioned}
    assert len(questioned & wrong) >= 3
    assert len(questioned - wrong) <= 5


def test_one_person_may_come_in_several_folders(tmp_path):
    for shot in range(4):
        write(tmp_path / f"me/day {shot // 2}/{shot}.png", encoded(portrait(1, shot)))
    gallery = handlens.enroll(tmp_path / "g", tmp_path / "me", name="x", pretrained=False)
    assert gallery.people == {"x": 4}


def test_renaming_changes_only_the_name(cli, own_gallery, gallery):
    assert "someone else" in cli("face", "rename", own_gallery, "p01", "P02").error
    cli("face", "rename", own_gallery, "P01", "z")
    old, new = (
        one.identify(portrait(1, 10))[0] for one in (gallery, handlens.load_gallery(own_gallery))
    )
    assert (new.label, new.confidence) == ("z", old.confidence)


@pytest.mark.parametrize(
    ("size", "level", "least"),
    [
        ("8x10", 2, {"shifted 5%": 0.74, "JPEG": 0.74}),
        ("4x5", 0, {"bicubic": 0.63, "shifted 5%": 0.45, "no smoothing": 0.3}),
    ],
)
def test_tiny_real_faces_are_named_however_they_were_shrunk(shared, size, level, least):
    from benchmarks.face import READING, faces_at, rows_of

    people = read_people(shared / "yaleb-faces", READING)
    chosen = people.training(10, 0)
    crops = crops_of(rows_of([*compress(people.pictures, chosen)], "full"))
    matcher = Probes.of(crops, level).matcher(np.arange(len(crops)), people.labels[chosen])
    for kind, share in least.items():
        faces = faces_at(rows_of([*compress(people.pictures, ~chosen)], size, kind), level)
        said = matcher.scores(level, faces, np.array([*map(face_gabor, faces)])).argmax(axis=1)
        assert np.mean(said == people.labels[~chosen]) > share, kind


def test_without_the_network_identifying_crops_loads_neither_it_nor_scikit_learn(people, tmp_path):
    handlens.enroll(gallery_path := tmp_path / "g", people, pretrained=False)
    code = (
        "import sys, handlens; handlens.load_gallery(sys.argv[1]).identify(sys.argv[2]);"
        "print({'onnxruntime', 'sklearn', 'skimage'} & set(sys.modules))"
    )
    assert python(code, gallery_path, people / "p00").stdout == "set()\n"


def test_real_faces_are_found_and_aligned_in_ordinary_photos(shared, tmp_path):
    folders = sorted((shared / "orl-faces").iterdir())[:12]
    scenes = []
    for number, folder in enumerate(folders):
        *first, last = sorted(folder.iterdir())[2:6]
        for path in first:
            write(tmp_path / "crops" / folder.name / path.name, path.read_bytes())
        warp = cv2.getRotationMatrix2D((46, 56), 2 * number - 11, 1.5)
        warp[:, 2] += 150 + 10 * number, 120
        scenes.append(
            cv2.warpAffine(np.asarray(Image.open(last)), warp, (560, 400), borderValue=45)
        )
    rows = handlens.enroll(tmp_path / "g", tmp_path / "crops").identify(scenes)
    right = [
        row.label == folder.name
        for row, folder in zip(rows, folders, strict=True)
        if row.status == "ok"
    ]
    assert all(right)
    assert len(right) >= 6
    assert sum(row.label == folder.name for row, folder in zip(rows, folders, strict=True)) >= 11


def test_real_portraits_enrol_and_a_photo_without_one_face_is_skipped(shared, tmp_path):
    fronts = sorted((shared / "ortho-views/face-front").iterdir())[:12]
    for path in fronts:
        write(tmp_path / "data" / path.name[:9] / path.name, path.read_bytes())
    write(tmp_path / "data/nobody/a.png", encoded(scene(0, 300, 400)))
    write(
        tmp_path / "data/two/a.png", encoded(np.hstack([Image.open(path) for path in fronts[:2]]))
    )
    gallery = handlens.enroll(tmp_path / "g", tmp_path / "data")
    assert [item.reason[:16] for item in gallery.skipped] == [
        "no frontal face ",
        "it shows 2 faces",
    ]
    rows = gallery.identify(sorted((shared / "ortho-views/face-front-smile").iterdir())[:12])
    assert [row.label for row in rows] == gallery.names
