"""Turns pytest-benchmark's timings into the table of ratios."""

import json
import os
from pathlib import Path

# Every library gets one thread; these are read when each is first imported.
for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
    os.environ[f"{library}_NUM_THREADS"] = "1"
os.environ["POLARS_MAX_THREADS"] = "1"

import pytest  # noqa: E402
from case import show_ratio, show_time  # noqa: E402

from akaike._kernels import LEVEL  # noqa: E402

TIMES = pytest.StashKey[dict]()


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run the whole sweep, not the headline")
    parser.addoption("--times", type=Path, help="also keep the times in this folder, for report.py")


def pytest_configure(config):
    config.stash[TIMES] = {}
    # Once it has freed a block this large, glibc keeps the peers' temporaries between calls.
    bytearray(30 << 20)


@pytest.fixture
def times(request):
    """The best time of each contender, by case."""
    return request.config.stash[TIMES]


def row(name, result):
    """Our time, each peer's time and ratio, and the targets that are missed."""
    times = result["times"]
    peers = "; ".join(
        f"{peer} {show_time(time)} ({show_ratio(time / times['akaike'])}×)"
        for peer, time in times.items()
        if peer != "akaike"
    )
    missed = ", ".join(f"{target:.3g}× {peer}" for peer, target in result["missed"].items())
    return f"| {name} | {show_time(times['akaike'])} | {peers} | {missed} |\n"


def pytest_terminal_summary(terminalreporter, config):
    results = {
        case.name: {"quick": case.quick, "times": times, "missed": case.missed(times, LEVEL)}
        for case, times in config.stash[TIMES].values()
    }
    terminalreporter.write("\n| Operation | akaike | Peers (ratio) | Target missed |\n")
    terminalreporter.write("| --- " * 4 + "|\n" + "".join(map(row, results, results.values())))
    if folder := config.option.times:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{LEVEL}.json").write_text(json.dumps(results))
