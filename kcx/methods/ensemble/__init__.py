"""Kernel ICA features, networks with five trainers, and an ensemble selected by kernel fuzzy clustering."""

from kcx.methods.ensemble.bp import BPClassifier
from kcx.methods.ensemble.kfcm_ensemble import KFCMEnsembleClassifier
from kcx.methods.ensemble.kica import KernelICA

__all__ = ["BPClassifier", "KFCMEnsembleClassifier", "KernelICA"]
