import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

MIRROR = os.environ.get("KCX_DATA_MIRROR")


@pytest.fixture(autouse=True)
def isolated_data(tmp_path_factory, monkeypatch):
    """An empty download cache and an empty mirror, so that no test asks an upstream host."""
    folder = tmp_path_factory.mktemp("data")
    (folder / "mirror").mkdir()
    monkeypatch.setenv("KCX_DATA_DIR", str(folder / "cache"))
    monkeypatch.setenv("KCX_DATA_MIRROR", str(folder / "mirror"))
    resolve = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        assert host in (None, "localhost", "127.0.0.1", "::1"), f"a test tried to reach {host}"
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


@pytest.fixture
def mirror(isolated_data, monkeypatch):
    """The folder of real upstream files. The test is skipped unless KCX_DATA_MIRROR names one."""
    if not MIRROR or not Path(MIRROR).is_dir():
        pytest.skip("KCX_DATA_MIRROR is not a folder")
    folder = Path(MIRROR).resolve()
    monkeypatch.setenv("KCX_DATA_MIRROR", str(folder))
    return folder


@pytest.fixture
def cli(tmp_path):
    """Run `kcx` as a real process in `tmp_path`, and require an exit code and no traceback."""

    def run(*arguments, code=0, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "kcx", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | (env or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == code, done.stderr
        return done

    return run
