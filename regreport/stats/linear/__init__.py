"""Least squares on triangular factors: the linear implementation of `stats.model`."""
