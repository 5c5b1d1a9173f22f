"""What is computed, kept and shown as configs, data and code change."""

import json
import re
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import kcx
from kcx.common.files import shipped


def computed(done):
    return int(re.search(r"(\d+) computed", done.stderr)[1])


def write_rows(path, shift=0):
    path.write_text("a,b,kind\n" + "".join(f"{i % 7 + shift},{i % 5}.5,{'xy'[i % 2]}\n" for i in range(30)))


def test_only_missing_trials_are_computed(lab):
    lab.config()
    assert computed(lab.run()) == 4
    stored = lab.files()
    assert computed(lab.run()) == 0
    assert computed(lab.run("--seeds", "0..13")) == 10
    assert stored.items() <= lab.files().items()
    assert computed(lab.run("--force")) == 4


def test_output_covers_the_seeds_asked_for_and_the_files_cover_all(lab):
    lab.config(more="  - fcm\n")
    lab.run("--seed", 5, "--method", "fcm")
    printed = json.loads(lab.run("--seed", 6, "--method", "toy", "--format", "json").stdout)
    assert [(row["method"], row["seed"]) for row in printed] == [("toy", 6)]
    assert lab.trials()[["method", "seed"]].to_numpy().tolist() == [["toy", 6], ["fcm", 5]]


def test_one_worker_and_two_give_the_same_numbers(lab):
    for jobs in (1, 2):
        lab.run("--jobs", jobs, "--out", jobs, "--seeds", "0..3", config="quickstart")
    assert_frame_equal(lab.trials("1"), lab.trials("2"), check_exact=True)


def test_help_and_a_stored_run_import_no_numerical_stack(lab, tmp_path):
    lab.cli("run", "quickstart", "--seeds", "0..1")
    watched = {"PYTHONPROFILEIMPORTTIME": "1", "KCX_CACHE_DIR": str(tmp_path / "empty")}
    for arguments in (["--help"], ["run", "quickstart", "--seeds", "0..1"]):
        imported = set(re.findall(r"\| +(\w+)", lab.cli(*arguments, env=watched).stderr))
        assert "typer" in imported
        assert not imported & {"sklearn", "numba", "matplotlib"}


def test_output_is_utf_8_whatever_the_locale(lab):
    lab.config()
    assert "±" in lab.run(env={"PYTHONIOENCODING": "ascii"}).stdout


def test_a_dry_run_writes_nothing(lab):
    lab.config()
    assert "4 trials, 4 to compute" in lab.run("--dry-run").stdout
    assert not (lab.path / "results").exists()


def test_a_change_reruns_what_it_affects_and_status_says_why(lab):
    write_rows(lab.path / "rows.csv")
    datasets = "iris, {path: rows.csv, target: kind}"
    lab.config(dataset=datasets, seeds="[0]", more="  - fcm\n")
    assert computed(lab.run()) == 4
    plugin = lab.path / "toy.py"

    plugin.write_text("# a remark\n" + plugin.read_text().replace("Labels rows at random", "Guesses"))
    assert computed(lab.run()) == 0

    plugin.write_text(plugin.read_text() + "\nfrom helper import VALUE\n")
    (lab.path / "helper.py").write_text("VALUE = 1\n")
    assert "Stored but stale, 2: the code changed" in lab.cli("status", "results/c").stdout
    assert computed(lab.run()) == 2
    (lab.path / "helper.py").write_text("VALUE = 2\n")
    assert computed(lab.run()) == 2
    assert "Deleted 4 " in lab.cli("status", "results/c", "--prune").stdout

    write_rows(lab.path / "rows.csv", shift=1)
    assert "2: the data's content changed" in lab.cli("status", "results/c").stdout
    assert computed(lab.run()) == 2

    lab.config("{shuffle: false}", dataset=datasets, seeds="[0]", more="  - fcm\n")
    shown = lab.cli("status", "results/c").stdout
    assert "2 done, 0 failed, 2 stale, 0 missing" in shown
    assert "parameter shuffle was unset, is false" in shown
    assert computed(lab.run()) == 2
    assert (len(lab.trials()), len(lab.files())) == (4, 8)


def test_editing_kcx_reruns_trials_only_where_it_computes_them(lab):
    # `python -m kcx` finds this copy in the working folder first.
    copy = lab.path / "kcx"
    shutil.copytree(Path(kcx.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(shipped("datasets"), copy / "datasets", dirs_exist_ok=True)
    lab.config(seeds="[0]", more="  - gafcm\n")
    lab.run()

    def pending_after(file, addition):
        (copy / file).write_text((copy / file).read_text() + addition)
        return int(re.search(r"(\d+) to compute", lab.run("--dry-run").stdout)[1])

    assert pending_after("report/publish.py", "\nEDITED = 1\n") == 0
    assert pending_after("papers/hgakfcm/presentation.py", "\nEDITED = 1\n") == 0
    assert pending_after("methods/switching/__init__.py", "\nEDITED = 1\n") == 0
    assert pending_after("methods/fuzzy/evolution.py", "\n# a remark\n") == 0
    assert pending_after("methods/fuzzy/evolution.py", "\nEDITED = 1\n") == 1
    assert pending_after("tasks/preprocessing.py", "\nEDITED = 1\n") == 2


def test_status_and_report_run_no_plugin_code(lab):
    lab.config(seeds="[0]")
    lab.run("--set", "shuffle=false")
    (lab.path / "toy.py").write_text("open('ran', 'w')\n")
    assert "1 stale" in lab.cli("status", "results/c").stdout
    lab.cli("report", "results/c")
    assert not (lab.path / "ran").exists()


def test_two_configs_of_one_name_neither_mix_nor_destroy(lab):
    (lab.path / "other").mkdir()
    shutil.copy(lab.path / "toy.py", lab.path / "other")
    lab.config()
    lab.config("{n_clusters: 5}", seeds="0..1", file="other/c.yaml")
    lab.run()
    first = lab.trials()
    lab.run(config="other/c.yaml")
    assert list(lab.trials().params) == ['{"n_clusters":5}'] * 2
    assert "Deleted 0 " in lab.cli("status", "results/c", "--prune").stdout
    assert computed(lab.run()) == 0
    assert_frame_equal(lab.trials(), first)


def test_a_folder_refuses_another_paper_and_keeps_a_strangers_files(lab):
    lab.config(seeds="[0]")
    lab.run()
    assert (
        "holds results of the paper hgakfcm" in lab.run("--out", "results/c", config="safcrm", code=2).stderr
    )
    (lab.path / "trials.csv").write_text("mine")
    assert "would overwrite" in lab.run("--out", ".", code=2).stderr
    assert (lab.path / "trials.csv").read_text() == "mine"


@pytest.mark.parametrize(
    "damage", [lambda text: text[:40], lambda text: text.replace('"metrics":{', '"metrics":{"x":[],')]
)
def test_a_corrupt_trial_is_reported_and_computed_again(lab, damage):
    lab.config()
    lab.run()
    before, victim = lab.trials(), lab.path / "results/c/trials" / min(lab.files())
    victim.write_text(damage(victim.read_text()))
    done = lab.run()
    assert f"{victim.name} is damaged" in done.stderr
    assert computed(done) == 1
    assert_frame_equal(lab.trials(), before)


@pytest.mark.parametrize(
    "stored", list(Path(__file__).parents[1].glob("fixtures/results/v*")), ids=lambda p: p.name
)
def test_a_folder_of_each_released_format_opens_whole(lab, stored):
    shutil.copytree(stored, lab.path / "old", ignore=shutil.ignore_patterns("trials.csv"))
    lab.cli("report", "old")
    assert_frame_equal(pd.read_csv(lab.path / "old/trials.csv"), pd.read_csv(stored / "trials.csv"))


def test_a_newer_format_is_refused_untouched(lab):
    lab.config(seeds="[0]")
    lab.run()
    manifest = lab.path / "results/c/run.json"
    manifest.write_text('{"format": 99}')
    assert "Upgrade kcx" in lab.run(code=2).stderr
    assert manifest.read_text() == '{"format": 99}'


def test_a_dataset_that_cannot_be_had_does_not_stop_the_others(lab):
    lab.config(dataset="iris, page-blocks")
    done = lab.run(code=1)
    assert "not run" in done.stdout
    assert "page-blocks" in done.stderr
    assert set(lab.trials().dataset) == {"iris"}
    assert "--offline skipped" in lab.run("--offline").stderr
    lab.run("--offline", "--dataset", "page-blocks", code=1)


def test_a_full_disk_gives_a_clear_error_and_damages_nothing(lab):
    lab.config()
    lab.run()
    before = {path: path.read_bytes() for path in (lab.path / "results").rglob("*") if path.is_file()}
    # A limit on file size fails writes midway, as a full disk does.
    limited = "import resource as r, kcx.cli.main as m; r.setrlimit(r.RLIMIT_FSIZE, (200, 200)); m.main()"
    (lab.path / "limited.py").write_text(limited)
    process = lab.start(
        "limited", "run", "c.yaml", "--force", "--no-report", env={"PYTHONDONTWRITEBYTECODE": "1"}
    )
    assert re.search(r"error: cannot write results/c/trials/\S+: File too large", process.communicate()[1])
    assert process.returncode == 1
    assert {path: path.read_bytes() for path in (lab.path / "results").rglob("*") if path.is_file()} == before


def test_an_unwritable_folder_gives_a_clear_error(lab):
    lab.config()
    assert "cannot write toy.py/out/run.json" in lab.run("--out", "toy.py/out", code=1).stderr


def test_python_gets_the_trials_as_a_data_frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = {"paper": "hgakfcm", "dataset": "iris", "methods": [{"name": "fcm", "grid": {"m": [2, 0.5]}}]}
    with pytest.warns(UserWarning, match="m must be"):
        trials = kcx.run(config, seeds=range(2))
    assert list(trials.status) == ["ok", "ok", "failed", "failed"]
    assert list(trials.accuracy[:2]) == [134 / 150] * 2
    assert str(tmp_path) not in sys.path
