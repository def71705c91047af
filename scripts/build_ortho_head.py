"""Rebuild the shipped orthodontic head from the ortho-views photos.

python -m scripts.build_ortho_head FOLDER
"""

import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from handlens.evaluation.readiness import read_for_training
from handlens.extraction.workers import Reading
from handlens.learning.neighbours import nearest
from handlens.model.fitting import fit_model
from handlens.model.presets import preset_recipe
from handlens.ortho.augmentation import TURNED
from handlens.ortho.naming import SHIPPED_HEAD

RECIPE = replace(preset_recipe("ortho"), augmented_per_class=480)
#: The lower arches whose incisors are at the top. These are model-labelled.
INCISORS_UP = (
    "sb-child02__Oclusao_Voluntario2_5", "sb-child05__Oclusao_Voluntario5_7",
    "sb-perm05__CPOD_Voluntario5_8", "sb-perm06__CPOD_Voluntario6_8",
)  # fmt: skip
#: The smiling series shows every head this many rows lower, which would give the smile away.
SMILE_DROP = 20
#: On the farthest photo of a left-out source. All faces come from one studio, so err wide.
MARGIN = 1.2
REFERENCES = 2000
#: The fitted cut is higher, for the faint smiles of the studio, and doubts too many mouths.
UNSURE = 0.7


def write_finer(photos, folder):
    """Sort the photos by filed view, framed alike, with every other arch turned over."""
    for number, path in enumerate(sorted(photos.glob("*/*"))):
        view, picture = path.parent.name, np.asarray(Image.open(path))
        if view.startswith("face"):
            smiling, pose = divmod(int(path.stem[-2:]) - 1, 5)
            picture = picture[SMILE_DROP:] if smiling else picture[:-SMILE_DROP]
            smile = "-smile" if smiling else ""
            view += (smile, "-left", "", "-right", smile)[pose]
        if view in ("intraoral-upper", "intraoral-lower"):
            picture = picture[::-1] if number % 2 else picture
            if (path.stem in INCISORS_UP) != number % 2:
                view += TURNED
        (folder / view).mkdir(exist_ok=True)
        Image.fromarray(picture).save(folder / view / f"{path.stem}.png", compress_level=1)


def source_of(path):
    """Return "sb" for "sb-perm05__...", and so on."""
    return re.match(r"dicom4ortho|[a-z]+", Path(path).name)[0]


def fitted(data, problem, rows):
    """Return a model of these rows, whose reach comes from leaving each source of mouths out."""
    model = fit_model(problem, data.table, data.grouping, rows)[0]
    novelty, augmented = model.judge.novelty, problem.augmented
    learnt = np.isin(augmented.sources, rows)
    points = novelty.points(np.concatenate([problem.values[rows], augmented.values[learnt]]))
    sources = np.array([*map(source_of, data.paths([*rows, *augmented.sources[learnt]]))])
    references, kinds = novelty.references[:REFERENCES], np.unique(sources, return_inverse=True)[1]
    farthest = nearest(points, points, (kinds, kinds))[1][sources != "london"].max()
    novelty = replace(novelty, references=references, reach=MARGIN * float(farthest))
    return replace(model, judge=replace(model.judge, novelty=novelty, least_confidence=UNSURE))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_finer(Path(sys.argv[1]), Path(scratch))
        data = read_for_training(scratch, RECIPE.steps, "^.+?__", Reading())
        model = fitted(data, data.problem(RECIPE, Reading()), np.arange(len(data.labels)))
    model.save(SHIPPED_HEAD)
    print(f"reach {model.judge.novelty.reach:.2f}, unsure under {model.judge.least_confidence}")
