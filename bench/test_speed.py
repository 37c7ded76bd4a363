"""Times every case beside its peers: `pytest bench`, with `--full` or `-k` to choose cases."""

import math
from importlib import import_module
from itertools import product
from pathlib import Path

from pytest_benchmark.fixture import BenchmarkFixture

TURNS = 4


def pytest_generate_tests(metafunc):
    topics = sorted(path.stem for path in (Path(__file__).parent / "cases").glob("[a-z]*.py"))
    cases = {
        f"{topic}: {case.name}": case
        for topic in topics
        for case in import_module(f"cases.{topic}").CASES
        if case.quick or metafunc.config.option.full
    }
    metafunc.parametrize("case", cases.values(), ids=cases)


def test_speed(case, request, times):
    session = request.config._benchmarksession
    calls = case.setup()
    best = dict.fromkeys(calls, math.inf)
    # Contenders take turns, so that a slow spell of the machine does not fall on one alone.
    for turn, (name, call) in product(range(TURNS), calls.items()):
        if turn and best[name] > 0.05:
            continue
        # The `benchmark` fixture times one callable a test, and a case has several.
        timer = BenchmarkFixture(
            request.node,
            add_stats=lambda stats: None,
            logger=session.logger,
            warner=request.node.warn,
            disabled=session.disabled,
            **session.options,
        )
        timer(call)
        best[name] = min(best[name], timer.stats.stats.min)
    times[request.node.name] = (case, best)
