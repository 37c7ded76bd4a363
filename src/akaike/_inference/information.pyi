from akaike._inference.covariance import Covariance
from akaike._inference.likelihood import Likelihood

def observed_covariance(likelihood: Likelihood) -> Covariance: ...
