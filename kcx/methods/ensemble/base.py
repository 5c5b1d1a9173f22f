"""What the network and the ensemble share: their checks of input, and labels from probabilities."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from kcx.methods.core.arrays import Floats, Integers
from kcx.methods.core.checks import check_choice, check_number
from kcx.methods.core.validation import checked_examples, new_rows
from kcx.methods.ensemble.rows import SCALINGS
from kcx.methods.ensemble.training import Schedule


class NetworkClassifier(ClassifierMixin, BaseEstimator):
    classes_: NDArray[Any]
    scaling: str
    validation_fraction: float
    patience: int
    max_epochs: int
    goal: float
    learning_rate: float
    damping: str

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The most probable class of each row."""
        best = self._scores(new_rows(self, X, "scaler_")).argmax(axis=0)
        return self.classes_[best]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Shares that sum to 1, shape (rows, classes)."""
        scores = self._scores(new_rows(self, X, "scaler_"))
        return (scores / scores.sum(axis=0)).T

    def _scores(self, X: Floats) -> Floats:
        """Positive scores, shape (classes, rows)."""
        raise NotImplementedError

    def _check_training_params(self) -> None:
        check_choice("scaling", self.scaling, SCALINGS)
        check_number("validation_fraction", self.validation_fraction, at_least=0, below=1)
        check_number("patience", self.patience, at_least=1, whole=True)
        check_number("max_epochs", self.max_epochs, at_least=1, whole=True)
        check_number("goal", self.goal, at_least=0)
        check_number("learning_rate", self.learning_rate, above=0)
        check_choice("damping", self.damping, ("scaled", "fixed"))

    def _schedule(self, trainer: str) -> Schedule:
        return Schedule(trainer, self.max_epochs, self.goal, self.patience, self.learning_rate, self.damping)

    def _checked_examples(self, X: Any, y: Any) -> tuple[Floats, Integers]:
        """The rows, and each one's place in `classes_`."""
        X, y = checked_examples(self, X, y)
        if y.dtype.kind not in "biuU":
            check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        return X, codes

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "scaler_")
