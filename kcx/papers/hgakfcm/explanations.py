"""Why a verdict comes out as it does, from the stored trials. Each is "" where they are lacking."""

from statistics import fmean

from kcx.papers.hgakfcm.tables import changes, seeds_at_best
from kcx.papers.results import Cell, Results

# Runs within this of the one-cluster accuracy count as near the published one.
_NEAR = 0.05


def _own(results: Results, dataset: str, method: str) -> Cell | None:
    cells = results.where(experiment="main", dataset=dataset, method=method)
    return next((cell for cell in cells if cell.finished and results.is_papers_own(cell)), None)


def _mean(cell: Cell, metric: str) -> float:
    return fmean(cell.values(metric).values())


def _kernel_cells(results: Results, dataset: str) -> list[Cell]:
    return [
        cell
        for cell in results.where(dataset=dataset)
        if cell.method in ("kfcm", "hgakfcm")
        and cell.finished
        and results.is_papers_own(cell, changes(results, cell))
    ]


def widths(dataset: str, results: Results) -> str:
    """HGAKFCM's accuracy over the widths that are relative to the data's variance."""
    accuracies = {
        cell.params["relative_width"]: _mean(cell, "accuracy")
        for cell in _kernel_cells(results, dataset)
        if cell.method == "hgakfcm" and set(changes(results, cell)) <= {"relative_width"}
    }
    if len(accuracies) < 2:
        return ""
    listed = ", ".join(f"{accuracy:.4f} at {width:g}" for width, accuracy in sorted(accuracies.items()))
    return f"By δ² as a multiple of the total variance, HGAKFCM scores {listed}."


def one_cluster(results: Results) -> str:
    """The two ways to score 0.90 on Page Blocks without finding its classes."""
    if not (own := _own(results, "page-blocks", "hgakfcm")):
        return ""
    baseline = _mean(own, "one_cluster_accuracy")
    text = (
        f"Putting every row in one cluster scores {baseline:.4f}. Purity, which lets several clusters share "
        f"a class, is {_mean(own, 'purity'):.4f} for HGAKFCM"
    )
    plain = _own(results, "page-blocks", "fcm")
    text += f", and {_mean(plain, 'purity'):.4f} for FCM." if plain else "."
    runs = [trial.metrics for cell in _kernel_cells(results, "page-blocks") for trial in cell.finished]
    if near := [run for run in runs if run["accuracy"] >= baseline - _NEAR]:
        accuracy, share, ari, iterations = (
            fmean(run[metric] for run in near)
            for metric in ("accuracy", "largest_share", "ari", "iterations")
        )
        text += (
            f" Of {len(runs)} KFCM and HGAKFCM runs over all readings, {len(near)} score "
            f"{baseline - _NEAR:.2f} or more. On average those score {accuracy:.4f} in "
            f"{iterations:.1f} iterations, with {share:.0%} of the rows in one cluster and an "
            f"adjusted Rand index of {ari:.2f}."
        )
    return text


def whole_cost(dataset: str, results: Results) -> str:
    """What the iteration counts leave out, and what the same cost buys in restarts."""
    genetic, plain, control = (_own(results, dataset, name) for name in ("hgakfcm", "kfcm", "kfcm_restarts"))
    if not genetic or not plain:
        return ""
    text = (
        f"The counts leave out the search: with it HGAKFCM makes {_mean(genetic, 'evaluations'):.0f} passes "
        f"over the data, and KFCM {_mean(plain, 'evaluations'):.0f}."
    )
    if control:
        ours, theirs = (f"{seeds_at_best(results, c)} of {len(c.finished)}" for c in (genetic, control))
        text += (
            f" HGAKFCM reaches the best known objective on {ours} seeds; restarts at equal cost, on {theirs}."
        )
    return text


def common_objective(dataset: str, results: Results) -> str:
    """Both methods' centres on one scale."""
    genetic, plain = _own(results, dataset, "hgakfcm"), _own(results, dataset, "fcm")
    if not genetic or not plain:
        return ""
    return (
        f"On FCM's objective, HGAKFCM's centres score {_mean(genetic, 'common_objective'):.4g} "
        f"and FCM's {_mean(plain, 'common_objective'):.4g}."
    )
