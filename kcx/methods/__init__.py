"""The scikit-learn estimators and their compiled kernels."""
