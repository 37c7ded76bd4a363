import numpy as np

def fit_columns(
    kind: int, x: np.ndarray, weights: np.ndarray | None, standardized: bool
) -> np.ndarray: ...
