import io
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from kcx.cli.main import app
from kcx.common.errors import InputError


@dataclass(frozen=True)
class Commands:
    """`kcx` in this process. A command is a string, which is split at spaces, and any further words."""

    def invoke(self, command, *words):
        return CliRunner().invoke(app, [*command.split(), *words], catch_exceptions=False)

    def run(self, command, *words):
        done = self.invoke(command, *words)
        assert done.exit_code == 0, done.output
        return done

    def refusal(self, command, *words):
        with pytest.raises(InputError) as caught:
            self.invoke(command, *words)
        return str(caught.value)

    def fit(self, command, rows, *words):
        self.write("train.csv", rows)
        return self.run(f"fit {command} train.csv --out m.kcx", *words)

    def predict(self, rows, options=""):
        self.write("new.csv", rows)
        text = self.run(f"predict m.kcx new.csv {options}").stdout
        return pd.read_csv(io.StringIO(text), keep_default_na=False, na_values="")

    def write(self, name, rows):
        """Write text, a DataFrame, or an array whose columns become x0, x1 and so on."""
        if not isinstance(rows, str):
            frame = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows).add_prefix("x")
            rows = frame.to_csv(index=False)
        Path(name).write_text(rows, encoding="utf-8", newline="")


@pytest.fixture
def commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Commands()
