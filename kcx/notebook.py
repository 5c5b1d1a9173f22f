"""`kcx.run`: a config's trials as a DataFrame."""

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from kcx.common.errors import InputError
from kcx.report.publish import publish
from kcx.report.tidy import trials_frame
from kcx.runner.config import load_config, resolve
from kcx.runner.document import Document
from kcx.runner.overrides import Overrides
from kcx.runner.run import Execution, Run
from kcx.runner.seeds import parse_seeds, spell_seeds


def run(
    config: str | Path | Mapping[str, Any],
    *,
    seeds: str | Iterable[int] | None = None,
    out: str | Path | None = None,
    jobs: int | None = None,
    offline: bool = False,
    force: bool = False,
    report: bool = False,
) -> pd.DataFrame:
    """Run a config as `kcx run` does, and return the trials asked for, with the columns of `trials.csv`.

    `config` is a path, a shipped config's name, or the config itself as a dict; a dict's results go to
    `results/<paper>-python` unless `out` says otherwise. With `report`, the figures and the page are
    written too. A failed trial is a row with status "failed" and a warning; a dataset that cannot be
    had is a warning.
    """
    if isinstance(config, Mapping):
        loaded = resolve(Document("config", dict(config)), "", "", Path())
        loaded.name = f"{loaded.paper.name}-python"
    else:
        loaded = load_config(config)
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, or None for all cores; got {jobs}")
    grid = (
        []
        if seeds is None
        else spell_seeds(parse_seeds(seeds if isinstance(seeds, str | int | range) else [*seeds]))
    )
    execution = Execution(jobs=jobs, offline=offline, force=force)
    command = f"kcx.run({dict(config) if isinstance(config, Mapping) else str(config)!r})"
    each = Run(loaded, Overrides(seeds=grid), execution, Path(out) if out else None, command)
    snapshot = each.execute()
    publish(each.folder, snapshot, page=report)
    results = snapshot.asked()
    failures = [f"{c.title} on {c.dataset} failed: {t.error}" for c in results for t in c.trials if t.error]
    for problem in dict.fromkeys([*each.plan.data.problems.values(), *failures]):
        warnings.warn(problem, stacklevel=2)
    return trials_frame(results)
