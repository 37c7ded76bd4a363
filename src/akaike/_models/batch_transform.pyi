import numpy as np

from akaike._models.layout import Layout

def transform_each(
    layout: Layout,
    kind: int,
    numbers: np.ndarray | tuple[np.ndarray, ...],
    values: np.ndarray,
    out: np.ndarray,
    backward: bool,
) -> np.ndarray: ...
