"""What a benchmark case is, and how its times are judged."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    """One operation on one input.

    ``setup`` returns the callables to time by name; ``"akaike"`` is ours and the rest are peers.
    ``target`` is the ratio wanted over the fastest peer, or over each named peer. Cases that are
    not ``quick`` run only in the full sweep.
    """

    name: str
    setup: Callable[[], dict[str, Callable[[], object]]]
    target: float | dict[str, float] = 2.0
    quick: bool = True

    def missed(self, times: dict[str, float], level: str) -> dict[str, float]:
        """The targets that these times miss, by peer. The baseline need only keep up with SciPy."""
        ratios = {peer: time / times["akaike"] for peer, time in times.items() if peer != "akaike"}
        if level == "baseline":
            targets = {peer: 1.0 for peer in ratios if peer.lower().startswith("scipy")}
        elif isinstance(self.target, dict):
            targets = self.target
        else:
            targets = dict.fromkeys(ratios, self.target)
        # Reading the data once is as fast as anything can be.
        at_memory_speed = any(ratios.get(peer, 0) >= 1 / 1.2 for peer in ("x.sum()", "x.copy()"))
        return {
            peer: target
            for peer, target in targets.items()
            if ratios.get(peer, target) < target and not (at_memory_speed and target <= 2)
        }


def show_time(seconds: float) -> str:
    factor, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * factor:.3g} {unit}"


def show_ratio(ratio: float) -> str:
    return f"{ratio:,.{0 if ratio >= 10 else 1 if ratio >= 2.05 else 2}f}"
