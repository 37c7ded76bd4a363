import numpy as np

from akaike._inference.covariance import Covariance
from akaike._inference.likelihood import Likelihood

class Sandwich:
    penalty: float
    def __init__(self, likelihood: Likelihood, observed: Covariance) -> None: ...
    def stderr(self) -> list[float]: ...
    def matrix(self) -> np.ndarray: ...
