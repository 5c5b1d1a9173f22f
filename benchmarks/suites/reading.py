"""Reading a user's file, beside pandas. kcx also finds the layout and checks every cell."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import Case, Contender, Inputs, Measured, measure

WITHIN = round(1 / 1.5, 2)  # at most 1.5 times pandas' time


def _inputs(rows: int, columns: int, *, header: bool = True, mixed: bool = False) -> Inputs:
    """A file's bytes and the sum of its numbers. A `mixed` file also has gaps and a column of labels."""
    import pandas as pd

    generator = np.random.default_rng(0)
    values = generator.normal(size=(rows, columns - mixed)).round(6)
    if mixed:
        values[generator.random(values.shape) < 0.01] = np.nan
    frame = pd.DataFrame(values).add_prefix("x")
    if mixed:
        frame["kind"] = generator.choice(["normal", "rub", "unbalance"], rows)
    content = frame.to_csv(index=False, header=header).encode()
    return {"content": np.frombuffer(content, np.uint8), "header": header, "total": np.nansum(np.abs(values))}


def _read(inputs: Inputs, read: Callable[[Path], Any]) -> Measured:
    def error(frame: Any) -> float:
        return round(abs(frame.select_dtypes("number").abs().sum().sum() / inputs["total"] - 1), 9)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.csv"
        inputs["content"].tofile(path)
        return measure(lambda: read(path), error)


def with_kcx(inputs: Inputs) -> Measured:
    from kcx.data.loading import open_dataset
    from kcx.data.source import Source

    return _read(inputs, lambda path: open_dataset(Source(path=str(path)), "labels").features)


def with_pandas(inputs: Inputs) -> Measured:
    import pandas as pd

    return _read(inputs, lambda path: pd.read_csv(path, header=0 if inputs["header"] else None))


def _case(name: str, inputs: Callable[[], Inputs], target: float | None = WITHIN) -> Case:
    return Case(name, inputs, with_kcx, [Contender("pandas", with_pandas)], target, "error of the sum")


CASES = [
    _case("read CSV, 1,000,000 x 20", partial(_inputs, 1_000_000, 20)),
    _case("read CSV with gaps and labels, 200,000 x 20", partial(_inputs, 200_000, 20, mixed=True)),
    _case("read CSV with no header, 2,000 x 2,048", partial(_inputs, 2_000, 2_048, header=False)),
    _case("read CSV, 150 x 5", partial(_inputs, 150, 5, mixed=True), target=None),
]
