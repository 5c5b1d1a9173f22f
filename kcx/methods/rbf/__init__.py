"""MKM++ clustering and the RBF networks of Zhai, Zuo and Zhang (2020)."""

from kcx.methods.rbf.centers import CenterCache
from kcx.methods.rbf.mkmeans import MKMeans
from kcx.methods.rbf.regressors import KVRBFRegressor, RBFRegressor, VSRBFRegressor

__all__ = ["CenterCache", "KVRBFRegressor", "MKMeans", "RBFRegressor", "VSRBFRegressor"]
