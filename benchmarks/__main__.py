"""Time kcx beside its peers: `python -m benchmarks [SUITE...] [--only TEXT] [--no-peers]`."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import numpy as np

from benchmarks.harness import Case, Inputs, Measured

HERE = Path(__file__).parent
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def interpreter(environment: str | None) -> Path:
    """The Python of a peer's environment, installed on first use."""
    if environment is None:
        return Path(sys.executable)
    requirements = HERE / "peers" / f"{environment}.txt"
    folder = HERE.parent / ".venv-peers" / environment
    python, installed = folder / "bin" / "python", folder / "installed.txt"
    if not installed.exists() or installed.read_text() != requirements.read_text():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "-r", requirements], check=True)
        installed.write_text(requirements.read_text())
    return python


def contend(
    function: Callable[[Inputs], Measured], environment: str | None, inputs: Path, threads: int
) -> Measured | None:
    out = inputs.with_name("measured.json")
    reference = f"{function.__module__}:{function.__name__}"
    try:
        subprocess.run(
            [interpreter(environment), "-m", "benchmarks.contend", reference, inputs, out],
            cwd=HERE.parent,
            env=os.environ | dict.fromkeys(THREAD_VARIABLES, str(threads)),
            stdout=sys.stderr,
            check=True,
        )
    except subprocess.CalledProcessError:
        return None
    return Measured(**json.loads(out.read_text()))


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def pair(ours: float | None, theirs: float | None, format: str) -> str:
    shown = ["-" if value is None else f"{value:{format}}" for value in (ours, theirs)]
    return "" if shown == ["-", "-"] else " / ".join(shown)


def row(case: Case, ours: Measured, peers: dict[str, Measured | None]) -> list[str]:
    ran = {name: measured for name, measured in peers.items() if measured}
    remarks = [f"{name} did not run" for name in peers if name not in ran]
    fastest = min(ran, key=lambda name: ran[name].seconds, default="")
    peer = ran.get(fastest, Measured(0.0))
    ratio = peer.seconds / ours.seconds
    if ran and case.target and ratio < case.target:
        remarks.append("target missed")
    if (
        ours.loss is not None
        and peer.loss is not None
        and ours.loss > peer.loss + case.slack * abs(peer.loss)
    ):
        remarks.append("worse answer")
    versus = [f"{fastest}, {duration(peer.seconds)}", f"{ratio:.1f}x"] if ran else ["", ""]
    target = f"{case.target:g}x" if ran and case.target else ""
    loss = f"{case.loss} {pair(ours.loss, peer.loss, '.5g')}".strip()
    memory = pair(ours.megabytes, peer.megabytes, ".1f")
    return [case.name, duration(ours.seconds), *versus, target, loss, memory, "; ".join(remarks)]


def main() -> int:
    suites = sorted(path.stem for path in (HERE / "suites").glob("[a-z]*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(suites))
    parser.add_argument("--only", default="", help="run the cases whose name holds this text")
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    print("| Work | kcx | Fastest peer | Ratio | Target | Loss, kcx / peer | Peak MB, kcx / peer | Remarks |")
    print("|---|--:|---|--:|--:|---|--:|---|", flush=True)
    failures = 0
    for suite in arguments.suites or suites:
        for case in import_module(f"benchmarks.suites.{suite}").CASES:
            if arguments.only not in case.name:
                continue
            with tempfile.TemporaryDirectory() as folder:
                inputs = Path(folder) / "inputs.npz"
                np.savez(inputs, **case.inputs())
                ours = contend(case.ours, None, inputs, case.threads)
                rivals = [] if arguments.no_peers else case.peers
                peers = {p.name: contend(p.run, p.environment, inputs, case.threads) for p in rivals}
            failures += ours is None
            print("|", " | ".join(row(case, ours, peers) if ours else [case.name, "failed"]), "|", flush=True)
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main())
