"""Rewrites the tables of docs/benchmarks.md from the sweeps: `python bench/report.py FOLDER`."""

import json
import re
import sys
from pathlib import Path

from case import show_ratio, show_time

PAGE = Path(__file__).parent.parent / "docs" / "benchmarks.md"
LEVELS = {"avx512": "AVX-512", "avx2": "AVX2", "baseline": "Baseline"}
SWEEPS = {
    title: json.loads(path.read_text())
    for level, title in LEVELS.items()
    if (path := Path(sys.argv[1], f"{level}.json")).exists()
}
*VECTOR, BASELINE = SWEEPS.values()
COMPILED = ("NumPy", "Numba", "numba-stats")


def cell(name, peers, sweeps=VECTOR):
    """The ratio to the fastest of these peers in each sweep, in bold where it misses."""
    shown = []
    for sweep in sweeps:
        times = sweep[name]["times"]
        peer = min(times.keys() & set(peers), key=times.get)
        ratio = show_ratio(times[peer] / times["akaike"])
        shown.append(f"**{ratio}**" if peer in sweep[name]["missed"] else ratio)
    return " / ".join(shown)


def case_row(name, sweeps, all_peers):
    missed = {peer: target for sweep in sweeps for peer, target in sweep[name]["missed"].items()}
    times = sweeps[0][name]["times"]
    ratios = [
        f"{peer} {cell(name, [peer], sweeps)}"
        + (f" (target {missed[peer]:.3g})" if peer in missed else "")
        for peer in times
        if peer in missed or (all_peers and peer != "akaike")
    ]
    return [name, show_time(times["akaike"]), "; ".join(ratios)]


def family_cases(family):
    return [f"{call}, {family}, n = {n}" for call in ("loglik", "fit") for n in ("100", "100,000")]


def family_row(family):
    cells = [cell(name, ["SciPy"]) for name in family_cases(family)]
    return [f"`{family}`", *cells[:2], cell(family_cases(family)[1], COMPILED), *cells[2:]]


def count_row(level, sweep):
    misses = [result["missed"].values() for result in sweep.values() if result["missed"]]
    floor = sum(min(targets) <= 2 for targets in misses)
    return [level, str(len(sweep)), str(floor), str(len(misses) - floor)]


families = [
    found[1] for name in BASELINE if (found := re.fullmatch(r"loglik, (\w+), n = 100", name))
]
shown = {name for family in families for name in family_cases(family)}
headline = [name for name, result in BASELINE.items() if result["quick"] and name not in shown]
others = [name for name in BASELINE if name not in shown and name not in headline]
tables = iter(
    [
        map(count_row, SWEEPS, SWEEPS.values()),
        map(family_row, families),
        [case_row(name, VECTOR, True) for name in headline],
        [row for name in others if (row := case_row(name, VECTOR, False))[-1]],
        [row for name in BASELINE if (row := case_row(name, [BASELINE], False))[-1]],
    ]
)


def refill(found):
    return found[1] + "".join(f"| {' | '.join(row)} |\n" for row in next(tables))


# The tables of figures are those whose first column is "Level", "Family" or "Case".
pattern = r"(?m)^(\| (?:Level|Family|Case) \|.*\n.*\n)(?:\|.*\n)*"
PAGE.write_text(re.sub(pattern, refill, PAGE.read_text(encoding="utf-8")), encoding="utf-8")
