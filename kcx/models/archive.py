"""The model file: a zip archive of `model.json` and NumPy arrays."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

import kcx
from kcx.common.errors import InputError
from kcx.common.files import replacing
from kcx.data.limits import require_within

FORMAT, VERSION = "kcx-model", 1
MOST_BYTES = 4 * 2**30  # of the file, and of its content
MOST_JSON_BYTES = 64 * 2**20
PLAIN_KINDS = "biufUSMm"  # of arrays: numbers, text and dates

_DOCUMENT = "model.json"
_ZIP_START = b"PK\x03\x04"
_NAME_START = 30  # where a zip file names its first member


def write_archive(path: Path, document: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
    """Write atomically. The same content gives the same bytes."""
    header = {"format": FORMAT, "version": VERSION, "kcx": kcx.__version__}
    text = json.dumps(header | dict(document), allow_nan=False).encode()
    with replacing(path) as temporary:
        with zipfile.ZipFile(temporary, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_DOCUMENT), text)
            for name, array in arrays.items():
                with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)
        _check_size(path, temporary.stat().st_size, len(text))


def read_archive(path: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The document and the arrays of a file whose checksums, size, format and version are right."""
    _check_start(path)
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            _check_size(path, sum(m.file_size for m in members), archive.getinfo(_DOCUMENT).file_size)
            if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
                raise zipfile.BadZipFile
            with archive.open(_DOCUMENT) as member:
                document = json.loads(member.read(MOST_JSON_BYTES))
            _check_header(path, document)
            return document, {m.filename: _read_array(archive, m) for m in members if m.filename != _DOCUMENT}
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib, json and NumPy report damage in a dozen ways
        raise InputError(f"{path} is cut short or damaged; copy it again, or fit the model again") from error


def _check_start(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"{path} is not a file" if path.exists() else f"{path}: no such model file")
    try:
        with path.open("rb") as file:
            start = file.read(_NAME_START + len(_DOCUMENT))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if not start:
        raise InputError(f"{path} is empty, so it is not a kcx model")
    if not (_ZIP_START.startswith(start[:4]) and _DOCUMENT.encode().startswith(start[_NAME_START:])):
        raise _foreign(path)
    _check_size(path, path.stat().st_size, 0)


def _check_size(path: Path, size: int, json_size: int) -> None:
    require_within(MOST_BYTES, size, "bytes in a model", path)
    require_within(MOST_JSON_BYTES, json_size, "bytes of JSON in a model", path)


def _check_header(path: Path, document: Any) -> None:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise _foreign(path)
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise ValueError("no format version")
    if version > VERSION:
        raise InputError(
            f"{path} has model format {version}, from kcx {str(document.get('kcx'))[:40]}; "
            f"kcx {kcx.__version__} reads formats up to {VERSION}. Upgrade kcx to open it"
        )


def _read_array(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> np.ndarray:
    with archive.open(info) as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
        # zipfile compares the checksum only at a member's end.
        if member.read(1) or array.dtype.kind not in PLAIN_KINDS or not array.itemsize:
            raise ValueError(f"{info.filename} is not a plain array")
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _foreign(path: Path) -> InputError:
    return InputError(f"{path} is not a kcx model; `kcx fit` and `kcx.save` write those")
