"""Reports from stored folders: one folder's, a merge of one paper's folders, or an overview of papers."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from kcx.common.errors import InputError
from kcx.common.files import relative_path, write_atomically
from kcx.common.names import file_stem
from kcx.report.contents import gather
from kcx.report.publish import PAGE, publish
from kcx.runner.merge import merge
from kcx.runner.store import ResultsFolder, Snapshot

_DEFAULT_PARENT = Path("results")
_OVERVIEW_MARK = b'<meta name="generator" content="kcx overview">'


def rebuild(paths: Sequence[Path], out: Path | None) -> tuple[list[Snapshot], Path]:
    """Write the reports. Returns a snapshot for each paper, and the page to open."""
    # `results/*` also matches the overview that an earlier call left there.
    distinct = {path.resolve(): path for path in paths if len(paths) == 1 or not _is_overview(path)}
    by_paper: dict[str, list[ResultsFolder]] = {}
    for path in distinct.values():
        folder = ResultsFolder(path)
        by_paper.setdefault(folder.manifest().paper, []).append(folder)
    for sources in by_paper.values():
        if not any(source.trial_files() for source in sources):
            raise InputError(f"{sources[0].path} has no stored trials, so its files were left as they are")

    if len(by_paper) == 1:
        ((paper, sources),) = by_paper.items()
        default = sources[0].path if len(sources) == 1 else _DEFAULT_PARENT / f"{file_stem(paper)}-merged"
        return [_report(sources, out or default)], (out or default) / PAGE
    return _overview(by_paper, out)


def _report(sources: list[ResultsFolder], path: Path) -> Snapshot:
    folder = sources[0]
    if len(sources) > 1 or path.resolve() != folder.path.resolve():
        folder = ResultsFolder(path)
        merge(sources, folder)
    snapshot = folder.snapshot()
    publish(folder, snapshot, page=True)
    return snapshot


def _is_overview(path: Path) -> bool:
    return (path / PAGE).is_file() and _OVERVIEW_MARK in (path / PAGE).read_bytes()


def _overview(by_paper: dict[str, list[ResultsFolder]], out: Path | None) -> tuple[list[Snapshot], Path]:
    """With `out`, each paper's report is copied under it, so that the folder can be passed on whole."""
    from kcx.report.page import overview_page

    home = out or _DEFAULT_PARENT / "overview"
    if home.is_file() or ((home / PAGE).exists() and not _is_overview(home)):
        taken = home if home.is_file() else home / PAGE
        raise InputError(f"the overview would overwrite {taken}. Choose another folder with --out.")
    snapshots, reports = [], []
    for paper, sources in by_paper.items():
        path = sources[0].path if len(sources) == 1 and out is None else home / file_stem(paper)
        snapshots.append(_report(sources, path))
        reports.append((gather(snapshots[-1].results), quote(relative_path(path / PAGE, home))))
    write_atomically(home / PAGE, overview_page(reports))
    return snapshots, home / PAGE
