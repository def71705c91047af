"""Each application's command, as it ships, on photos from sources that it was not built on.

python -m benchmarks.elsewhere

The grains are in `benchmarks.trays`, and the orthodontic views in `benchmarks.ortho elsewhere`.
"""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import handlens
from benchmarks.harness import DATA, header, row, share
from handlens.leaf.diseases import SIGNS, disease_named

ENROLLED_PEOPLE, ENROLLED_PHOTOS = 30, 5


def first_leaves(paths, **options):
    """Return each photo's first row. Copies count once."""
    rows = handlens.survey_leaves(paths, progress=False, **options)
    return [row for row in rows if row.leaf in (None, 1) and row.status != "duplicate"]


def leaves():
    """Guesses are counted over the photos of diseases that the built-in model knows."""
    header("source", "photos", "measured", "first guess", "within two", "`ok`", "`ok` and wrong")
    for name in ("brri", "huydo"):
        found = first_leaves(DATA / "rice-leaf-sources" / name)
        truths = [disease_named(Path(leaf.plot).name) for leaf in found]
        ranks = [
            [disease_named(guess.name) == truth for guess in leaf.candidates]
            for leaf, truth in zip(found, truths, strict=True)
            if truth in SIGNS
        ]
        ok = np.array([leaf.status == "ok" for leaf in found])
        wrong = np.array([disease_named(leaf.label) for leaf in found]) != truths
        measured = [leaf.withheld is None for leaf in found]
        guesses = ([any(rank[:count]) for rank in ranks] for count in (1, 2))
        row(name, len(found), *map(share, (measured, *guesses, ok, ok & wrong)))
    header("set", "photos", "measured", "lesions' IoU there", "named as a rice disease")
    with tempfile.TemporaryDirectory() as folder:
        found = first_leaves(DATA / "leaf-masks/mixed-field", masks=folder)
        pairs = [
            [
                np.asarray(Image.open(path)) == 255
                for path in (leaf.mask, Path(leaf.path).with_suffix(".mask.png"))
            ]
            for leaf in found
            if leaf.withheld is None
        ]
    overlap = sum((a & b).sum() for a, b in pairs) / sum((a | b).sum() for a, b in pairs)
    measured, named = (
        [leaf.withheld is None for leaf in found],
        [bool(leaf.disease) for leaf in found],
    )
    row("mixed-field", len(found), share(measured), f"{overlap:.2f}", share(named))


if __name__ == "__main__":
    leaves()
