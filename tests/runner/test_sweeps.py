"""Runs that are interrupted, crash, overlap or are spread over machines, with real processes."""

import json
import re
import shutil
import signal
from pathlib import Path

import psutil
import pytest
from pandas.testing import assert_frame_equal

import kcx

RUN = ("kcx", "run", "c.yaml", "--no-report")


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def statuses(lab, folder="results/c"):
    return list(lab.trials(folder).status)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_keeps_its_trials_leaves_no_worker_and_resumes(lab, stop):
    lab.config("{sleep: 0.1}", seeds="0..29")
    process = lab.start(*RUN, "--jobs", 2)
    lab.wait_until(lambda: len(lab.files()) >= 3)
    workers = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(stop)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == (-stop if stop == signal.SIGKILL else 130)
    assert len(workers) == 2
    lab.wait_until(lambda: not any(map(alive, workers)))
    kept = lab.files()
    assert 3 <= len(kept) < 30
    lab.run()
    assert kept.items() <= lab.files().items()
    lab.run("--out", "whole")
    assert_frame_equal(lab.trials(), lab.trials("whole"), check_exact=True)


def test_a_killed_runner_takes_along_a_worker_that_holds_the_gil(lab):
    lab.config("{on: 1, do: hang}")
    process = lab.start(*RUN, "--jobs", 1)
    lab.wait_until(lab.files)
    (worker,) = psutil.Process(process.pid).children()
    busy = worker.cpu_times().user + 0.2
    lab.wait_until(lambda: worker.cpu_times().user > busy)
    process.kill()
    lab.wait_until(lambda: not alive(worker))


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("raise", r"RuntimeError: planted \(toy.py:\d+\)"),
        ("die", "died .signal 9"),
        ("hang", "time limit of 3 s"),
    ],
)
def test_a_faulty_trial_fails_alone_and_is_tried_again(lab, fault, message):
    lab.config(f"{{on: 1, do: {fault}}}", more='  - {name: sound, estimator: "toy:Toy"}\n')
    done = lab.run("--time-limit", 3, code=1)
    assert re.search(message, done.stderr)
    assert "1 failed" in done.stdout
    assert statuses(lab) == ["ok", "failed"] + ["ok"] * 6
    assert "1 to compute" in lab.run("--dry-run").stdout


def test_fail_fast_stops_at_the_first_failure(lab):
    lab.config("{on: 1, do: raise}", seeds="0..9")
    assert "8 not started" in lab.run("--fail-fast", "--jobs", 1, code=1).stderr
    assert statuses(lab) == ["ok", "failed"]


def test_a_plugins_prints_stay_out_of_the_results(lab):
    lab.config("{on: 1, do: print}")
    done = lab.run("--format", "json")
    assert len(json.loads(done.stdout)) == 4
    assert "chatter" in done.stderr


def test_compiling_does_not_count_against_the_time_limit(lab):
    slow_compile = "from numba.core.compiler_lock import global_compiler_lock as lock\n"
    plugin = lab.path / "toy.py"
    plugin.write_text(slow_compile + plugin.read_text().replace("time.sleep(", "with lock: time.sleep("))
    lab.config("{sleep: 3}", seeds="[0]")
    lab.run("--time-limit", 2)
    assert statuses(lab) == ["ok"]


def test_eight_cold_runs_at_once_equal_one_run(lab):
    (lab.path / "c.yaml").write_text("paper: hgakfcm\ndataset: iris\nseeds: 0..7\nmethods: [fcm]\n")
    cold = {"KCX_CACHE_DIR": str(lab.path / "cache")}
    for process in [lab.start(*RUN, "--seed", seed, env=cold) for seed in range(8)]:
        errors = process.communicate()[1]
        assert process.returncode == 0, errors
    lab.run("--out", "whole", env=cold)
    assert len(lab.trials()) == 8
    assert_frame_equal(lab.trials(), lab.trials("whole"), check_exact=True)


def test_shards_are_disjoint_balanced_and_merge_into_one_run(lab):
    lab.config(dataset="iris, wine", seeds="0..4", more="  - fcm\n")
    for index in (1, 2, 3):
        lab.run("--shard", f"{index}/3", "--out", f"part{index}")
    parts = [lab.trials(f"part{index}") for index in (1, 2, 3)]
    assert sorted(map(len, parts)) == [6, 6, 8]
    assert all((part.groupby(["dataset", "seed"]).size() == 2).all() for part in parts)
    lab.cli("report", "part1", "part2", "part3", "--out", "merged")
    lab.run()
    assert_frame_equal(lab.trials("merged"), lab.trials(), check_exact=True)
    assert "20 done, 0 failed, 0 stale, 0 missing" in lab.cli("status", "merged").stdout
    lab.run("--shard", "0/3", code=2)


def test_folders_of_different_code_do_not_merge(lab):
    lab.config()
    lab.run("--seed", 0, "--out", "a")
    (lab.path / "toy.py").write_text((lab.path / "toy.py").read_text() + "\nEDITED = 1\n")
    lab.run("--seed", 1, "--out", "b")
    assert "with other code" in lab.cli("report", "a", "b", "--out", "c", code=2).stderr


@pytest.fixture
def cluster(lab):
    """A real scheduler on loopback, and a function that adds a worker in a folder of its own."""
    distributed = pytest.importorskip("distributed")
    quiet = {"DASK_LOGGING__DISTRIBUTED": "critical"}
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    address_file = lab.path / "scheduler.json"
    lab.start("dask", "scheduler", *local, "--port", 0, "--scheduler-file", address_file, env=quiet)
    lab.wait_until(lambda: address_file.exists() and address_file.read_text().strip().endswith("}"))
    address = json.loads(address_file.read_text())["address"]

    with distributed.Client(address, set_as_default=False) as client:

        def add_worker(folder):
            count = len(client.nthreads())
            (lab.path / folder).mkdir(exist_ok=True)
            options = ("--nthreads", 1, "--no-nanny", *local)
            worker = lab.start("dask", "worker", address, *options, env=quiet, folder=folder)
            client.wait_for_workers(count + 1, timeout=120)
            return worker

        yield address, add_worker


def test_a_dask_run_survives_losing_a_worker(lab, cluster):
    address, add_worker = cluster
    victim, _ = add_worker("one"), add_worker("two")
    (lab.path / "rows.csv").write_text("a,b\n" + "".join(f"{i % 7},{i % 5}.5\n" for i in range(30)))
    lab.config("{sleep: 0.1, n_clusters: 2, on: 5, do: die}", "0..14", "iris, rows.csv", more="  - fcm\n")
    process = lab.start(*RUN, "--scheduler", address)
    lab.wait_until(lambda: len(lab.files()) >= 6)
    assert process.poll() is None
    victim.kill()
    assert "60 computed, 0 already stored, 2 failed" in process.communicate()[1]
    lab.run("--out", "whole", code=1)
    assert_frame_equal(lab.trials(), lab.trials("whole"), check_exact=True)


def test_a_dask_worker_with_other_code_is_refused(lab, cluster):
    address, add_worker = cluster
    copy = lab.path / "other" / "kcx"
    shutil.copytree(Path(kcx.__file__).parent, copy)
    with (copy / "tasks/clustering/run.py").open("a") as source:
        source.write("\nEDITED = 1\n")
    add_worker("other")
    lab.config()
    assert "is refused: it has other kcx" in lab.run("--scheduler", address, code=1).stderr
    assert not lab.files()
