"""The grain paper's classifiers on all 56 features, against the general preset.

python -m benchmarks.grain
"""

import handlens
from benchmarks.harness import DATA, GROUPS, SEEDS, header, percent, row
from handlens.grain.paper import CLASSIFIERS

if __name__ == "__main__":
    methods = ["general", *(f"shadaksharappa-{name}" for name in CLASSIFIERS)]
    name = "vn-rice-seed"
    result = handlens.compare(
        DATA / name, methods, groups=GROUPS[name], repeats=SEEDS, progress=False
    )
    header("method", name)
    for entry in result.entries:
        row(f"`{entry.method}`", percent(entry.score.accuracy, entry.score.interval))
