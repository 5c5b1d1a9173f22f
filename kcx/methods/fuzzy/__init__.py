"""Fuzzy c-means and its kernel, subspace and genetic forms, on one engine."""

from kcx.methods.fuzzy.cmeans import FuzzyCMeans, FuzzySubspaceClustering, KernelFuzzyCMeans

__all__ = ["FuzzyCMeans", "FuzzySubspaceClustering", "KernelFuzzyCMeans"]
