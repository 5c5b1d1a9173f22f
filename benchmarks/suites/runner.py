"""The runner's own cost, beside benchopt's, on trials that do nothing."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.harness import Case, Contender, Inputs, Measured

KCX_FILES = {
    "idle-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: idle\nVersion: 1\n",
    "idle-1.dist-info/entry_points.txt": "[kcx.papers]\nidle = idle_paper:PAPER\n",
    "idle.yaml": "paper: idle\n",
    "idle_paper.py": """
from kcx.papers.spec import Experiment, Method, Paper
from kcx.tasks.spec import Task
TASK = Task("idle", "idle_task:run", "labels", False, {"value": True})
METHODS = (Method("idle", "Idle", "idle_task:Idle"),)
PAPER = Paper("idle", "Idle", "", METHODS, (Experiment("main", "Idle", TASK, ("iris",), ("idle",), 1),))
""",
    "idle_task.py": """
from kcx.tasks.trial import Outcome
class Idle: pass
def run(trial): return Outcome({"value": 1.0})
""",
}
BENCHOPT_FILES = {
    "objective.py": """
from benchopt import BaseObjective
class Objective(BaseObjective):
    name = "idle"
    def set_data(self, X): pass
    def get_objective(self): return {}
    def get_one_result(self): return {"answer": 0}
    def evaluate_result(self, answer): return {"value": 1.0}
""",
    "datasets/idle.py": """
from benchopt import BaseDataset
class Dataset(BaseDataset):
    name = "idle"
    def get_data(self): return {"X": None}
""",
    "solvers/idle.py": """
from benchopt import BaseSolver
class Solver(BaseSolver):
    name = "idle"
    sampling_strategy = "run_once"
    def set_objective(self): pass
    def run(self, _): pass
    def get_result(self): return {"answer": 0}
""",
}

Command = Callable[[int], list[str]]


def kcx_command(trials: int) -> list[str]:
    return ["kcx", "run", "idle.yaml", "--seeds", f"1..{trials}", "--jobs", "1", "--no-report"]


def benchopt_command(trials: int) -> list[str]:
    return ["benchopt", "run", ".", "--n-repetitions", str(trials), "--no-plot"]


@contextmanager
def workspace(files: dict[str, str]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text)
        yield Path(folder)


def execute(command: list[str], folder: Path) -> Measured:
    """A command's wall time and its peak resident memory."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [Path(sys.executable).with_name(command[0]), *command[1:]],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{' '.join(command)} failed")
    return Measured(time.perf_counter() - start, megabytes=usage.ru_maxrss / 1000)


def fresh(files: dict[str, str], command: list[str], repeats: int = 3) -> Measured:
    """The best of some runs, each in a new folder."""
    runs = []
    for _ in range(repeats):
        with workspace(files) as folder:
            runs.append(execute(command, folder))
    return min(runs, key=lambda run: run.seconds)


def overhead(files: dict[str, str], command: Command, trials: int) -> Measured:
    """What each further trial adds, so start-up is left out."""
    return Measured((fresh(files, command(trials + 2)).seconds - fresh(files, command(2)).seconds) / trials)


def stored(files: dict[str, str], command: list[str]) -> Measured:
    with workspace(files) as folder:
        execute(command, folder)
        return min((execute(command, folder) for _ in range(5)), key=lambda run: run.seconds)


def kcx_overhead(inputs: Inputs) -> Measured:
    return overhead(KCX_FILES, kcx_command, inputs["trials"])


def benchopt_overhead(inputs: Inputs) -> Measured:
    return overhead(BENCHOPT_FILES, benchopt_command, inputs["trials"])


def kcx_stored(inputs: Inputs) -> Measured:
    return stored(KCX_FILES, kcx_command(inputs["trials"]))


def benchopt_stored(inputs: Inputs) -> Measured:
    return stored(BENCHOPT_FILES, benchopt_command(inputs["trials"]))


def kcx_help(inputs: Inputs) -> Measured:
    return stored({}, ["kcx", "--help"])


def benchopt_help(inputs: Inputs) -> Measured:
    return stored({}, ["benchopt", "--help"])


def kcx_whole_run(inputs: Inputs) -> Measured:
    return fresh(KCX_FILES, kcx_command(inputs["trials"]), repeats=1)


def kcx_report(inputs: Inputs) -> Measured:
    with workspace(KCX_FILES) as folder:
        execute(kcx_command(inputs["trials"]), folder)
        return execute(["kcx", "report", "results/idle"], folder)


def long_run(jobs: int) -> Measured:
    command = ["kcx", "run", "kica_kfcm", "--dataset", "sonar", "--no-report", "--jobs", str(jobs)]
    fresh({}, [*command, "--seed", "0"], repeats=1)
    return fresh({}, [*command, "--seeds", "0..19"], repeats=1)


def two_workers(inputs: Inputs) -> Measured:
    return long_run(2)


def one_worker(inputs: Inputs) -> Measured:
    return long_run(1)


def trials(count: int) -> Callable[[], Inputs]:
    return lambda: {"trials": count}


def benchopt(run: Callable[[Inputs], Measured]) -> list[Contender]:
    return [Contender("benchopt", run, "benchopt")]


CASES = [
    Case("kcx run, overhead of one trial", trials(1000), kcx_overhead, benchopt(benchopt_overhead), 8),
    Case("kcx run, 1,000 stored trials", trials(1000), kcx_stored, benchopt(benchopt_stored), 2),
    Case("kcx --help", dict, kcx_help, benchopt(benchopt_help), 3),
    Case("kcx run, 10,000 empty trials", trials(10_000), kcx_whole_run),
    Case("kcx run, 100,000 empty trials", trials(100_000), kcx_whole_run),
    Case("kcx report, 10,000 trials", trials(10_000), kcx_report),
    Case("kcx report, 100,000 trials", trials(100_000), kcx_report),
    Case(
        "kcx run, the ensemble on sonar, two workers",
        dict,
        two_workers,
        [Contender("one worker", one_worker)],
        1.7,
    ),
]
