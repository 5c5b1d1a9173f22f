"""FuzzyCRegression beside R's flexmix, each at its defaults.

flexmix is told the number of regimes. In the cases named "auto", kcx has to find that too.
"""

import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import Case, Contender, Inputs, Measured, measure

FOUR_LINES = np.array([[1.5, 0.8], [-1.5, 0.8], [1.5, -0.8], [-1.5, -0.8]])
LOSS = "MSE to the nearest line"

# Arguments: the rows' file, columns, regimes, fits, rows to predict. Prints seconds, then loss.
FLEXMIX = """
suppressMessages(library(flexmix))
given <- commandArgs(TRUE)
n <- as.integer(given[-1]); regimes <- n[2]; fits <- n[3]; new_rows <- n[4]
rows <- as.data.frame(matrix(readBin(given[1], "double", file.size(given[1]) / 8), ncol = n[1], byrow = TRUE))
names(rows)[n[1]] <- "y"
model <- reformulate(names(rows)[-n[1]], "y")
clock <- function(call) { start <- Sys.time(); force(call); as.numeric(Sys.time() - start, units = "secs") }
invisible(flexmix(model, head(rows, 20 * n[1]), k = 1))  # loads the methods
runs <- sapply(seq_len(fits), function(seed) {
  set.seed(seed)
  seconds <- clock(fit <- flexmix(model, rows, k = regimes))
  if (new_rows) {
    new <- rows[rep_len(seq_len(nrow(rows)), new_rows), ]
    seconds <- min(replicate(5, clock(predict(fit, new))))
  }
  c(seconds, mean(apply((fitted(fit) - rows$y)^2, 1, min)))
})
cat(rowMeans(runs))
"""


def regimes(rows: int, inputs: int, fits: int = 1, new_rows: int = 0, auto: bool = False) -> Inputs:
    """The four lines, or three planes. Each contender averages over `fits` seeds."""
    random = np.random.default_rng(rows + inputs)
    lines = FOUR_LINES if inputs == 1 else random.normal(size=(3, inputs + 1))
    X, own = random.uniform(-5, 5, (rows, inputs)), lines[np.arange(rows) % len(lines)]
    y = own[:, 0] + (own[:, 1:] * X).sum(axis=1) + random.normal(0, 0.3, rows)
    return {"X": X, "y": y, "regimes": len(lines), "fits": fits, "new_rows": new_rows, "auto": auto}


def kcx_regimes(inputs: Inputs) -> Measured:
    from kcx import FuzzyCRegression

    X, y, count = inputs["X"], inputs["y"], "auto" if inputs["auto"] else inputs["regimes"]

    def fit() -> list[Any]:
        return [FuzzyCRegression(count, random_state=seed).fit(X, y) for seed in range(inputs["fits"])]

    def loss(models: list[Any]) -> float:
        assert all(model.n_components_ == inputs["regimes"] for model in models)  # more would lower the loss
        return np.mean([((model.predict_regimes(X) - y[:, None]) ** 2).min(axis=1) for model in models])

    if not inputs["new_rows"]:
        return measure(fit, loss, per=inputs["fits"])
    models, new = fit(), np.resize(X, (inputs["new_rows"], X.shape[1]))
    return measure(lambda: models[0].predict_regimes(new), lambda _: loss(models))


def flexmix(inputs: Inputs) -> Measured:
    rows = np.column_stack([inputs["X"], inputs["y"]])
    with tempfile.TemporaryDirectory() as folder:
        script, data = Path(folder, "fit.R"), Path(folder, "rows")
        script.write_text(FLEXMIX)
        rows.tofile(data)
        numbers = [rows.shape[1], inputs["regimes"], inputs["fits"], inputs["new_rows"]]
        printed = subprocess.check_output(["Rscript", script, data, *map(str, numbers)], text=True)
    return Measured(*map(float, printed.split()))


def case(name: str, target: float | None, threads: int = 1, **shape: Any) -> Case:
    peers = [Contender("flexmix", flexmix)] if target else []
    inputs = partial(regimes, **shape)
    return Case(f"FuzzyCRegression {name}", inputs, kcx_regimes, peers, target, LOSS, threads=threads)


CASES = [
    case("fit, auto, 200 x 1, 4 lines", 10, rows=200, inputs=1, fits=10, auto=True),
    case("fit, 200 x 1, 4 lines", 10, rows=200, inputs=1, fits=10),
    case("fit, auto, 100,000 x 1, 4 lines", 10, rows=100_000, inputs=1, auto=True),
    case("fit, auto, 100,000 x 5, 3 planes, two threads", 10, 2, rows=100_000, inputs=5, auto=True),
    case("fit, auto, 1,000,000 x 1, 4 lines", None, rows=1_000_000, inputs=1, auto=True),
    case("fit, auto, 3,000 x 5, 3 planes", 2, rows=3000, inputs=5, fits=3, auto=True),
    case("fit, 10,000 x 50, 3 planes", 2, rows=10_000, inputs=50),
    case("predict, 200 x 1, 4 lines", 2, rows=200, inputs=1, new_rows=200),
    case("predict, 500,000 x 1, 4 lines", 2, rows=200, inputs=1, new_rows=500_000),
    case("predict, 50,000 x 50, 3 planes", 2, rows=3000, inputs=50, new_rows=50_000),
]
