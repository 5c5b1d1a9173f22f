"""Tables that any paper gets: plain summaries, failures, and methods compared on a user's own data."""

import math
from collections import Counter
from collections.abc import Iterator

from kcx.papers.results import Cell, Results
from kcx.papers.summaries import Column, count, dataset_label, leak_notes, summarise, summary_table
from kcx.papers.tables import Entry, Table
from kcx.report import statistics as stats
from kcx.report.findings import figure, metric_words


def plain_tables(results: Results) -> Iterator[Table]:
    """Every metric of every cell, for a paper that has no tables of its own."""
    for name, group in results.by("experiment").items():
        metrics = dict.fromkeys(metric for cell in group for t in cell.finished for metric in t.metrics)
        experiment = results.paper.experiment(name)
        columns = [Column(metric, metric, ".4g") for metric in metrics]
        yield summary_table(group, f"summary-{name}", experiment.title if experiment else name, columns)


def trouble_tables(results: Results) -> Iterator[Table]:
    """The errors of failed trials and the warnings of all, each with the number of seeds that gave it."""
    failures: list[list[Entry]] = []
    warned: list[list[Entry]] = []
    for cell in results:
        errors = Counter(trial.error.strip() for trial in cell.trials if trial.status != "ok")
        warnings = Counter(warning for trial in cell.trials for warning in set(trial.warnings))
        keys = [dataset_label(results, cell.dataset), cell.title]
        for rows, messages in ((failures, errors), (warned, warnings)):
            if messages:
                text, others = messages.most_common(1)[0][0], len(messages) - 1
                seeds = errors.total() if rows is failures else sum(bool(t.warnings) for t in cell.trials)
                rows.append([*keys, seeds, text + f" (other messages: {others})" * bool(others)])
    for name, title, rows in (("failures", "Failed trials", failures), ("warnings", "Warnings", warned)):
        if rows:
            yield Table(name, title, ["Dataset", "Method", "Seeds", "Message"], rows, 2, in_terminal=False)


def comparison_tables(results: Results) -> Iterator[Table]:
    """Compare the methods wherever the data or a method is not the paper's."""
    papers_sets = {name for experiment in results.paper.experiments for name in experiment.datasets}
    for name, of_experiment in results.by("experiment").items():
        experiment = results.paper.experiment(name)
        for dataset, of_dataset in of_experiment.by("dataset").items():
            own_data = results.datasets[dataset].origin == "user" or dataset not in papers_sets
            if not experiment or not (own_data or any(_is_plug_in(results, cell) for cell in of_dataset)):
                continue
            for protocol, group in of_dataset.by("protocol").items():
                for metric, higher_is_better in experiment.task.headline.items():
                    cells = [cell for cell in group if cell.values(metric)]
                    if len(cells) > 1:
                        stem = "-".join(["comparison", name, dataset] + [protocol] * (protocol != "clean"))
                        yield _comparison(group, stem, cells, metric, higher_is_better)
                        break


def _is_plug_in(results: Results, cell: Cell) -> bool:
    method = results.paper.method(cell.method)
    return method is None or method.estimator != cell.estimator


def _against(cell: Cell, best: Cell, metric: str) -> stats.Paired | None:
    ours, theirs = cell.values(metric), best.values(metric)
    seeds = [seed for seed in ours if seed in theirs]
    if len(seeds) < stats.FEWEST_SEEDS:
        return None
    return stats.compare([ours[s] for s in seeds], [theirs[s] for s in seeds], stats.split_overlap([cell]))


def _interval(paired: stats.Paired) -> str | None:
    if paired.shift is None:
        return None
    low, high = paired.shift.interval
    if paired.logarithmic:
        return f"×{figure(math.exp(min(low, 700)))} to ×{figure(math.exp(min(high, 700)))}"
    return " to ".join(dict.fromkeys(f"{end:+z.3g}" for end in (low, high)))


def _comparison(results: Results, name: str, cells: list[Cell], metric: str, higher_is_better: bool) -> Table:
    means = {id(cell): stats.mean(list(cell.values(metric).values())) for cell in cells}
    best, *rest = sorted(cells, key=lambda cell: means[id(cell)], reverse=higher_is_better)
    pairs = [_against(cell, best, metric) for cell in rest]
    # The best is picked after the fact, so every pair of methods counts as a test.
    p_values = stats.holm(
        [min(paired.p_lower, paired.p_higher) if paired else 1.0 for paired in pairs],
        family=math.comb(len(cells), 2),
    )

    def lead(cell: Cell) -> list[Entry]:
        return [cell.title, count(cell), summarise(cell.values(metric).values(), "#.4g")]

    rows = [[*lead(best), None, None, "best mean"]]
    for cell, paired, p in zip(rest, pairs, p_values, strict=True):
        if paired is None:
            rows.append([*lead(cell), None, None, "too few seeds"])
        elif paired.tied:
            rows.append([*lead(cell), None, None, "tied"])
        else:
            worse = (paired.p_lower < paired.p_higher) == higher_is_better
            finding = "no clear gap" if p >= stats.LEVEL else "worse" if worse else "mostly better"
            rows.append([*lead(cell), _interval(paired), "<0.001" if p < 0.001 else f"{p:.3f}", finding])

    tests = " or ".join(dict.fromkeys(paired.test for paired in pairs if paired))
    how = f"Each method is compared with the best on the same seeds ({tests}); p has Holm's correction."
    label = metric_words(metric)
    direction = "higher" if higher_is_better else "lower"
    title = f"Methods compared on {dataset_label(results, best.dataset)}: {label}, {direction} is better"
    notes = [how if tests else f"A comparison needs {stats.FEWEST_SEEDS} seeds.", *leak_notes(results)]
    header = ["Method", "n", label[:1].upper() + label[1:], "Gap to best, 95% interval", "p", "Finding"]
    return Table(name, title, header, rows, notes=notes)
