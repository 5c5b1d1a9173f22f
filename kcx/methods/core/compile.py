"""The one way kcx compiles a numerical loop."""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.extending import is_jitted

from kcx.common.files import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a loop on first call. It is cached on disk, releases the GIL and may reorder its sums.

    Call each kernel with one set of argument types (float64, C order, writable): another set compiles
    it again. Import other modules' kernels by name, so that editing them refreshes this one's cache.
    """
    return _compile(function, fastmath={"contract", "reassoc", "nsz"})


def inlined(function: Function) -> Function:
    """Compile a small function into the kernels that call it, keeping its order of operations."""
    return _compile(function, fastmath={"contract"}, forceinline=True, no_cfunc_wrapper=True)


def _compile(function: Function, **options: Any) -> Function:
    # numba checks only a kernel's own file for changes, so the folder's name covers the files it calls.
    users_folder = numba.config.CACHE_DIR
    root = Path(users_folder) if users_folder else cache_folder() / "compiled"
    numba.config.CACHE_DIR = str(root / _source_stamp(function.__module__))
    try:
        return numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    finally:
        numba.config.CACHE_DIR = users_folder


@cache
def _source_stamp(module_name: str) -> str:
    module = sys.modules[module_name]
    called = {value.__module__ for value in vars(module).values() if is_jitted(value)} - {module_name}
    digest = hashlib.sha256(Path(__file__).read_bytes() + Path(str(module.__file__)).read_bytes())
    for name in sorted(called):
        digest.update(_source_stamp(name).encode())
    return digest.hexdigest()[:16]
