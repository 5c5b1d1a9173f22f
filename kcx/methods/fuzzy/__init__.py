"""Fuzzy c-means and its kernel, subspace and genetic forms, on one engine."""

from kcx.methods.fuzzy.cmeans import FuzzyCMeans, FuzzySubspaceClustering, KernelFuzzyCMeans
from kcx.methods.fuzzy.genetic import GAFCM, HGAKFCM

__all__ = ["GAFCM", "HGAKFCM", "FuzzyCMeans", "FuzzySubspaceClustering", "KernelFuzzyCMeans"]
