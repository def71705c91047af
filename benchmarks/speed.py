"""Whole-process time and memory of `train`, against the peer, and of the other commands.

python -m benchmarks.speed [SET...]
"""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import DATA, HANDLENS, group_option, header, row, run, side_by_side


def against_the_peer(name, model):
    data = [DATA / name, *group_option(name)]
    peer = [sys.executable, "-m", "benchmarks.peer", *data]
    commands = [[*HANDLENS, "train", *data, "-o", model, "--no-cache"], peer, [*peer, "--bf16"]]
    small = len(list((DATA / name).glob("*/*"))) < 500
    ours, *others = side_by_side(commands, 3 if small else 1)
    row(
        name,
        f"{ours.seconds:.1f} s, {ours.megabytes:.0f} MB",
        *(
            f"{one.seconds / ours.seconds:.1f}x ({one.seconds:.1f} s, {one.megabytes:.0f} MB)"
            for one in others
        ),
    )


def other_commands(folder, model):
    data, table = DATA / "uci-rice-leaf", folder / "fewer.csv"
    photos = sorted(data.glob("*/*"))
    rows = [f"{path},{path.parent.name}" for index, path in enumerate(photos) if index % 12]
    table.write_text("\n".join(["path,label", *rows]))
    run([*HANDLENS, "train", table, "-o", model])
    runs = {
        "`train`, 120 leaf photos, 10 of them new": run([*HANDLENS, "train", data, "-o", model])
    }
    commands = {
        "`--help`": ["--help"],
        "`predict`, one leaf photo": ["predict", model, photos[0], "--no-cache"],
        "`predict`, 120 leaf photos": ["predict", model, data, "--no-cache"],
        "`evaluate`, 120 leaf photos": ["evaluate", model, data, "--no-cache"],
    }
    runs |= zip(
        commands, side_by_side([HANDLENS + own for own in commands.values()], 3), strict=True
    )
    header("command", "seconds", "peak MB")
    for name, one in runs.items():
        row(name, f"{one.seconds:.2f}", f"{one.megabytes:.0f}")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder, model = Path(name), Path(name, "model.lens")
        os.environ["HANDLENS_CACHE_DIR"] = os.environ["NUMBA_CACHE_DIR"] = str(folder / "cache")
        first = run([*HANDLENS, "train", DATA / "uci-rice-leaf", "-o", model, "--no-cache"])
        header("`train`", "handlens", "peer, fp32", "peer, bf16")
        for name in sys.argv[1:] or ["uci-rice-leaf", "koklu-rice"]:
            against_the_peer(name, model)
        other_commands(folder, model)
        row(
            "the very first `train`, which compiles",
            f"{first.seconds:.2f}",
            f"{first.megabytes:.0f}",
        )


if __name__ == "__main__":
    main()
