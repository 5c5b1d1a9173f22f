from dataclasses import replace

import pytest

from tests.report.toy_paper import PAPER


@pytest.fixture(autouse=True)
def toy_papers(monkeypatch):
    """Any folder's paper is the toy one, under the folder's name for it."""
    monkeypatch.setattr("kcx.runner.store.find_paper", lambda name: replace(PAPER, name=name))


@pytest.fixture
def kcx(tmp_path, monkeypatch, capsys):
    """Run a command in this process, in `tmp_path`, and require an exit code."""
    from kcx.cli.main import app
    from kcx.common.errors import KcxError

    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0):
        try:
            found = app([str(argument) for argument in arguments], standalone_mode=False) or 0
        except KcxError as error:
            print(error)
            found = error.exit_code
        printed = capsys.readouterr()
        assert found == code, printed
        return printed

    return run
