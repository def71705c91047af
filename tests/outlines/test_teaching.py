import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import handlens
from benchmarks.strokes import strokes_on
from handlens.descriptors.embedding import dinov2_grid, dinov2_tokens
from handlens.outlines.appearance import appearance_of
from handlens.outlines.greys import UNDAMAGED, UNMARKED, kinds_of
from handlens.outlines.head import outline_of
from handlens.outlines.marked import find_pairs, read_marked
from handlens.outlines.masks import MaskFolder
from handlens.photos.source import PhotoFile
from tests.helpers import encoded, pictures, scene, write
from tests.leaf.drawing import draw_leaf, mask_of, photograph, write_marked

pytestmark = pytest.mark.usefixtures("weights")


def greys(path):
    return np.array(Image.open(path))


def overlap(one, other):
    return (one & other).sum() / (one | other).sum()


@pytest.fixture
def marked(tmp_path):
    for seed in range(3):
        write_marked(tmp_path / "marked", seed)
    return tmp_path / "marked"


def purple(seed):
    """Return a leaf whose colours the built-in outliner has never met, and its mask."""
    leaves = [draw_leaf(0.2, seed=seed)]
    picture, mask = photograph(leaves, seed=seed)[::2, ::2], mask_of(leaves)[::2, ::2]
    picture[mask == 128], picture[mask == 255] = (110, 50, 90), (90, 150, 60)
    return cv2.blur(picture, (2, 2)), mask


@pytest.mark.parametrize("by", ["mask", "strokes"])
def test_what_is_taught_is_used(cli, tmp_path, by):
    for seed in range(3):
        picture, mask = purple(seed)
        if by == "strokes":
            marks = strokes_on(mask, np.random.default_rng(seed))
            mask = np.dstack([marks, 255 * (marks != UNMARKED)]).astype(np.uint8)
        write(tmp_path / f"marked/{seed}.png", encoded(picture))
        write(tmp_path / f"marked/{seed}.{by}.png", encoded(mask))
    score = cli("teach", tmp_path / "marked", "-o", tmp_path / "o.lens", "--json").json["score"]
    assert (score["photos"], score["on_strokes"]) == (3, by == "strokes")
    assert min(score["subject_iou"], score["damage_iou"]) > 0.75
    picture, truth = purple(9)
    photo = write(tmp_path / "new.png", encoded(picture.repeat(3, axis=0).repeat(3, axis=1)))
    options = ("--outlines", tmp_path / "o.lens", "--masks", tmp_path / "masks", "--json")
    (row,) = cli("leaf", photo, *options).json
    assert row["affected_percent"] == pytest.approx(20, abs=2 if by == "mask" else 5)
    mask = greys(tmp_path / "masks/new.mask.png")
    assert (mask.shape, [*np.unique(mask)]) == ((600, 1800), [0, 128, 255])
    assert overlap(mask[1::3, 1::3] == 255, truth == 255) > 0.7


def test_the_score_is_of_photos_that_were_left_out(marked):
    assert handlens.teach(marked).score.damage_iou > 0.85
    for seed in range(3):  # marks that no other photo can explain
        write(marked / f"{seed}.png", encoded(photograph([draw_leaf(0, seed=seed)])[::2, ::2]))
    assert handlens.teach(marked).score.damage_iou < 0.25
    for path in marked.glob("[12].*"):
        path.unlink()
    assert handlens.teach(marked).score is None


def test_a_mask_of_lesions_alone_leaves_the_leaf_to_the_built_in_outliner(marked):
    for path in marked.glob("*.mask.png"):
        Image.fromarray(greys(path) == 255).save(path)
    outliner = handlens.teach(marked)
    assert (outliner.score.subject_iou, outliner.score.damage_iou > 0.8) == (None, True)
    rows = handlens.survey_leaves(marked, outlines=outliner)  # its masks are no photos
    assert [row.affected_percent for row in rows] == pytest.approx([15] * 3, abs=2)


def test_kinds_of_damage_get_columns(cli, marked, tmp_path):
    for seed in range(3):
        picture, mask = (greys(marked / f"{seed}{end}.png") for end in ("", ".mask"))
        halo = (mask == 255) & (np.arange(600) // 100 % 2 == seed % 2)
        picture[halo], mask[halo] = (225, 200, 60), 200
        write(marked / f"{seed}.png", encoded(picture))
        write(marked / f"{seed}.mask.png", encoded(mask))
    call = ("teach", marked, "-o", tmp_path / "o.lens")
    assert "has the grey 200" in cli(*call).error
    assert "have the grey 60" in cli(*call, "--kind", "halo=200", "--kind", "rust=60").error
    score = cli(*call, "--kind", "halo=200", "--kind", "necrosis=255", "--json").json["score"]
    assert min(score["kind_iou"]["halo"], score["kind_iou"]["necrosis"]) > 0.75
    rows = handlens.survey_leaves(marked / "2.png", outlines=tmp_path / "o.lens")
    share = 100 * halo.sum() / (mask > 0).sum()
    for table in (rows.to_frame(), handlens.summarise_plots(rows).to_frame()):
        found = [table["halo_percent"][0], table["necrosis_percent"][0]]
        assert found == pytest.approx([share, 15 - share], abs=1.5)


def patterned_tray(seed):
    """Return grains on a cloth that is printed with ovals, and their mask."""
    random, mask = np.random.default_rng(seed), np.zeros((480, 640), np.uint8)
    for number, (row, column) in enumerate(np.ndindex(4, 6)):
        middle = 60 + 104 * column + int(random.integers(-9, 9)), 60 + 120 * row
        cv2.ellipse(
            mask, middle, (36, 12), random.uniform(0, 180), 0, 360, 255 if number < 3 else 128, -1
        )
    picture = np.zeros((480, 640, 3), np.uint8)
    for _ in range(4000):
        middle, axes = random.integers(0, 640, 2).tolist(), random.integers(4, 25, 2).tolist()
        colour = random.integers((0, 60, 120), (120, 255, 255)).tolist()
        cv2.ellipse(picture, middle, axes, random.uniform(0, 180), 0, 360, colour, -1)
    picture[mask == 128], picture[mask == 255] = (215, 205, 180), (150, 105, 50)
    return np.clip(picture + random.normal(0, 3, picture.shape), 0, 255).astype("u1"), mask


def test_grains_on_a_hard_background(cli, tmp_path):
    for seed in range(2):
        for end, layer in zip(("", ".mask"), patterned_tray(seed), strict=True):
            write(tmp_path / f"marked/{seed}{end}.png", encoded(layer))
    picture, truth = patterned_tray(5)
    photo = write(tmp_path / "tray.png", encoded(picture))
    assert len(handlens.survey_grains(photo).grains) != 24
    cli("teach", tmp_path / "marked", "-o", tmp_path / "o.lens")
    (row,) = cli(
        "grain", photo, "--outlines", tmp_path / "o.lens", "--masks", tmp_path, "--json"
    ).json
    assert (row["count"], row["discoloured_share"]) == (24, 0.125)
    mask = greys(tmp_path / "tray.mask.png")
    assert min(overlap(mask == grey, truth == grey) for grey in (128, 255)) > 0.85


@pytest.mark.parametrize(
    "saved",
    [
        lambda mask: Image.fromarray(mask).convert("RGB"),
        lambda mask: Image.fromarray(mask).convert("P"),
        lambda mask: Image.fromarray(mask.astype("u2") * 257),
        lambda mask: Image.fromarray(
            np.dstack([np.where(mask, mask, 255), (mask > 0) * 255]).astype("u1")
        ),
        lambda mask: Image.fromarray(mask - (mask == 128)),
        lambda mask: Image.fromarray(mask.repeat(2, axis=0).repeat(2, axis=1)),
    ],
)
def test_a_mask_as_programs_save_it(marked, saved):
    mask = greys(marked / "0.mask.png")
    (marked / "0.mask.png").unlink()
    saved(mask).save(marked / "0.MASK.PNG")
    assert np.array_equal(read_marked(find_pairs(marked)[0], kinds_of(None)).marks, mask)


def test_the_soft_edge_of_a_lesion_mask_is_not_sound_leaf(marked):
    soft = cv2.blur(np.uint8(255) * (greys(marked / "0.mask.png") == 255), (2, 2))
    write(marked / "0.mask.png", encoded(soft))
    marks = read_marked(find_pairs(marked)[0], kinds_of(None)).marks
    assert [*np.unique(marks)] == [UNMARKED, UNDAMAGED, 255]


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("0.mask.png", lambda mask: mask.T, "other proportions"),
        ("0.mask.png", lambda mask: mask // 127, "has the grey 1"),
        ("0.strokes.png", lambda mask: mask, "nothing transparent"),
        ("0.tif", lambda mask: mask, "share their marks"),
    ],
)
def test_wrong_marks_get_one_line(cli, marked, name, change, words):
    write(marked / name, encoded(change(greys(marked / "0.mask.png"))))
    assert words in cli("teach", marked, "-o", marked / "o.lens").error
    assert not (marked / "o.lens").exists()


def test_wrong_calls(cli, marked, seeds, model_file, tmp_path):
    output = ("-o", tmp_path / "o.lens")
    assert "is marked" in cli("teach", seeds, *output).error
    assert "is not a handlens outliner" in cli("teach", marked, "-o", model_file).error
    assert "is not a handlens outliner" in cli("leaf", marked, "--outlines", model_file).error
    for kind in ("halo", "halo=130", "halo=300", "=200"):
        assert cli("teach", marked, *output, "--kind", kind).status == 2
    for path in marked.glob("*.mask.png"):
        write(path, encoded(0 * greys(path)))
    assert "nothing to tell apart" in cli("teach", marked, *output).error


def test_a_second_run_replaces_its_own_masks_and_none_of_a_user(cli, marked):
    (marked / "1.mask.png").unlink()
    mine = (marked / "0.mask.png").read_bytes()
    assert "Kept your own" in cli("leaf", marked, "--masks", marked).err
    first = (marked / "1.mask.png").read_bytes()
    write(marked / "1.png", encoded(photograph([draw_leaf(0.4)])))
    cli("leaf", marked, "--masks", marked)
    assert (marked / "0.mask.png").read_bytes() == mine
    assert (marked / "1.mask.png").read_bytes() != first


@given(st.sets(st.from_regex(r"([ab]/){0,2}[xy]\.(jpg|png)", fullmatch=True), min_size=1))
def test_no_two_photos_share_a_mask(tmp_path_factory, paths):
    photos = [PhotoFile(path) for path in sorted(paths)]
    folder = MaskFolder(tmp_path_factory.mktemp("masks"), photos)
    written = [folder.add(photo, photo.path.encode()) for photo in photos]
    assert [Path(path).read_text() for path in written] == sorted(paths)


@pytest.fixture(scope="module")
def outliner(tmp_path_factory):
    for seed in range(2):
        write_marked(folder := tmp_path_factory.getbasetemp() / "two-marked", seed)
    return handlens.teach(folder)


@settings(max_examples=10)
@given(pictures(1, 60, colour=True))
def test_any_picture_is_outlined_alike_after_saving(outliner, tmp_path_factory, picture):
    outliner.save(path := tmp_path_factory.mktemp("saved") / "o.lens")
    loaded, appearance = handlens.load_outliner(path), appearance_of(picture, 20)
    before, after = (outline_of(one.head, appearance).log_odds for one in (outliner, loaded))
    assert (before.shape, loaded.score) == ((2, *picture.shape[:2]), outliner.score)
    assert np.isfinite(before).all()
    assert np.array_equal(before, after)


def test_the_network_for_any_grid_agrees_with_the_square_one():
    picture = scene(0, 224, 224)
    fixed, free = dinov2_tokens(picture, "int8")[-1, 1:], dinov2_grid(picture, 256)[0][..., -384:]
    assert np.corrcoef(fixed.ravel(), free.ravel())[0, 1] > 0.99


def test_real_leaves(shared, tmp_path):
    photos = sorted(shared.glob("leaf-masks/coffee/*.jpg"))
    for photo in photos[3::17]:
        for path in (photo, photo.with_suffix(".mask.png")):
            shutil.copy(path, tmp_path)
    rows = handlens.survey_leaves(
        photos[::17] + photos[9::17] + photos[12::17],
        outlines=handlens.teach(tmp_path),
        masks=tmp_path / "m",
    )
    found = np.array([greys(row.mask) for row in rows])
    truth = np.array([greys(Path(row.path).with_suffix(".mask.png")) for row in rows])
    assert overlap(found > 0, truth > 0) > 0.97
    assert overlap(found == 255, truth == 255) > 0.68
