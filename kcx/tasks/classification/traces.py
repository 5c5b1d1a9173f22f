"""What a trial keeps of a pool of networks, for tables and figures."""

from typing import Any

import numpy as np

from kcx.methods.ensemble.pool import Pool
from kcx.methods.ensemble.whitening import leading_eigenpairs


def pool_map(pool: Pool) -> dict[str, Any]:
    """Each network's trainer, and its place on the first two principal axes of the validation outputs."""
    centred = pool.profiles - pool.profiles.mean(axis=0)
    values, vectors = leading_eigenpairs(centred @ centred.T, 2)
    places = np.zeros((2, len(centred)))
    places[: len(values)] = (vectors * np.sqrt(np.maximum(values, 0))).T
    return {"places": places.round(2), "trainers": [network.trainer_ for network in pool.networks]}


def trainer_summary(pool: Pool) -> dict[str, dict[str, float]]:
    """Each trainer's mean validation error rate and epochs."""
    names = np.array([network.trainer_ for network in pool.networks])
    errors = np.array([report.error_rate for report in pool.reports])
    epochs = np.array([network.n_iter_ for network in pool.networks])
    return {
        name: {"validation_error": errors[names == name].mean(), "epochs": epochs[names == name].mean()}
        for name in dict.fromkeys(names.tolist())
    }
