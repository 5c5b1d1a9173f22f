import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pandas as pd
import psutil
import pytest

# A clusterer that needs no compiling, and misbehaves on request.
PLUGIN = '''
import os, signal, time
import numpy as np


class Toy:
    """Labels rows at random."""

    def __init__(self, n_clusters=2, random_state=None, sleep=0.0, on=None, do=None, shuffle=True):
        self.n_clusters, self.random_state, self.sleep = n_clusters, random_state, sleep
        self.on, self.do, self.shuffle = on, do, shuffle

    def fit(self, X, y=None):
        time.sleep(self.sleep)
        if self.random_state == self.on:
            if self.do == "raise":
                raise RuntimeError("planted")
            if self.do == "print":
                print("chatter")
            if self.do == "die":
                os.kill(os.getpid(), signal.SIGKILL)
            if self.do == "hang":
                sum(range(10**13))
        self.labels_ = np.random.default_rng(self.random_state).integers(self.n_clusters, size=len(X))
        return self

    def fit_predict(self, X, y=None):
        return self.fit(X).labels_
'''


class Lab:
    """A folder with a config, a plug-in and the `kcx` command."""

    def __init__(self, path, cli):
        self.path, self.cli, self.started = path, cli, []
        (path / "toy.py").write_text(PLUGIN)

    def config(self, params="{}", seeds="0..3", dataset="iris", file="c.yaml", more=""):
        text = f"paper: hgakfcm\ndatasets: [{dataset}]\nseeds: {seeds}\nmethods:\n"
        text += f'  - {{name: toy, estimator: "toy:Toy", params: {params}}}\n{more}'
        (self.path / file).write_text(text)

    def run(self, *arguments, config="c.yaml", **options):
        return self.cli("run", config, "--no-report", *arguments, **options)

    def start(self, *arguments, env=None, folder="."):
        command = [sys.executable, "-m", *map(str, arguments)]
        process = subprocess.Popen(
            command,
            cwd=self.path / folder,
            env=os.environ | (env or {}),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            # A shell's background job ignores Ctrl-C, and its children would inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.started.append(process)
        return process

    def files(self, folder="results/c"):
        return {path.name: path.stat().st_mtime_ns for path in (self.path / folder).glob("trials/*.json")}

    def trials(self, folder="results/c"):
        return pd.read_csv(self.path / folder / "trials.csv").drop(columns="seconds")

    def wait_until(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, "gave up waiting"
            time.sleep(0.02)


@pytest.fixture
def lab(tmp_path, cli):
    lab = Lab(tmp_path, cli)
    yield lab
    for process in lab.started:
        with suppress(psutil.NoSuchProcess):
            if process.poll() is None:
                for child in psutil.Process(process.pid).children(recursive=True):
                    child.kill()
        process.kill()
        process.wait()
        process.stderr.close()
