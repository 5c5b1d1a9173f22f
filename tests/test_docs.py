"""Run each page's examples in order, in an empty folder.

A block with `title="name"` is a file to write. Python blocks run in one namespace. In `sh` blocks the
`kcx` and `pip install ./...` lines run. A YAML block that names a paper must be a valid config.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from kcx.runner.config import resolve
from kcx.runner.document import parse_document

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


def page_name(page):
    return page.relative_to(ROOT).as_posix()


def run_line(line, folder):
    packages = folder / "installed"
    if line.startswith("pip install ./"):
        line += f" --no-index --no-deps --no-build-isolation --target '{packages}'"
    environment = os.environ | {"PYTHONPATH": str(packages)}
    done = subprocess.run(
        f"'{sys.executable}' -m {line}", shell=True, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{line}\n{done.stdout}\n{done.stderr}"
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("page", [page for page in PAGES if "```" in page.read_text()], ids=page_name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, title, body in BLOCK.findall(page.read_text()):
        if title:
            (tmp_path / title).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / title).write_text(body)
        elif language == "python":
            exec(compile(body, page_name(page), "exec"), namespace)
        elif language == "yaml" and re.search("^paper:", body, re.MULTILINE):
            resolve(parse_document(body, page_name(page)), "example", "", tmp_path)
        elif language == "sh":
            for line in body.splitlines():
                if line.startswith(("kcx ", "pip install ./")):
                    run_line(line, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)(?:#([\w-]+))?\)", BLOCK.sub("", page.read_text())
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
