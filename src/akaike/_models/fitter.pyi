from collections.abc import Sequence

from akaike._models.sample import Sample

OK: int
BOUNDARY: int
CONSTANT: int
NOT_REACHED: int
OUT_OF_MEMORY: int
NEEDS_VALUES: int
FIRST_OWN_CAUSE: int
LOGLIK: int
N_PARAMS: int
N_OBS: int
FIRST_VALUE: int

class Fitter:
    width: int
    cost: float
    def run(self, sample: Sample) -> tuple[int, list[float]]: ...

def by_name(names: tuple[str, ...], row: Sequence[float]) -> dict[str, float]: ...
