"""Switching regression: several linear regimes in one table, with no label to say which row follows which."""

from kcx.methods.switching.estimator import FuzzyCRegression

__all__ = ["FuzzyCRegression"]
