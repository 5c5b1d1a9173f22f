import csv
import json

import numpy as np

from kcx.papers.multisphere import PAPER
from kcx.papers.multisphere.presentation import PRESENTATION
from kcx.papers.results import Results


def test_nothing_is_shown_of_no_results():
    assert not [*PRESENTATION.tables(Results(PAPER, ())), *PRESENTATION.plots(Results(PAPER, ()))]


def test_the_shipped_config_runs_table_1_as_the_papers_own(cli, tmp_path):
    shown = cli(
        "run", "multisphere", "--experiment", "clusters", "--seeds", "0..1", "--jobs", 1, "--out", "out"
    )
    assert "three-clusters (simulated), normal" in shown.stdout
    claims = {claim["id"]: claim for claim in json.loads((tmp_path / "out/claims.json").read_text())}
    judged = claims["clusters-better"]
    assert "not run" not in {judged["verdict"], *judged["readings"].values(), *judged["protocols"].values()}
    assert claims["sonar1-gain"]["verdict"] == "not run"
    figures = {path.stem.split("-")[0] for path in (tmp_path / "out/figures").iterdir()}
    assert figures >= {"boundary", "curves"}


def test_real_rotor_signals_run_as_a_users_file(cli, mirror, tmp_path):
    signals, faults = (
        np.loadtxt(mirror / f"rotor-wuhan/WuHan_{n}.csv", delimiter=",") for n in ("Data", "Target")
    )
    header = ",".join([*(f"x{index}" for index in range(1024)), "state"])
    np.savetxt(tmp_path / "rig.csv", np.c_[signals, faults], "%.8g", ",", header=header, comments="")
    (tmp_path / "rig.yaml").write_text(
        "paper: multisphere\ndataset: {path: rig.csv, target: state}\nseeds: 0..4\n"
        "options: {normal: 1, spectrum: true}\nmethods: [multisphere_auto]\n"
    )
    trials = list(csv.DictReader(cli("run", "rig.yaml", "--jobs", 1, "--format", "csv").stdout.splitlines()))
    assert len(trials) == 5
    assert np.mean([float(trial["r"]) for trial in trials]) > 0.9
