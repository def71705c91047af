"""The leaf preset against the paper's methods, and severity's error.

python -m benchmarks.leaf
"""

import handlens
from benchmarks.harness import DATA, SEEDS, header, percent, row
from handlens.leaf.outline import find_leaves
from handlens.leaf.paper import PUBLISHED
from handlens.leaf.severity import measure_blades
from tests.leaf.drawing import LESIONS, PAPERS, draw_leaf, photograph


def accuracy():
    methods = [*PUBLISHED, "general", "leaf"]
    comparison = handlens.compare(DATA / "uci-rice-leaf", methods, repeats=SEEDS, progress=False)
    header("method", "published", "here")
    for entry in comparison.entries:
        published = PUBLISHED.get(entry.method)
        here = percent(entry.score.accuracy, entry.score.interval)
        row(f"`{entry.method}`", f"{100 * published[0]:.2f}" if published else "", here)


def severity_error(share, kind, paper, seed):
    leaf, lesions = draw_leaf(share, kind, seed)
    picture = photograph([(leaf, lesions)], kind, paper, seed)
    (blade,) = measure_blades(picture, find_leaves(picture))
    return abs(blade.affected_percent - 100 * lesions.sum() / leaf.sum())


def severity():
    header("lesions", "affected, %", "mean error", "worst error")
    for kind in LESIONS:
        shares = [0, 0.01, 0.05, 0.15] + ([] if kind == "smut" else [0.3, 0.5, 0.7, 0.9, 1])
        papers = [paper for paper in PAPERS if (kind, paper) != ("smut", "black")]
        errors = [
            severity_error(share, kind, paper, seed)
            for share in shares
            for seed, paper in enumerate(papers, 100)
        ]
        row(
            kind,
            f"0 to {100 * shares[-1]:.0f}",
            f"{sum(errors) / len(errors):.1f}",
            f"{max(errors):.1f}",
        )


if __name__ == "__main__":
    accuracy()
    severity()
