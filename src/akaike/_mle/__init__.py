"""Maximum likelihood for a log-likelihood that the user writes."""
