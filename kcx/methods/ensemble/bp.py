"""A back-propagation network as a classifier."""

import math
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from kcx.methods.core.arrays import Floats
from kcx.methods.core.checks import RandomState, check_choice, check_number, random_generator
from kcx.methods.ensemble.base import NetworkClassifier
from kcx.methods.ensemble.network import Network
from kcx.methods.ensemble.prediction import combined_outputs
from kcx.methods.ensemble.rows import Scaler, Split, validation_rows
from kcx.methods.ensemble.training import TRAINERS, Trained, check_size, suits_second_order

# Local minima are common, and restarts cheap, on a handful of rows.
_FEW_ROWS = 32
_STARTS_ON_FEW_ROWS = 20


class BPClassifier(NetworkClassifier):
    """One hidden layer of tanh units and a logistic output for each class, fitted by least squares.

    The weights w minimise Σ (output - target)² over rows and classes, with targets of 0 and 1, from a
    Nguyen-Widrow start. This is the member network of Li, Wang and Han, "Neural network ensemble based on
    KICA and KFCM", 2009.

    Parameters
    ----------
    hidden_units : int or "auto"
        "auto" is ⌊√(columns + classes)⌋ + 10.
    trainer : "lm", "br", "bfgs", "gdx", "cgf" or "auto"
        Levenberg-Marquardt; the same with Bayesian regularisation; BFGS; gradient descent with momentum and
        an adaptive rate; Fletcher-Reeves conjugate gradients. "auto" is "br" if the weights, or the rows
        times the classes, number at most 1000, and "bfgs" otherwise.
    scaling : "standard" or "minmax"
        How the network scales each column for itself.
    validation_fraction : float
        The share of rows held out to stop training early. None are if they would be fewer than 8.
    patience : int
        Stop after this many epochs with no gain in validation error, and keep the best weights.
    max_epochs : int
    goal : float
        Stop once the mean squared training error is this low.
    learning_rate : float
        The first rate of "gdx".
    damping : "scaled" or "fixed"
        The first μ of "lm" and "br": 0.01 for each residual, or MATLAB's 0.001 and 0.005.
    n_init : int or "auto"
        Starts to try until one reaches the goal. "auto" is 20 on up to 32 rows, and otherwise 1.
    random_state : int, RandomState, Generator or None

    Attributes
    ----------
    network_, weights_ : the architecture and its weights; `network_.unpack(weights_)` gives the layers
    trainer_ : the trainer used
    n_iter_, loss_curve_ : the epochs, and the mean squared training error at the start and after each
    stop_reason_ : "goal", "validation", "converged" or "max_epochs"

    Examples
    --------
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["same", "differ", "differ", "same"]
    >>> BPClassifier(3, trainer="lm", random_state=0).fit(X, y).predict(X).tolist()
    ['same', 'differ', 'differ', 'same']
    """

    def __init__(
        self,
        hidden_units: int | str = "auto",
        trainer: str = "auto",
        *,
        scaling: str = "standard",
        validation_fraction: float = 0.15,
        patience: int = 10,
        max_epochs: int = 1000,
        goal: float = 0.001,
        learning_rate: float = 0.01,
        damping: str = "scaled",
        n_init: int | str = "auto",
        random_state: RandomState = None,
    ) -> None:
        self.hidden_units = hidden_units
        self.trainer = trainer
        self.scaling = scaling
        self.validation_fraction = validation_fraction
        self.patience = patience
        self.max_epochs = max_epochs
        self.goal = goal
        self.learning_rate = learning_rate
        self.damping = damping
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_number("hidden_units", self.hidden_units, at_least=1, whole=True, also=["auto"])
        check_choice("trainer", self.trainer, (*TRAINERS, "auto"))
        check_number("n_init", self.n_init, at_least=1, whole=True, also=["auto"])
        self._check_training_params()
        random = random_generator(self.random_state)
        rows, codes = self._checked_examples(X, y)
        held = validation_rows(codes, self.validation_fraction, random)
        return self._train(Split.of(rows, codes, held, self.scaling), random)

    def _train(self, split: Split, random: np.random.Generator) -> Self:
        n_inputs, n_classes = len(split.scaler.origin), len(self.classes_)
        automatic = hidden_sizes(n_inputs, n_classes)[-1]
        network = Network(
            n_inputs, automatic if self.hidden_units == "auto" else int(self.hidden_units), n_classes
        )
        trainer = self.trainer
        if trainer == "auto":
            trainer = "br" if suits_second_order(network, split.training) else "bfgs"
        check_size(trainer, network, split.training)
        starts = _STARTS_ON_FEW_ROWS if split.training.n_residuals <= _FEW_ROWS * n_classes else 1
        runs: list[Trained] = []
        for _ in range(starts if self.n_init == "auto" else int(self.n_init)):
            runs.append(self._schedule(trainer).train(network, network.nguyen_widrow(random), split))
            if runs[-1].error <= self.goal:
                break
        self.weights_, _, self.loss_curve_, self.stop_reason_ = min(runs, key=lambda run: run.error)
        self.n_features_in_, self.network_, self.trainer_ = n_inputs, network, trainer
        self.n_iter_ = len(self.loss_curve_) - 1
        self.scaler_: Scaler = split.scaler
        return self

    def _layers(self) -> tuple[Floats, Floats]:
        # A model loaded from a read-only file would otherwise compile the kernel a second time.
        return self.network_.unpack(self.weights_.copy())

    def _scores(self, X: Floats) -> Floats:
        return combined_outputs([self._layers()], self.scaler_, X, lambda outputs: outputs[0])


def hidden_sizes(n_inputs: int, n_classes: int) -> range:
    """Equation 21: ⌊√(inputs + classes)⌋ + a, for a from 1 to 10."""
    root = math.isqrt(n_inputs + n_classes)
    return range(root + 1, root + 11)
