"""The general preset against the peer, on identical folds over ten split seeds.

python -m benchmarks.accuracy [SET...]
"""

import sys

import numpy as np

from benchmarks import peer
from benchmarks.harness import DATA, GROUPS, SEEDS, header, percent, row
from handlens.evaluation.comparison import compare
from handlens.evaluation.interval import accuracy_interval, difference_interval

SETS = ["uci-rice-leaf", "vn-rice-seed", "koklu-rice", "neu-steel"]


def peer_right(comparison):
    """Return the share of the repeats in which the peer got each photo right."""
    data, dealt = comparison.data, comparison.design.folds
    values = peer.embed([sample.photo.path for sample in data.samples])
    labels, groups = data.labels, data.grouping.groups
    predicted = np.empty_like(dealt)
    for said, folds in zip(predicted, dealt, strict=True):
        for test in (folds == fold for fold in np.unique(folds)):
            said[test] = peer.tuned(values[~test], labels[~test], groups[~test]).predict(
                values[test]
            )
    return (predicted == labels).mean(axis=0)


def main():
    header("set", "handlens", "peer", "handlens less peer", "`--no-pretrained`")
    for name in sys.argv[1:] or SETS:
        options = {"groups": GROUPS.get(name), "repeats": SEEDS, "progress": False}
        comparison = compare(DATA / name, ["general", "descriptors"], **options)
        groups, theirs = comparison.data.grouping.groups, peer_right(comparison)
        gain = (comparison.answers["general"].predicted == comparison.data.labels).mean(
            axis=0
        ) - theirs
        ours, plain = (
            percent(entry.score.accuracy, entry.score.interval) for entry in comparison.entries
        )
        peers = percent(theirs.mean(), accuracy_interval(theirs, groups))
        row(name, ours, peers, percent(gain.mean(), difference_interval(gain, groups)), plain)


if __name__ == "__main__":
    main()
