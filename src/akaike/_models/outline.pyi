from collections.abc import Callable
from typing import Any

from akaike._models.density import Density

class Callback:
    def __init__(self, function: Callable[[Any], Any]) -> None: ...

class Tail:
    def __init__(
        self,
        slope: float = 1.0,
        *,
        bend: float = 0.0,
        power: float = 0.0,
        unit: float = 1.0,
        one: bool = False,
        reach: float = ...,
        at_reach: float = ...,
    ) -> None: ...

class Outline:
    def __init__(
        self,
        source: Density | Callback,
        below: Tail,
        above: Tail,
        *,
        span: tuple[float, float] = ...,
        centres: tuple[float, ...] = ...,
        width: float = 1.0,
        kinked: bool = False,
        stepped: bool = False,
        cdf: Callback | None = None,
    ) -> None: ...
    def with_edge(
        self, edge: Outline, *, above: bool, unit: float, inverts: bool = False
    ) -> Outline: ...
