import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageFilter, ImageOps

import handlens
from handlens.evaluation.audit.shortcuts import shortcuts
from handlens.photos.drawn import draw_set
from tests.helpers import encoded, write
from tests.splits.shooting import write_both_sides


def audit(data, **options):
    return handlens.audit(data, pretrained=False, **options)


def of_kind(result, kind):
    return [finding for finding in result.findings if finding.kind == kind]


def with_exif(image, camera="", minute=None):
    exif = Image.Exif()
    exif[272] = camera
    if minute is not None:
        exif.get_ifd(0x8769)[36867] = f"2020:05:01 {10 + minute // 60}:{minute % 60:02}:00"
    return encoded(image, "JPEG", quality=92, exif=exif)


def test_a_clean_set_has_no_findings(seeds):
    result = audit(seeds)
    assert (result.findings, result.suggestions) == ([], [])


@pytest.mark.parametrize(
    ("cue", "changed"),
    [
        ("pixel size", lambda image: encoded(image.resize((300, 300)), "JPEG")),
        ("file format", encoded),
        ("camera", lambda image: with_exif(image, "Model 7")),
        ("capture time", lambda image: with_exif(image, minute=5)),
        (
            "background",
            lambda image: encoded(
                ImageOps.expand(image.crop((12, 12, 148, 148)), 12, "white"), "JPEG"
            ),
        ),
    ],
)
def test_each_shortcut_is_found_and_named(own_seeds, cue, changed):
    paths = sorted(own_seeds.glob("ridged/*"))
    for path in paths:
        write(path, changed(Image.open(path)))
    (finding,) = of_kind(audit(own_seeds), "shortcut")
    assert (finding.details["cue"], finding.details["classes"]) == (cue, ["ridged"])
    assert finding.paths == [str(path) for path in paths]
    assert finding.details["accuracy"] > 0.5
    assert "guessing gives 33%" in finding.message


def test_random_labels_raise_no_shortcut_even_in_groups(own_seeds):
    for index, path in enumerate(sorted(own_seeds.glob("*/*"))):
        write(
            path,
            with_exif(
                Image.open(path).resize((150 + index // 6, 150)), f"Model {index // 9}", index
            ),
        )
    data = audit(own_seeds).data
    assert len(list(shortcuts(data))) == 3
    random, groups = np.random.default_rng(0), np.arange(36) // 3
    grouped = replace(data, grouping=replace(data.grouping, groups=groups))
    for _ in range(30):
        assert not any(shortcuts(replace(data, labels=random.permutation(data.labels))))
        assert not any(
            shortcuts(replace(grouped, labels=random.permutation(np.arange(12) % 3)[groups]))
        )


def test_copies_within_a_class_across_classes_and_across_splits(seeds, new_seeds, tmp_path):
    train, test = (
        shutil.copytree(seeds, tmp_path / "train"),
        shutil.copytree(new_seeds, tmp_path / "test"),
    )
    shutil.copy(train / "plain/plain-01.jpg", train / "plain/same.jpg")
    write(train / "ridged/turned.png", encoded(Image.open(train / "plain/plain-02.jpg").rotate(90)))
    write(
        test / "plain/small.png",
        encoded(Image.open(train / "plain/plain-03.jpg").resize((120, 120))),
    )
    found = [
        (finding.details, len(finding.paths)) for finding in of_kind(audit(tmp_path), "duplicate")
    ]
    assert found == [
        ({"exact": False, "classes": ["plain", "ridged"], "splits": ["train"]}, 2),
        ({"exact": False, "classes": ["plain"], "splits": ["test", "train"]}, 2),
        ({"exact": True, "classes": ["plain"], "splits": ["train"]}, 2),
    ]


def test_a_wrong_label_is_found_and_deleting_is_warned_against(tmp_path):
    draw_set(tmp_path, each=25, seed=4)
    wrong = (tmp_path / "ridged/ridged-01.jpg").rename(tmp_path / "speckled/wrong.jpg")
    first = of_kind(audit(tmp_path), "suspect-label")[0]
    assert (first.paths, first.details["predicted"]) == ([str(wrong)], "ridged")
    assert "deleting hard photos inflates the score" in first.message


def test_poor_photos(own_seeds):
    spoilers = {
        "Blurred photos": lambda image: image.filter(ImageFilter.GaussianBlur(3)),
        "Dark photos": lambda image: image.point(lambda level: level // 8),
        "Tiny photos": lambda image: image.resize((24, 24)),
    }
    expected = {
        title: [str(write(path, encoded(spoil(Image.open(path)), "JPEG")))]
        for (title, spoil), path in zip(
            spoilers.items(), sorted(own_seeds.glob("*/*")), strict=False
        )
    }
    assert {
        finding.title: finding.paths for finding in of_kind(audit(own_seeds), "quality")
    } == expected


def test_sets_that_cannot_be_trained_on_are_still_audited(own_seeds):
    write(own_seeds / "oats/1.png")
    (own_seeds / "rye").mkdir()
    (finding,) = of_kind(audit(own_seeds), "imbalance")
    assert "3 times as many as 'oats', 'rye'" in finding.message
    for name in ("plain", "ridged", "speckled", "rye"):
        shutil.rmtree(own_seeds / name)
    assert [finding.title for finding in of_kind(audit(own_seeds), "imbalance")] == [
        "One class",
        "Small classes",
    ]


def test_file_names_suggest_a_pattern_that_works(tmp_path):
    data = write_both_sides(tmp_path / "data", lambda index, shot: f"plant{index}_{shot}.png")
    result = audit(data)
    (suggestion,) = result.suggestions
    pattern = suggestion.details["pattern"]
    assert f'--groups "{pattern}"' in suggestion.message
    assert result.data.grouping.groups.max() + 1 == 48  # suggested, not merged
    assert handlens.train(data, groups=pattern, pretrained=False).score.groups == 24
    assert audit(data, groups=pattern).suggestions == []


def test_look_alike_pairs_become_a_table_to_train_on(cli, tmp_path):
    data = write_both_sides(
        tmp_path / "data", lambda index, shot: f"{2 * index + shot}.png", repeated=[0]
    )
    result = cli("audit", data, "--no-pretrained", "--json", "--csv", tmp_path / "groups.csv")
    assert [suggestion["paths"] for suggestion in result.json["suggestions"]] == [
        [str(data / "a/0.png"), str(data / "a/1.png")],
        [str(data / "b/2.png"), str(data / "b/3.png")],
    ]
    assert handlens.train(tmp_path / "groups.csv", pretrained=False).score.groups == 24


def test_train_prints_the_findings_beside_the_score(cli, own_seeds, tmp_path):
    shutil.copy(own_seeds / "plain/plain-01.jpg", own_seeds / "ridged/copy.jpg")
    call = ("train", own_seeds, "-o", tmp_path / "m.lens", "--no-pretrained")
    assert "The same photo has different labels [duplicate]" in cli(*call).out
    first = cli(*call, "--json").json["findings"][0]
    assert first == cli("audit", own_seeds, "--no-pretrained", "--json").json["findings"][0]
    assert {"kind", "message", "paths"} < set(first)
