"""What `kcx fit` says about a model."""

import math

import numpy as np

from kcx.data.summary import counted
from kcx.models.model import Model
from kcx.papers.tables import Entry, Number, Table

_MOST_LINES = 40


def headline(model: Model) -> str:
    """The size of what was fitted, in a few words."""
    fitted = model.estimator
    match model.kind:
        case "clusterer":
            return counted(getattr(fitted, "n_clusters_", None) or fitted.n_clusters, "cluster")
        case "detector":
            spheres = counted(getattr(fitted, "n_spheres_", 1), "sphere")
            return f"{spheres} on {counted(len(fitted.support_), 'support vector')}"
        case "switching":
            outliers = int(fitted.outliers_.sum())
            return counted(fitted.n_components_, "regime") + f", {counted(outliers, 'outlier')}" * bool(
                outliers
            )
        case "regressor":
            return counted(fitted.n_centers_, "hidden unit")
        case "transformer":
            return counted(fitted.n_components_, "component")
    if hasattr(fitted, "selected_"):
        return f"a vote of {len(fitted.selected_)} among {counted(len(fitted.estimators_), 'network')}"
    return counted(fitted.network_.n_hidden, "hidden unit")


def findings(model: Model) -> Table | None:
    """A column for each cluster's centre or each regime's line. Other models have no such table."""
    fitted = model.estimator
    if model.kind == "clusterer":
        found, labels, call = model.centers(), fitted.labels_, "centers"
    elif model.kind == "switching":
        found, labels, call = model.coefficients(), fitted.labels_[~fitted.outliers_], "coefficients"
    else:
        return None
    rows: list[list[Entry]] = [["(rows)", *np.bincount(labels, minlength=len(found)).tolist()]]
    for name, column in found.iloc[:, :_MOST_LINES].items():
        digits = _digits(column.to_numpy())
        rows.append([name, *(Number(value, f".{digits}g") for value in column.tolist())])
    hidden = found.shape[1] - _MOST_LINES
    notes = [f"... and {hidden:,} more; kcx.load(MODEL).{call}() has them all."] * (hidden > 0)
    return Table(
        call, call, ["", *(f"{found.index.name} {number}" for number in found.index)], rows, notes=notes
    )


def _digits(values: np.ndarray) -> int:
    """Six significant digits, or more where a far origin would hide the differences."""
    size, spread = float(np.abs(values).max()), float(np.ptp(values))
    return max(6, 3 + int(math.log10(size / spread))) if size < 1e13 * spread < math.inf else 6
