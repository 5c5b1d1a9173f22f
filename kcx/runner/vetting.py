"""Refuse, before any trial starts, what would make every trial of a cell fail."""

from pathlib import Path
from pkgutil import resolve_name

from kcx.common.errors import InputError
from kcx.common.names import unknown_name
from kcx.runner.plan import Job
from kcx.runner.signatures import signatures


def vet(jobs: list[Job], folder: Path) -> None:
    """Check parameters against their estimators, and datasets against their tasks."""
    taken = signatures({job.method.estimator: job.method.place for job in reversed(jobs)}, folder)
    for job in jobs:
        signature = taken[job.method.estimator]
        for name, value in job.cell.params.items():
            place = job.method.places.get(name, job.method.place)
            if name not in signature:
                raise InputError(f"{place}: {job.cell.method}: {unknown_name('parameter', name, signature)}")
            if signature[name] and str(value).lower() in ("yes", "no", "on", "off"):
                raise InputError(f"{place}: {name} takes true or false; {value!r} is text")
    for job in {(job.cell.experiment, job.cell.dataset): job for job in jobs}.values():
        if check := job.study.experiment.task.vet:
            resolve_name(check)(job.dataset, job.cell.options)
