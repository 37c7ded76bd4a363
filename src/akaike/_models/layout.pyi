import numpy as np

class Layout:
    n_series: int
    longest: int
    total: int
    starts: np.ndarray | None
    stops: np.ndarray | None
    def __init__(
        self,
        shape: tuple[int, ...],
        starts: np.ndarray | None = None,
        stops: np.ndarray | None = None,
    ) -> None: ...
    def select(self, i: int) -> int | slice: ...

def layout_of_offsets(offsets: np.ndarray, n: int) -> Layout | None: ...
