"""What the benchmarks share: the data, clocks, and a Markdown table."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
GROUPS = {"vn-rice-seed": r"^DSC\d+", "ortho-views": "^.+?__"}
HANDLENS = [sys.executable, "-m", "handlens"]
SEEDS = 10


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str


def run(command):
    """Run a whole process; return its wall time, peak memory and standard output."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen([str(part) for part in command], stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status:
            raise RuntimeError(errors.read().decode())
        unit = 2**20 if sys.platform == "darwin" else 2**10
        return Run(seconds, usage.ru_maxrss / unit, output.read().decode())


def side_by_side(commands, rounds):
    """Run the commands in turn, `rounds` times; return each one's median run."""
    runs = [[run(command) for command in commands] for _ in range(rounds)]
    return [
        sorted(repeats, key=lambda one: one.seconds)[rounds // 2]
        for repeats in zip(*runs, strict=True)
    ]


def best_time(function, budget=0.6):
    """Return the shortest of at least three calls, in seconds."""
    times = []
    while len(times) < 3 or sum(times) < budget:
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells):
    print(f"\n{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    row(*cells)
    print("|" + "---|" * len(cells))


def group_option(name):
    return ["--groups", GROUPS[name]] if name in GROUPS else []


def percent(share, interval):
    low, high = interval
    return f"{100 * share:.1f} ({100 * low:.1f} to {100 * high:.1f})"


def share(hits):
    """Return the share of true values in %, with its interval."""
    from handlens.support.proportions import wilson  # here, lest it slow the peer's process

    return percent(mean := sum(hits) / len(hits), wilson(mean, len(hits))) if len(hits) else "none"


def margin_of(values):
    """Return half the width of the 95% interval for the mean of one value a seed."""
    from scipy import stats  # here, lest it slow the peer's process

    return stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)


def mean_of_seeds(shares):
    """Return the mean of one share a seed in %, with its interval."""
    mean, margin = sum(shares) / len(shares), margin_of(shares)
    return percent(mean, (max(0, mean - margin), min(1, mean + margin)))
