"""Whole-process time and memory of `train`, against the peer.

python -m benchmarks.speed [SET...] [--no-bf16]
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.harness import DATA, HANDLENS, group_option, header, row, side_by_side


def against_the_peer(name, model):
    data = [DATA / name, *group_option(name)]
    peer = [sys.executable, "-m", "benchmarks.peer", *data]
    commands = [[*HANDLENS, "train", *data, "-o", model, "--no-cache"], peer, [*peer, "--bf16"]]
    if "--no-bf16" in sys.argv:  # a CPU without it takes many times as long
        commands.pop()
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


def main():
    with tempfile.TemporaryDirectory() as name:
        header("`train`", "handlens", "peer, fp32", "peer, bf16")
        for set_name in [name for name in sys.argv[1:] if name != "--no-bf16"] or [
            "uci-rice-leaf",
            "koklu-rice",
        ]:
            against_the_peer(set_name, Path(name, "model.lens"))


if __name__ == "__main__":
    main()
