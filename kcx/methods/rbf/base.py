"""What the three RBF regressors share: centres, then widths, then weights."""

import warnings
from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin

from kcx.methods.core.arrays import Floats
from kcx.methods.core.checks import (
    RandomState,
    check_choice,
    check_distinct_rows,
    check_number,
    count_distinct_rows,
    random_generator,
)
from kcx.methods.core.validation import checked_examples, kernel_ready, new_rows
from kcx.methods.rbf.centers import CenterCache, Placement, sample_rows
from kcx.methods.rbf.columns import Columns
from kcx.methods.rbf.lloyd import Clusters
from kcx.methods.rbf.network import HiddenLayer, Network
from kcx.methods.rbf.selection import best_scale, grow
from kcx.methods.rbf.weights import TrainingSet, fit_network
from kcx.methods.rbf.widths import distances_between

# The rows that a hidden layer is designed on, and those among them that centres are seeded from.
_LEAST_SAMPLE = 2048
_SAMPLE_PER_CENTER = 16
_CANDIDATES = 512
_MOST_CANDIDATES = 16_384  # even without `subsample`, because the density's cost is quadratic
# A sampled design needs centres that cover the data, not the last digits of their places.
_ROUGH_TOLERANCE = 1e-2
# The search starts from widths of this many gaps between neighbouring centres.
_FIRST_REACH = 2.0
# A row is out of reach of a unit whose output for it is below this.
_OUT_OF_REACH = 1e-6
# Working targets span [-0.5, 0.5], so this allows a quarter of their range to either side.
_OUTPUT_LIMIT = 0.75
MOST_CENTERS = 10_000


class RBFNetwork(MultiOutputMixin, RegressorMixin, BaseEstimator, ABC):
    """A subclass says how centres are seeded and how wide the units are."""

    n_centers: int | str
    max_centers: int
    width_scale: float | str
    ridge: float | str
    scale_columns: bool
    subsample: bool
    clip: bool
    random_state: RandomState

    @abstractmethod
    def _widths(self, clusters: Clusters, between: Floats, random: np.random.Generator) -> Floats:
        """The units' widths in working coordinates, before `width_scale`."""

    def _init(self) -> str:
        return "greedy-k-means++"

    def _scale(self) -> float | str:
        return self.width_scale

    def _refine(self, network: Network, data: TrainingSet, random: np.random.Generator) -> Network:
        return network

    def _check_parameters(self) -> None:
        check_number("n_centers", self.n_centers, at_least=1, at_most=MOST_CENTERS, whole=True, also=["auto"])
        check_number("max_centers", self.max_centers, at_least=1, at_most=MOST_CENTERS, whole=True)
        check_number("width_scale", self.width_scale, above=0, at_most=1e100, also=["auto"])
        check_number("ridge", self.ridge, at_least=0, also=["auto"])
        for switch in ("scale_columns", "subsample", "clip"):
            check_choice(switch, getattr(self, switch), (True, False))

    def fit(self, X: ArrayLike, y: ArrayLike, cache: CenterCache | None = None) -> Self:
        """Fit one or several outputs. Fits that are given one `cache` share their density and centres."""
        self._check_parameters()
        data, values = checked_examples(self, X, y, multi_output=True, y_numeric=True)
        self._flat = values.ndim == 1
        data, values = kernel_ready(data), kernel_ready(values.reshape(len(data), -1))
        self._inputs = Columns.spanning(data) if self.scale_columns else Columns.alike(data)
        self._outputs = Columns.spanning(values)
        rows, targets = self._inputs.enter(data), self._outputs.enter(values)

        if self.n_centers == "auto":
            most = count_distinct_rows(rows, min(int(self.max_centers), max(len(rows) // 2, 1)))
        else:
            most = int(self.n_centers)
            check_distinct_rows("n_centers", most, rows)
        seed = int(random_generator(self.random_state).integers(2**62))
        index, picked = sample_rows(rows, self._sample_size(len(rows), most), most, seed)
        everything = TrainingSet(rows, targets)
        sample = everything if picked is rows else TrainingSet(picked, targets[index])
        if self.n_centers == "auto":
            cache = cache or CenterCache()

        def fit_size(size: int) -> Network:
            network = self._design(sample, size, seed, cache)
            return network if sample is everything else fit_network(network.layer, everything, self.ridge)

        if self.n_centers == "auto":
            network, growth = grow(fit_size, most)
        else:
            network = fit_size(most)
            growth = [(most, network.error)]
        self._publish(network, growth)
        self._warn_if_narrow(rows)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The network's outputs, with as many dimensions as the training targets."""
        data = kernel_ready(new_rows(self, X, "centers_"))
        outputs = self._network.outputs(data, self._inputs.enter)
        if self.clip:
            outputs.clip(-_OUTPUT_LIMIT, _OUTPUT_LIMIT, out=outputs)
        outputs = self._outputs.leave(outputs)
        return outputs[:, 0] if self._flat else outputs

    def _sample_size(self, n_rows: int, n_centers: int) -> int:
        """Sizes double, so that nearby centre counts get the same sample and can share its density."""
        size = _LEAST_SAMPLE if self.subsample else n_rows
        while size < _SAMPLE_PER_CENTER * n_centers:
            size *= 2
        return size

    def _design(self, data: TrainingSet, size: int, seed: int, cache: CenterCache | None) -> Network:
        if self.subsample:
            placement = Placement(self._init(), seed, _CANDIDATES, tol=_ROUGH_TOLERANCE)
        else:
            placement = Placement(self._init(), seed, _MOST_CANDIDATES)
        clusters = placement.cluster(data.rows, size, cache)
        between, random = distances_between(clusters.centers), np.random.default_rng([seed, 0, size])
        widths = self._widths(clusters, between, random)

        def fit(scale: float) -> Network:
            return fit_network(HiddenLayer(clusters.centers, scale * widths), data, self.ridge)

        if self._scale() == "auto":
            network = best_scale(fit, _FIRST_REACH * float(np.median(between.min(axis=1) / widths)))
        else:
            network = fit(float(self._scale()))
        return self._refine(network, data, random)

    def _publish(self, network: Network, growth: list[tuple[int, float]]) -> None:
        self._network, unit = network, self._inputs.unit
        self.centers_ = self._inputs.leave(network.layer.centers)
        self.n_centers_ = len(self.centers_)
        self.column_scale_ = np.where(unit > 0, unit, np.inf) if self.scale_columns else np.ones_like(unit)
        self.widths_ = network.layer.widths * self._width_unit()
        output = 0 if self._flat else slice(None)
        self.coef_ = (network.weights * self._outputs.unit[:, None])[output]
        self.intercept_ = self._outputs.leave(network.bias)[output]
        self.ridge_ = network.ridge[output]
        self.growth_ = np.array(growth)

    def _width_unit(self) -> float:
        """What one working unit is in the units of `widths_`."""
        return 1.0 if self.scale_columns else float(self._inputs.unit[0])

    def _warn_if_narrow(self, rows: Floats) -> None:
        if self._scale() == "auto":
            return
        some = rows[:: max(len(rows) // 256, 1)]
        reached = self._network.layer.outputs(some).max(axis=0) > _OUT_OF_REACH
        if reached.mean() < 0.5:
            warnings.warn(
                f"the width (median {np.median(self.widths_):.3g}) is far too small: most rows reach no "
                "hidden unit and get a constant prediction. By default, the width is chosen from the data",
                stacklevel=3,
            )
