"""Write a results folder's tables, verdicts, figures and page."""

import hashlib
import json
import re
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from pydantic import BaseModel

from kcx.common.files import write_atomically
from kcx.papers.spec import Paper
from kcx.report.contents import Contents, gather
from kcx.report.formats import table_csv, table_latex, table_markdown
from kcx.report.tidy import trials_csv
from kcx.runner.store import ResultsFolder, Snapshot

PAGE = "report.html"
_LEDGER = ".report.json"
# A ledger is only a file in the folder, so it is trusted no further than this.
_REMOVABLE = re.compile(r"report\.html|tables/[\w-]+\.(csv|md|tex)|figures/[\w-]+\.(svg|pdf)")

Files = dict[str, str | bytes]


class _Ledger(BaseModel):
    """The files that kcx wrote, and from what."""

    source: str = ""  # empty if a part could not be made, so that the next run tries again
    files: list[str] = []


def publish(folder: ResultsFolder, snapshot: Snapshot, *, page: bool) -> None:
    """Write trials.csv, tables/ and claims.json, and with `page` also figures/ and report.html."""
    code = _code_fingerprint(snapshot.results.paper)
    ledger = _read_ledger(folder.path)
    if (
        ledger.source == f"{snapshot.stamp} {code}"
        and (PAGE in ledger.files or not page)
        and all((folder.path / name).is_file() for name in ledger.files)
    ):
        return
    written: list[str] = []
    while True:
        contents = gather(snapshot.results)
        files = _data_files(contents) | (_page_files(contents, snapshot) if page else {})
        if written and folder.stamp() != snapshot.stamp:
            return  # Another run has stored trials since our last write, so it will publish after us.
        _write(folder.path, files, "" if contents.problems else f"{snapshot.stamp} {code}", written)
        if folder.stamp() == snapshot.stamp:
            return
        written, snapshot = list(files), folder.snapshot()


def _code_fingerprint(paper: Paper) -> str:
    report = Path(__file__).parent
    paths = [*report.glob("*.py"), *report.glob("templates/*"), *report.with_name("papers").glob("*.py")]
    if paper.presentation:
        with suppress(ImportError):  # reported when the tables are made
            module = find_spec(paper.presentation.partition(":")[0])
            paths += Path(module.origin).parent.glob("*.py") if module and module.origin else []
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(paths))).hexdigest()[:16]


def _read_ledger(path: Path) -> _Ledger:
    try:
        return _Ledger.model_validate_json((path / _LEDGER).read_bytes())
    except (OSError, ValueError):
        return _Ledger()


def _data_files(contents: Contents) -> Files:
    claims = [judgement.as_json() for judgement in contents.judgements]
    files: Files = {
        "trials.csv": trials_csv([contents.results]),
        "claims.json": json.dumps(claims, indent=2, ensure_ascii=False) + "\n",
    }
    for table in contents.tables:
        for ending, render in (("csv", table_csv), ("md", table_markdown), ("tex", table_latex)):
            files[f"tables/{table.name}.{ending}"] = render(table)
    return files


def _page_files(contents: Contents, snapshot: Snapshot) -> Files:
    from kcx.report.page import report_page

    drawings = []
    if plots := contents.collect("a figure", contents.presentation.plots):
        from kcx.report.figures import draw_figures

        drawings = draw_figures(contents, plots)
    files: Files = {}
    for drawing in drawings:
        files[f"figures/{drawing.plot.name}.svg"] = drawing.svg
        files[f"figures/{drawing.plot.name}.pdf"] = drawing.pdf
    return files | {PAGE: report_page(contents, drawings, snapshot.manifest)}


def _write(path: Path, files: Files, source: str, written: list[str]) -> None:
    earlier = {*_read_ledger(path).files, *written}
    # Listed before they are written, so that an interrupted report is neither taken as done nor orphaned.
    write_atomically(path / _LEDGER, _Ledger(files=sorted({*earlier, *files})).model_dump_json())
    for name in earlier - set(files):
        if _REMOVABLE.fullmatch(name):
            (path / name).unlink(missing_ok=True)
    for name, content in files.items():
        write_atomically(path / name, content)
    write_atomically(path / _LEDGER, _Ledger(source=source, files=list(files)).model_dump_json())
