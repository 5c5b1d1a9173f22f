"""`kcx fit` and `kcx predict` as whole commands, beside a plain pandas and scikit-learn script."""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import Case, Contender, Inputs, Measured

GROUPS = 5
# Each task's method, its scikit-learn counterpart, and the call that gives the counterpart's scores.
TASKS = {
    "cluster": (f"mkmeans --set n_clusters={GROUPS}", f"cluster.KMeans({GROUPS}, random_state=0)", ""),
    "classify": ("BPClassifier", "neural_network.MLPClassifier(13, random_state=0)", "predict_proba"),
    "detect": ("SVDD --drop group", "svm.OneClassSVM(nu=0.05)", "decision_function"),
}
FIT_SCRIPT = """
import joblib, pandas as pd, sklearn.{module}
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
rows = pd.read_csv("train.csv")
group = rows.pop("group")
joblib.dump(make_pipeline(SimpleImputer(), MinMaxScaler(), sklearn.{estimator}).fit(rows, group), "model")
"""
PREDICT_SCRIPT = """
import joblib, pandas as pd
model, rows = joblib.load("model"), pd.read_csv("new.csv").drop(columns="group")
out = pd.DataFrame(getattr(model, "{scores}")(rows) if "{scores}" else None, index=rows.index)
out.insert(0, "prediction", model.predict(rows))
out.to_csv("out.csv", index=False)
"""


def draw(task: str, command: str, training_rows: int, new_rows: int, columns: int) -> Inputs:
    random = np.random.default_rng(0)
    groups = random.integers(GROUPS, size=training_rows + new_rows)
    centres = random.normal(0, 6 / np.sqrt(columns), (GROUPS, columns))
    X = (centres[groups] + random.normal(size=(len(groups), columns))).round(4)
    return {"task": task, "command": command, "X": X, "groups": groups, "training_rows": training_rows}


def ours(inputs: Inputs) -> Measured:
    method = TASKS[str(inputs["task"])][0].split()
    target = [] if "--drop" in method else ["--target", "group"]
    fit = ["-m", "kcx", "fit", *method, "train.csv", *target, "--out", "model", "-q"]
    return run(inputs, fit, ["-m", "kcx", "predict", "model", "new.csv", "--out", "out.csv", "-q"])


def script(inputs: Inputs) -> Measured:
    _, estimator, scores = TASKS[str(inputs["task"])]
    fit = FIT_SCRIPT.format(module=estimator.partition(".")[0], estimator=estimator)
    return run(inputs, ["-W", "ignore", "-c", fit], ["-c", PREDICT_SCRIPT.format(scores=scores)])


def run(inputs: Inputs, fit: list[str], predict: list[str]) -> Measured:
    """Run both commands, and the one that is timed twice: its first run may compile."""
    import pandas as pd

    table = pd.DataFrame(inputs["X"]).add_prefix("x").assign(group=inputs["groups"])
    cut, times = int(inputs["training_rows"]), []
    with tempfile.TemporaryDirectory() as folder:
        table[:cut].to_csv(Path(folder, "train.csv"), index=False)
        table[cut:].to_csv(Path(folder, "new.csv"), index=False)
        for name, arguments in (("fit", fit), ("predict", predict)):
            timed = name == inputs["command"]
            for _ in range(1 + timed):
                start = time.perf_counter()
                subprocess.run([sys.executable, *arguments], cwd=folder, check=True)
                times += [time.perf_counter() - start] * timed
        predictions = pd.read_csv(Path(folder, "out.csv"), usecols=["prediction"])["prediction"].to_numpy()
    return Measured(min(times), error_rate(str(inputs["task"]), predictions, inputs["groups"][cut:]))


def error_rate(task: str, predictions: np.ndarray, groups: np.ndarray) -> float:
    """The share of new rows that are flagged, misclassified, or outside their cluster's main group."""
    if task == "detect":
        return float(np.mean(predictions == -1))
    counts = np.bincount(predictions * GROUPS + groups, minlength=GROUPS**2).reshape(GROUPS, GROUPS)
    return 1 - float(counts.trace() if task == "classify" else counts.max(axis=1).sum()) / len(groups)


def case(command: str, task: str, rows: int, columns: int, threads: int = 1) -> Case:
    training_rows, new_rows = (rows, 2000) if command == "fit" else (2000, rows)
    method = TASKS[task][0].split()[0]
    return Case(
        f"kcx {command} {method}, {rows:,} x {columns}" + ", two threads" * (threads > 1),
        partial(draw, task, command, training_rows, new_rows, columns),
        ours,
        [Contender("pandas + scikit-learn", script)],
        loss="error rate",
        slack=0.1,
        threads=threads,
    )


CASES = [
    case("fit", "cluster", 200, 4),
    case("fit", "cluster", 500_000, 8),
    case("fit", "classify", 20_000, 8),
    case("fit", "detect", 10_000, 200, threads=2),
    case("predict", "classify", 200, 4),
    case("predict", "classify", 1_000_000, 8),
    case("predict", "detect", 10_000, 200),
]
