"""A commented config to start from."""

import json
import re
from typing import Any

from kcx.data.source import Source
from kcx.papers.spec import Paper


def starter_config(paper: Paper, source: Source | None, summary: str = "") -> str:
    """The paper's main experiment, on its own datasets or on `source`."""
    experiment = paper.experiments[0]
    sources = [source.model_dump(mode="json", exclude_defaults=True)] if source else experiment.datasets
    lines = [
        f"# {paper.title}",
        f"# {experiment.title}",
        "# Run it with: kcx run THIS_FILE",
        f"paper: {paper.name}",
        "",
        "# Catalog sets (kcx list datasets), {uci: ID}, {openml: ID}, or files: {path: a.csv, target: y}.",
        "# Paths start from this file's folder. Other keys: drop, categorical, separator, header, sheet.",
        "datasets:",
        *([f"  # {' '.join(summary.split())}"] if summary else []),
        *(f"  - {_flow(each)}" for each in sources),
        "",
        f"seeds: 0..{experiment.n_seeds - 1}  # both ends count",
    ]
    if experiment.leak:
        lines += ["", f"# `paper` repeats the paper's leak: {experiment.leak}", "protocol: clean"]
    if experiment.task.options:
        lines += ["", "options:"]
    for name, option in experiment.task.options.items():
        choices = f" One of: {', '.join(map(_flow, option.choices))}." if option.choices else ""
        lines += [f"  # {option.help}{choices}", f"  {name}: {_flow(experiment.default_options[name])}"]
    lines += ["", "# Only these run. The parameters are the paper's; `kcx list methods` shows the others."]
    lines += ["# To try several values, move a parameter to `grid: {name: [a, b]}`.", "methods:"]
    for method in filter(None, map(paper.method, experiment.methods)):
        lines += [f"  - name: {method.name}  # {method.label}"]
        lines += [f"    params: {_flow(dict(method.params))}"] if method.params else []
    lines += [
        "  # Any scikit-learn estimator, installed or in a .py file beside this one:",
        '  # - {name: mine, estimator: "my_module:MyEstimator", params: {}}',
    ]
    return "\n".join(lines) + "\n"


def _flow(value: Any) -> str:
    """A value in YAML's one-line style.

    >>> _flow({"path": "a b.csv", "target": "2020", "drop": ["id"], "tol": 1e-5})
    '{path: "a b.csv", target: "2020", drop: [id], tol: 1e-05}'
    """
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_flow, value)) + "]"
    plain = isinstance(value, str) and re.fullmatch(
        r"(?i)(?!(true|false|null|yes|no|on|off)$)[a-z][\w./+-]*", value
    )
    return value if plain else json.dumps(value, ensure_ascii=False)
