"""A worker process: it reads requests from standard input and answers on standard output, as pickles."""

import ctypes
import gc
import inspect
import os
import pickle
import random
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Hashable
from functools import cache
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from queue import SimpleQueue
from typing import Any, BinaryIO

import numpy as np

from kcx.common.names import unknown_name
from kcx.data.dataset import Dataset
from kcx.runner.compute import Recipe, compute, failure
from kcx.tasks.trial import parameter_names

_PR_SET_PDEATHSIG = 1


@cache
def _load(reference: str) -> Any:
    module_name, _, attribute = reference.partition(":")
    # Collections during a large import find nothing, and take a tenth of its time.
    gc.disable()
    try:
        module = import_module(module_name)
    finally:
        gc.freeze()
        gc.enable()
    try:
        return attrgetter(attribute)(module)
    except AttributeError:
        classes = [name for name, value in vars(module).items() if isinstance(value, type)]
        raise ImportError(unknown_name("class", attribute, classes)) from None


def _import_from(folder: str | None) -> None:
    if folder is not None and folder not in sys.path:
        sys.path.insert(0, folder)
        # Python takes cached bytecode as current if a file kept its size within one second.
        sys.dont_write_bytecode = True


def _explain(error: BaseException, plugin_folder: str | None) -> str:
    """One line for an exception, with the place if it came through a plug-in's file."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if plugin_folder and Path(frame.filename).parent == Path(plugin_folder)]
    place = f" ({Path(own[-1].filename).name}:{own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{place}".encode(errors="backslashreplace").decode()


class Worker:
    """Each public method is a request. It reports through `send`, as (kind, content)."""

    def __init__(self, send: Callable[[str, Any], None]) -> None:
        self._send = send
        self._dataset: Dataset | None = None
        self._recipes: dict[int, Recipe] = {}
        self._watching_compiler = False

    def describe(self, reference: str, plugin_folder: str | None) -> None:
        _import_from(plugin_folder)
        try:
            estimator = _load(reference)
            known = inspect.signature(estimator).parameters
            defaults = {
                name: getattr(known.get(name), "default", None) for name in parameter_names(estimator)
            }
            self._send("answer", {name: isinstance(default, bool) for name, default in defaults.items()})
        except (Exception, SystemExit) as error:
            self._send("answer", _explain(error, plugin_folder))

    def hold(self, dataset: Dataset, recipes: dict[int, Recipe]) -> None:
        self._dataset, self._recipes = dataset, recipes

    def run(self, batches: list[tuple[int, list[int]]], limited: bool) -> None:
        """Compute each (seed, recipes) batch on the dataset held. With `limited`, report the clock."""
        for seed, indices in batches:
            shared: dict[Hashable, Any] = {}
            for index in indices:
                self._send("result", (index, seed, self._trial(self._recipes[index], seed, shared, limited)))

    def _trial(self, recipe: Recipe, seed: int, shared: dict[Hashable, Any], limited: bool) -> dict[str, Any]:
        assert self._dataset is not None
        try:
            _import_from(recipe.plugin_folder)
            _load(recipe.task), _load(recipe.estimator)
            if limited:
                self._start_clock()
            if Dataset not in shared:
                shared[Dataset] = self._dataset.for_seed(seed)
            if not recipe.estimator.startswith("kcx"):
                # A plug-in may draw from the global generators.
                random.seed(seed)
                np.random.seed(seed)  # noqa: NPY002
            return compute(recipe, _load, shared[Dataset], seed, shared)
        except (Exception, SystemExit) as error:
            return failure(_explain(error, recipe.plugin_folder))

    def _start_clock(self) -> None:
        if not self._watching_compiler and "numba" in sys.modules:
            self._watching_compiler = True
            _report_compilation(self._send)
        self._send("clock", True)


def _report_compilation(send: Callable[[str, Any], None]) -> None:
    """Stop the time limit's clock while numba compiles, so that a cold cache fails no trial."""
    from numba.core import event

    class Listener(event.Listener):
        depth = 0

        def on_start(self, event: object) -> None:
            self.depth += 1
            if self.depth == 1:
                send("clock", False)

        def on_end(self, event: object) -> None:
            self.depth -= 1
            if self.depth == 0:
                send("clock", True)

    event.register("numba:compiler_lock", Listener())


def _listen(stream: BinaryIO, requests: "SimpleQueue[tuple[str, tuple[Any, ...]]]") -> None:
    """Queue requests, and end the process, even in mid-trial, once the runner is gone."""
    try:
        while True:
            requests.put(pickle.load(stream))
    finally:
        os._exit(1)


def main() -> None:
    if sys.platform == "linux":  # also reaches a worker whose trial never releases the GIL
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    # The pipes move aside, so that a plug-in's prints go to standard error and it reads nothing.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    def send(kind: str, content: Any) -> None:
        try:
            outgoing.write(pickle.dumps((kind, content)))
            outgoing.flush()
        except OSError:
            os._exit(1)

    requests: SimpleQueue[tuple[str, tuple[Any, ...]]] = SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    worker = Worker(send)
    while True:
        request, arguments = requests.get()
        getattr(worker, request)(*arguments)


if __name__ == "__main__":
    main()
