"""The classic RBF network, its rival VS-RBF, and the paper's KV-RBF."""

import math

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.checks import RandomState, check_choice, check_number
from kcx.methods.rbf.base import RBFNetwork
from kcx.methods.rbf.centers import INITS
from kcx.methods.rbf.lloyd import Clusters
from kcx.methods.rbf.network import HiddenLayer, Network
from kcx.methods.rbf.sensitivity import restructure
from kcx.methods.rbf.weights import TrainingSet, fit_network
from kcx.methods.rbf.widths import WIDTH_RULES, common_widths, variance_widths


class KVRBFRegressor(RBFNetwork):
    """KV-RBF: y = b + Σ w_j exp(-|x - μ_j|² / 2σ_j²), with MKM++ centres and variance-scaled widths.

    σ_j is ε_j × the mean distance from μ_j to the other centres, where ε_j rises with cluster j's
    variance S_j. From Zhai, Zuo and Zhang, Journal of Northeastern University (Natural Science), 2020.
    Each "auto" is chosen by generalised cross-validation on the training rows.

    Parameters
    ----------
    n_centers : int or "auto"
        "auto" grows the hidden layer until the error stops falling.
    max_centers : int
        Where growth ends at the latest. It also ends at half the number of rows.
    init : {"density", "density-draw", "k-means++", "greedy-k-means++"}
        How centres are seeded; see `MKMeans`.
    width_rule : {"auto", "smooth", "max", "mean", "sum", "common"}
        ε is √((S / mean S + 1) / 2), S / max S, S / mean S or S / ΣS. "common" is the classic width.
        "auto" is "smooth", unless giving every unit the mean of those widths has the lower error.
    width_scale : float or "auto"
        Multiplies every width.
    ridge : float or "auto"
        The penalty on Σ w². 0 is the paper's plain least squares, which can diverge.
    scale_columns : bool
        Divide each column by its training range, so that its unit does not matter.
    subsample : bool
        Design the hidden layer on a random sample of a large input. The weights always use every row.
        Without it, only the seeding of centres is sampled, and only above 16,384 rows.
    clip : bool
        Keep predictions within the training targets' range, widened by a quarter on each side. Wide
        units with large weights can otherwise swing far where there were no training rows.
    random_state : int, Generator or None

    Attributes
    ----------
    centers_ : array of shape (n_centers_, n_features)
    widths_ : array of shape (n_centers_,)
        σ, for distances between rows that are divided by `column_scale_`.
    column_scale_ : array of shape (n_features,)
        Infinite for a constant column, which is ignored. All 1 without `scale_columns`.
    coef_, intercept_, ridge_
        w, b and the penalty; each has a leading axis of outputs if y has two dimensions.
    n_centers_ : int
    growth_ : array of shape (steps, 2)
        Each layer size tried, and its cross-validation error as a share of the targets' variance.

    Examples
    --------
    >>> X = np.linspace(0, 6, 100)[:, None]
    >>> model = KVRBFRegressor(random_state=0).fit(X, np.sin(X[:, 0]))
    >>> model.predict([[math.pi / 2]]).round(3).tolist()
    [1.0]
    """

    def __init__(
        self,
        n_centers: int | str = "auto",
        *,
        max_centers: int = 256,
        init: str = "density",
        width_rule: str = "auto",
        width_scale: float | str = "auto",
        ridge: float | str = "auto",
        scale_columns: bool = True,
        subsample: bool = True,
        clip: bool = True,
        random_state: RandomState = None,
    ) -> None:
        self.n_centers = n_centers
        self.max_centers = max_centers
        self.init = init
        self.width_rule = width_rule
        self.width_scale = width_scale
        self.ridge = ridge
        self.scale_columns = scale_columns
        self.subsample = subsample
        self.clip = clip
        self.random_state = random_state

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_choice("init", self.init, INITS)
        check_choice("width_rule", self.width_rule, ("auto", *WIDTH_RULES))

    def _init(self) -> str:
        return self.init

    def _widths(self, clusters: Clusters, between: Floats, random: np.random.Generator) -> Floats:
        if self.width_rule == "common":
            return common_widths(between)
        return variance_widths(clusters, between, "smooth" if self.width_rule == "auto" else self.width_rule)

    def _refine(self, network: Network, data: TrainingSet, random: np.random.Generator) -> Network:
        if self.width_rule != "auto":
            return network
        centers, widths = network.layer.centers, network.layer.widths
        even = fit_network(HiddenLayer(centers, np.full(len(widths), widths.mean())), data, self.ridge)
        return even if even.error < network.error else network


class RBFRegressor(RBFNetwork):
    """The classic network: y = b + Σ w_j exp(-|x - μ_j|² / 2σ²), with k-means centres and one width.

    σ is `width_scale` × d_max / √(2m) for m centres at most d_max apart, as in section 1 of Zhai, Zuo and
    Zhang (2020). The textbook network has `width_scale=1, ridge=0`.

    Parameters
    ----------
    gamma : float or None
        Sets the width outright, as 1 / 2σ², in place of the rule and `width_scale`.
    n_centers, max_centers, width_scale, ridge, scale_columns, subsample, clip, random_state
        As for `KVRBFRegressor`, whose attributes it also has.

    Examples
    --------
    >>> X = [[0.0], [1.0], [7.0], [8.0]]
    >>> RBFRegressor(2, width_scale=1, scale_columns=False).fit(X, [0, 0, 1, 1]).widths_.tolist()
    [3.5, 3.5]
    """

    def __init__(
        self,
        n_centers: int | str = "auto",
        *,
        max_centers: int = 256,
        gamma: float | None = None,
        width_scale: float | str = "auto",
        ridge: float | str = "auto",
        scale_columns: bool = True,
        subsample: bool = True,
        clip: bool = True,
        random_state: RandomState = None,
    ) -> None:
        self.n_centers = n_centers
        self.max_centers = max_centers
        self.gamma = gamma
        self.width_scale = width_scale
        self.ridge = ridge
        self.scale_columns = scale_columns
        self.subsample = subsample
        self.clip = clip
        self.random_state = random_state

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number("gamma", self.gamma, above=0, also=[None])

    def _scale(self) -> float | str:
        return self.width_scale if self.gamma is None else 1.0

    def _widths(self, clusters: Clusters, between: Floats, random: np.random.Generator) -> Floats:
        if self.gamma is None:
            return common_widths(between)
        return np.full(len(between), math.sqrt(0.5 / self.gamma) / self._width_unit())


class VSRBFRegressor(RBFNetwork):
    """A reconstruction of VS-RBF: k-means centres, random widths, and units traded by their sensitivity.

    Widths start within a factor of two of the classic width. Each round prunes the unit whose term in
    the output varies least and splits the one whose term varies most, and is kept if the cross-validation
    error falls. Zhai, Zuo and Zhang (2020) give only this outline of their rival; the details are kcx's.

    Parameters
    ----------
    n_rounds : int
    n_centers, max_centers, width_scale, ridge, scale_columns, subsample, clip, random_state
        As for `KVRBFRegressor`, whose attributes it also has.

    Examples
    --------
    >>> X = np.linspace(0, 6, 100)[:, None]
    >>> VSRBFRegressor(10, random_state=0).fit(X, np.sin(X[:, 0])).score(X, np.sin(X[:, 0])) > 0.999
    True
    """

    def __init__(
        self,
        n_centers: int | str = "auto",
        *,
        max_centers: int = 256,
        n_rounds: int = 5,
        width_scale: float | str = "auto",
        ridge: float | str = "auto",
        scale_columns: bool = True,
        subsample: bool = True,
        clip: bool = True,
        random_state: RandomState = None,
    ) -> None:
        self.n_centers = n_centers
        self.max_centers = max_centers
        self.n_rounds = n_rounds
        self.width_scale = width_scale
        self.ridge = ridge
        self.scale_columns = scale_columns
        self.subsample = subsample
        self.clip = clip
        self.random_state = random_state

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number("n_rounds", self.n_rounds, at_least=0, whole=True)

    def _widths(self, clusters: Clusters, between: Floats, random: np.random.Generator) -> Floats:
        return common_widths(between) * 2 ** random.uniform(-1, 1, len(between))

    def _refine(self, network: Network, data: TrainingSet, random: np.random.Generator) -> Network:
        return restructure(
            network, data.rows, lambda layer: fit_network(layer, data, self.ridge), self.n_rounds, random
        )
