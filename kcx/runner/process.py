"""The runner's handle on one worker process.

Workers are plain child processes on pipes, not a library's pool, because the runner must know which
trial a worker was on when it died or ran out of time, and replace that worker alone.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

# One thread a worker: no oversubscription, and sums that do not depend on the number of workers.
_ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "NUMBA_NUM_THREADS",
    ),
    "1",
)

Inbox = SimpleQueue[tuple["WorkerProcess", str, Any]]


class WorkerProcess:
    """Starts on its first request. Its messages, and at last ("ended", why), arrive in `inbox`."""

    def __init__(self, inbox: Inbox | None = None) -> None:
        self.inbox: Inbox = inbox or SimpleQueue()
        self._process: subprocess.Popen[bytes] | None = None
        self._requests: SimpleQueue[bytes] = SimpleQueue()
        self._reader: threading.Thread | None = None

    def __enter__(self) -> "WorkerProcess":
        return self

    def __exit__(self, *exception: object) -> None:
        self.kill()

    def send(self, request: str, *arguments: Any) -> None:
        if self._process is None:
            self._start()
        self._requests.put(pickle.dumps((request, arguments), pickle.HIGHEST_PROTOCOL))

    def ask(self, request: str, *arguments: Any) -> Any:
        self.send(request, *arguments)
        return self.inbox.get()[2]

    def kill(self) -> None:
        """End the process and its children. Everything it sent is in the inbox on return."""
        if self._process is None or self._reader is None:
            return
        self._signal(self._process)
        self._reader.join()

    def _start(self) -> None:
        search_path = os.pathsep.join(entry or os.curdir for entry in sys.path)
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", "-m", "kcx.runner.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": search_path, "PYTHONHASHSEED": "0"},
            start_new_session=True,  # Ctrl-C is the runner's to handle
        )
        threading.Thread(target=self._write, args=(process.stdin,), daemon=True).start()
        reader = threading.Thread(target=self._read, args=(process,), daemon=True)
        reader.start()
        self._reader = reader

    def _write(self, pipe: IO[bytes]) -> None:
        # On a thread, so that a large dataset does not hold up the runner while the worker starts.
        with suppress(OSError), pipe:
            while request := self._requests.get():
                pipe.write(request)
                pipe.flush()

    def _read(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdout is not None
        with suppress(EOFError, pickle.UnpicklingError), process.stdout:
            while True:
                kind, content = pickle.load(process.stdout)
                self.inbox.put((self, kind, content))
        self._signal(process)
        code = process.wait()
        self._requests.put(b"")
        how = f"signal {-code}, {signal.strsignal(-code)}" if code < 0 else f"exit code {code}"
        self.inbox.put((self, "ended", f"its worker process died ({how})"))

    @staticmethod
    def _signal(process: "subprocess.Popen[bytes]") -> None:
        if process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
