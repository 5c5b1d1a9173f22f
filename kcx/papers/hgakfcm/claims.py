"""What the paper claims, for each of its two datasets."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import pairwise
from typing import Any

from kcx.papers.claims import Below, Check, Claim, Matches, Series
from kcx.papers.hgakfcm import DATASETS, RIVALS, explanations, published

# The other readings of the kernel's width, as the `widths` experiment runs them.
WIDTHS: dict[str, dict[str, Any]] = {
    "δ² = 0.25 × variance": {"relative_width": 0.25},
    "δ² = 0.5 × variance": {"relative_width": 0.5},
    "δ² = 2 × variance": {"relative_width": 2},
    "δ² = 0.01": {"gamma": 100},
    "δ² = 0.01, starts from the bounding box": {"gamma": 100, "init": "uniform"},
}
_NAMES = {"iris": "Iris", "page-blocks": "Page Blocks"}
_NO_WIDTH = "The paper gives no kernel width."
_NO_SETTINGS = "The paper gives no tolerance and no genetic settings, and iteration counts depend on both."
_RECONSTRUCTION = "FCS is a reconstruction."
_SCALES = "The methods' objectives are on different scales, so their order proves little."

# From a method and a metric to their series, on one dataset and under one reading.
Lookup = Callable[[str, str], Series]


def _series(dataset: str, width: Mapping[str, Any], method: str, metric: str) -> Series:
    if width and method in ("kfcm", "hgakfcm"):
        return Series("widths", dataset, method, metric, width)
    return Series("main", dataset, method, metric)


def _claim(
    dataset: str, id: str, text: str, checks: Callable[[Lookup], list[Check]], **details: Any
) -> Claim:
    main = tuple(checks(partial(_series, dataset, {})))
    others = {name: tuple(checks(partial(_series, dataset, width))) for name, width in WIDTHS.items()}
    readings = {name: each for name, each in others.items() if each != main}
    return Claim(f"{id}-{dataset}", f"{text} on {_NAMES[dataset]}", main, readings=readings, **details)


def _claims(dataset: str) -> Iterator[Claim]:
    claim = partial(_claim, dataset)
    plain, accuracy = published.ACCURACY[dataset, "fcm"], published.ACCURACY[dataset, "hgakfcm"]
    iterations, order = published.ITERATIONS[dataset, "hgakfcm"], published.OBJECTIVE_ORDER[dataset]
    yield claim(
        "fcm-accuracy", f"FCM's accuracy is {plain}", lambda of: [Matches(of("fcm", "accuracy"), plain)]
    )
    yield claim(
        "hgakfcm-accuracy",
        f"HGAKFCM's accuracy is {accuracy}",
        lambda of: [Matches(of("hgakfcm", "accuracy"), accuracy)],
        caveat=_NO_WIDTH,
        explain=explanations.one_cluster
        if dataset == "page-blocks"
        else partial(explanations.widths, dataset),
    )
    yield claim(
        "most-accurate",
        "HGAKFCM is the most accurate of the five",
        lambda of: [Below(of(rival, "accuracy"), of("hgakfcm", "accuracy")) for rival in RIVALS],
        caveat=f"{_NO_WIDTH} {_RECONSTRUCTION}",
    )
    yield claim(
        "hgakfcm-iterations",
        f"HGAKFCM takes {iterations} iterations",
        lambda of: [Matches(of("hgakfcm", "iterations"), iterations)],
        caveat=_NO_SETTINGS,
    )
    yield claim(
        "fewest-iterations",
        "HGAKFCM takes the fewest iterations",
        lambda of: [Below(of("hgakfcm", "iterations"), of(rival, "iterations")) for rival in RIVALS],
        caveat=f"{_NO_SETTINGS} {_RECONSTRUCTION}",
        explain=partial(explanations.whole_cost, dataset),
    )
    yield claim(
        "below-fcm",
        "HGAKFCM's objective ends below FCM's",
        lambda of: [Below(of("hgakfcm", "objective"), of("fcm", "objective"))],
        caveat=_SCALES,
        explain=partial(explanations.common_objective, dataset),
    )
    yield claim(
        "objective-order",
        f"Objectives end {' > '.join(order).upper()}",
        lambda of: [
            Below(of(lower, "objective"), of(higher, "objective")) for higher, lower in pairwise(order)
        ],
        caveat=f"{_SCALES} {_RECONSTRUCTION}",
    )


CLAIMS = tuple(claim for dataset in DATASETS for claim in _claims(dataset))
