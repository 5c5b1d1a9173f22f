"""Any set of the UCI repository or OpenML, by id.

A set is cached as `data.csv`, with `about.json` for its hash and its columns' roles. A mirror holds the same.
"""

import hashlib
import io
import json
import socket
import warnings
from dataclasses import replace
from http.client import HTTPException
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel

from kcx.common.errors import DataUnavailableError, InputError
from kcx.common.files import write_atomically
from kcx.data.assembly import assemble
from kcx.data.dataset import Dataset
from kcx.data.levels import tidy
from kcx.data.readers import open_table, refuse_options
from kcx.data.source import Source, TargetKind
from kcx.data.supply import Search, SourceError, data_folder, local_folders, mirror

UCI_API = "https://archive.ics.uci.edu/api/dataset?id={}"
OPENML_API = "https://www.openml.org/api/v1/json/data/{}"


class About(BaseModel):
    credit: str
    targets: list[str]
    ignored: list[str] = []
    categorical: list[str]
    arff: bool = False  # the file is ARFF, not CSV
    sha256: str = ""


def open_repository_set(source: Source, target_kind: TargetKind, search: Search) -> Dataset:
    refuse_options(source, source.label, "a UCI or OpenML set", "separator", "header", "sheet")
    repository, number = ("uci", source.uci) if source.uci else ("openml", source.openml)
    path, about = require_repository_file(repository, number or 0, search)
    table = open_table(path, Source() if about.arff else Source(separator=",", header=True))
    textual = table.textual | set(map(tidy, about.categorical))
    table = replace(table, place=source.label, numeric=table.numeric - textual, textual=textual)
    if source.target is None and len(about.targets) > 1:
        raise InputError(f"{source.label} has several targets; set `target` to one of {about.targets}")
    target = source.target or next(iter(about.targets), None)
    chosen = target and table.find(target, "target")
    others = [name for name in (*about.targets, *about.ignored) if table.named(name) not in (None, chosen)]
    options = source.model_copy(update={"target": target, "drop": (*source.drop, *others)})
    return assemble(table, options, target_kind, about.credit)


def require_repository_file(repository: str, number: int, search: Search) -> tuple[Path, About]:
    found = repository_file(repository, number, search)
    if found is None:
        how = f"copy {data_folder() / f'{repository}-{number}'} from a machine that has fetched it"
        raise DataUnavailableError(search.advice(f"download the file and give it as `path`, or {how}"))
    return found


def repository_file(repository: str, number: int, search: Search) -> tuple[Path, About] | None:
    """A set's CSV file, fetched if need be; None if it cannot be had, with the reason in `search`."""
    name = f"{repository}-{number}"
    for folder in local_folders(name):
        try:
            about = About.model_validate_json((folder / "about.json").read_bytes())
            with (folder / "data.csv").open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() == about.sha256:
                    return folder / "data.csv", about
        except (OSError, ValueError):
            continue
    if search.offline:
        return None
    root = mirror()
    fetch = _from_uci if repository == "uci" else _from_openml
    try:
        if isinstance(root, Path):
            raise SourceError(f"KCX_DATA_MIRROR is set, and {root / name} has no good copy")
        content, about = _from_mirror(f"{root}/{name}", search) if root else fetch(number, search)
    except SourceError as error:
        search.failures.append(f"{name}: {error}")
        return None
    about.sha256 = hashlib.sha256(content).hexdigest()
    folder = data_folder() / name
    write_atomically(folder / "data.csv", content)
    write_atomically(folder / "about.json", about.model_dump_json(indent=1))
    return folder / "data.csv", about


def _from_mirror(address: str, search: Search) -> tuple[bytes, About]:
    try:
        about = About.model_validate_json(search.get(f"{address}/about.json"))
    except ValueError as error:
        raise SourceError("the mirror's about.json is malformed") from error
    content = search.get(f"{address}/data.csv")
    if hashlib.sha256(content).hexdigest() != about.sha256:
        raise SourceError("the mirror's data.csv does not match its hash")
    return content, about


def _csv(frame: pd.DataFrame) -> bytes:
    return frame.to_csv(index=False, lineterminator="\n").encode()


def _ask(address: str, search: Search, status_if_unknown: int) -> bytes:
    try:
        return search.get(address)
    except SourceError as error:
        if error.status == status_if_unknown:
            raise InputError(f"{search.name}: no set has this id ({address})") from error
        raise


def _from_uci(number: int, search: Search) -> tuple[bytes, About]:
    body = _ask(UCI_API.format(number), search, 404)
    try:
        reply = json.loads(body)
        if reply["status"] == 200:
            return _uci_export(reply["data"], search)
    except (ValueError, KeyError, TypeError) as error:
        raise SourceError(f"UCI's reply is not a set's description and table ({error})") from error
    if reply["status"] in (400, 404):
        raise InputError(f"{search.name}: no set has this id ({reply.get('message', 'not found')})")
    raise SourceError(f"UCI answered {reply['status']}: {reply.get('message', '')}")


def _uci_export(facts: dict[str, Any], search: Search) -> tuple[bytes, About]:
    if not facts["data_url"]:
        page = facts.get("repository_url") or "the repository"
        raise SourceError(f"UCI lists {facts['name']!r} but does not export it; its files are at {page}")
    variables = facts["variables"]
    cited = [*(facts.get("creators") or []), facts["name"], "UCI Machine Learning Repository"]
    doi = f", doi:{facts['dataset_doi']}" if facts.get("dataset_doi") else ""
    about = About(
        credit=f"{', '.join(cited)}{doi}.",
        targets=[each["name"] for each in variables if each["role"] == "Target"],
        ignored=[each["name"] for each in variables if each["role"] in ("ID", "Other")],
        categorical=[each["name"] for each in variables if each.get("type") == "Categorical"],
    )
    # The exports write a missing cell as NaN, in text columns too.
    content = io.BytesIO(search.get(facts["data_url"]))
    frame = pd.read_csv(content, dtype=str, na_values=["NaN"], keep_default_na=False)
    if frame.empty or not {each["name"] for each in variables} & set(frame.columns):
        raise SourceError("UCI's export does not hold the set's columns")
    return _csv(frame), about


def _from_openml(number: int, search: Search) -> tuple[bytes, About]:
    # scikit-learn is slow to import and slow to give up, so first see that the set can be reached.
    body = _ask(OPENML_API.format(number), search, 412)
    try:
        facts = json.loads(body)["data_set_description"]
        credit = f"{facts['name']}, OpenML set {number}; licence: {facts.get('licence', 'not stated')}."
        if facts["format"].lower() == "sparse_arff":
            return _sparse_export(facts, credit, search)
    except (ValueError, KeyError, TypeError) as error:
        raise SourceError(f"OpenML's reply is not a set's description ({error})") from error
    bunch = _fetch_openml(number)
    categorical = [name for name, dtype in bunch.frame.dtypes.items() if dtype.kind not in "fiu"]
    return _csv(bunch.frame), About(credit=credit, targets=bunch.target_names, categorical=categorical)


def _sparse_export(facts: dict[str, Any], credit: str, search: Search) -> tuple[bytes, About]:
    """The ARFF file itself: scikit-learn leaves a target uninitialised where a sparse row omits it."""
    content = search.get(facts["url"])
    if hashlib.md5(content, usedforsecurity=False).hexdigest() != facts["md5_checksum"]:
        raise SourceError("the content does not match its hash")
    targets = [name for name in facts.get("default_target_attribute", "").split(",") if name]
    ignored = facts.get("ignore_attribute", [])
    ignored = [ignored] if isinstance(ignored, str) else ignored
    if "row_id_attribute" in facts:
        ignored.append(facts["row_id_attribute"])
    return content, About(credit=credit, targets=targets, ignored=ignored, categorical=[], arff=True)


def _fetch_openml(number: int) -> Any:
    from sklearn.datasets import fetch_openml

    from kcx.data import download

    # scikit-learn sets no time-out of its own, and warns of each retry.
    before = socket.getdefaulttimeout()
    socket.setdefaulttimeout(download.READ_TIMEOUT)
    try:
        with warnings.catch_warnings(action="ignore"):
            return fetch_openml(data_id=number, cache=False, n_retries=download.ATTEMPTS - 1)
    except (OSError, ValueError, KeyError, EOFError, HTTPException) as error:
        raise SourceError(str(error)) from error
    finally:
        socket.setdefaulttimeout(before)
