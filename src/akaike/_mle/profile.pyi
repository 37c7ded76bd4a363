from akaike._inference.intervals import Drop
from akaike._optimizer.callables import Named
from akaike._result import Fit

class LocalProfile:
    def __init__(
        self,
        fit: Fit,
        name: str,
        functions: Named,
        ranges: dict[str, tuple[float, float]],
        refit: Drop,
    ) -> None: ...
    def __call__(self, value: float) -> float: ...
