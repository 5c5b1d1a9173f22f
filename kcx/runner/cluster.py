"""Run batches of trials on an existing Dask cluster.

Each Dask task hands its batch to a kcx worker process of its own. So a trial runs just as it does
locally: on one thread, under the time limit, and unable to take the Dask worker down with it.
"""

import atexit
import os
import pickle
import shutil
import tempfile
import threading
import warnings
from collections import deque
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kcx.common.errors import InputError, KcxError
from kcx.runner.compute import failure
from kcx.runner.fingerprint import CodeReader, digest
from kcx.runner.pool import Deliver, Pool, Workload

_CONNECT_SECONDS = 10
_WAIT_FOR_WORKER_SECONDS = 600
_MOST_IN_FLIGHT = 2000

Batch = tuple[int, list[int]]


@dataclass(frozen=True)
class _Terms:
    """What a Dask worker must have, and what it is given, to work for this run."""

    references: tuple[str, ...]
    code: str
    libraries: dict[str, str]
    plugin_files: dict[str, bytes]  # by path from the config's folder
    time_limit: float | None


def run_on_cluster(
    address: str, workloads: list[Workload], folder: Path, time_limit: float | None, deliver: Deliver
) -> None:
    """Compute the workloads, delivering each batch's results as they arrive."""
    try:
        import distributed
    except ImportError:
        raise InputError('--scheduler needs Dask: install kcx with the extra "cluster"') from None
    terms = _terms(workloads, folder, time_limit)
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise InputError(f"--scheduler {address}: {error}") from error
    except OSError as error:
        raise KcxError(f"cannot reach the Dask scheduler at {address}") from error
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            client.wait_for_workers(1, timeout=_WAIT_FOR_WORKER_SECONDS)
        except TimeoutError:
            raise KcxError(f"no worker joined {address} within {_WAIT_FOR_WORKER_SECONDS} s") from None
        _require_same_code(client, terms)
        _gather(client, terms, workloads, deliver)
        client.run(_dismiss_idle, on_error="ignore")


def _terms(workloads: list[Workload], folder: Path, time_limit: float | None) -> _Terms:
    references = {__name__, "kcx.runner.worker"}
    for workload in workloads:
        references |= {
            name for recipe in workload.recipes.values() for name in (recipe.task, recipe.estimator)
        }
        references |= {workload.dataset.generator} if workload.dataset.generator else set()
    fingerprint = CodeReader(folder).fingerprint(references)
    files = {
        path.relative_to(folder.resolve()).as_posix(): path.read_bytes() for path in fingerprint.local_files
    }
    return _Terms(tuple(sorted(references)), fingerprint.code, fingerprint.libraries, files, time_limit)


def _require_same_code(client: Any, terms: _Terms) -> None:
    try:
        answers = client.run(_admit, terms, on_error="return")
    except Exception as error:
        raise KcxError(
            f"the cluster cannot run kcx; install this version on each worker ({error})"
        ) from error
    for worker, answer in answers.items():
        if isinstance(answer, Exception):
            raise KcxError(f"the Dask worker at {worker} is refused: {answer}")


def _gather(client: Any, terms: _Terms, workloads: list[Workload], deliver: Deliver) -> None:
    from distributed import KilledWorker, as_completed

    # Tasks rather than scattered values: the scheduler keeps them, so they outlive any worker.
    sent_terms = client.submit(pickle.loads, pickle.dumps(terms), pure=False)
    waiting: deque[tuple[Any, Batch]] = deque()
    for workload in workloads:
        sent = client.submit(pickle.loads, pickle.dumps(replace(workload, batches=deque())), pure=False)
        waiting += [(sent, batch) for batch in workload.batches]
    running: dict[Any, Batch] = {}
    finished = as_completed(loop=client.loop)
    while waiting or running:
        while waiting and len(running) < _MOST_IN_FLIGHT:
            sent, batch = waiting.popleft()
            future = client.submit(_run_batch, sent_terms, sent, batch, pure=False)
            running[future] = batch
            finished.add(future)
        future = next(finished)
        seed, indices = running.pop(future)
        try:
            results = future.result()
        except KilledWorker:
            results = [(index, seed, failure("every Dask worker that tried it died")) for index in indices]
        except Exception as error:
            raise KcxError(f"the cluster stopped the run: {error}. Finished trials are stored.") from error
        for result in results:
            deliver(*result)


# What follows runs on the Dask workers.

_lock = threading.Lock()
_plugin_folders: dict[str, Path] = {}
_idle: dict[str, list[Pool]] = {}


def _admit(terms: _Terms) -> str:
    """Unpack the plug-ins and check this worker's code, once. Return a name for the terms."""
    files = {name: content.hex() for name, content in terms.plugin_files.items()}
    name = digest([terms.references, terms.code, terms.libraries, files, terms.time_limit])
    with _lock:
        if name not in _plugin_folders:
            folder = Path(tempfile.mkdtemp(prefix="kcx-"))
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            for path, content in terms.plugin_files.items():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(content)
            _require_matching(terms, folder)
            _plugin_folders[name] = folder
    return name


def _require_matching(terms: _Terms, folder: Path) -> None:
    own = CodeReader(folder).fingerprint(terms.references)
    for library, version in terms.libraries.items():
        if own.libraries.get(library) != version:
            raise KcxError(f"it has {library} {own.libraries.get(library, 'missing')}, not {version}")
    if own.code != terms.code:
        raise KcxError("it has other kcx or plug-in code than this machine")


def _run_batch(terms: _Terms, workload: Workload, batch: Batch) -> list[tuple[int, int, dict[str, Any]]]:
    name = _admit(terms)
    with _lock:
        pool = _idle[name].pop() if _idle.get(name) else None
        for index, recipe in workload.recipes.items():
            if recipe.plugin_folder is not None:
                workload.recipes[index] = replace(recipe, plugin_folder=os.fspath(_plugin_folders[name]))
    if pool is None:
        # A new process imports the code now on disk, which may have changed since the terms were admitted.
        _require_matching(terms, _plugin_folders[name])
        pool = Pool(1, terms.time_limit)
    results: list[tuple[int, int, dict[str, Any]]] = []
    pool.run([replace(workload, batches=deque([batch]))], lambda *result: results.append(result))
    with _lock:
        _idle.setdefault(name, []).append(pool)
    return results


def _dismiss_idle() -> None:
    with _lock:
        while _idle:
            for pool in _idle.popitem()[1]:
                pool.close()
