"""BLAS and LAPACK on the upper triangle of a float64 C array, in place.

SciPy's Python wrappers of these routines hold the GIL, which would let only one network train at a time.
To Fortran the same memory is a lower triangle, hence every "L".
"""

import ctypes
from collections.abc import Callable
from functools import cache

import numpy as np
from numba.extending import get_cython_function_address

from kcx.methods.core.arrays import Floats


@cache
def _routine(library: str, name: str, n_arguments: int) -> Callable[..., None]:
    address = get_cython_function_address(f"scipy.linalg.cython_{library}", name)
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * n_arguments)(address)


def _lapack(name: str, *arguments: object) -> bool:
    info = ctypes.c_int()
    _routine("lapack", name, len(arguments) + 1)(*arguments, ctypes.byref(info))
    return info.value == 0


def _integer(value: int) -> object:
    return ctypes.byref(ctypes.c_int(value))


def column_products(A: Floats) -> Floats:
    """The upper triangle of AᵀA, with zeros below it."""
    products = np.zeros((A.shape[1], A.shape[1]))
    size, one = _integer(A.shape[1]), ctypes.byref(ctypes.c_double(1.0))
    arguments = (
        b"L",
        b"N",
        size,
        _integer(len(A)),
        one,
        A.ctypes.data,
        size,
        one,
        products.ctypes.data,
        size,
    )
    _routine("blas", "dsyrk", len(arguments))(*arguments)
    return products


def factorise(matrix: Floats) -> bool:
    """Replace a matrix by U, where it equals UᵀU. False if it is not positive definite."""
    size = _integer(len(matrix))
    return _lapack("dpotrf", b"L", size, matrix.ctypes.data, size)


def solve(factor: Floats, vector: Floats) -> Floats:
    """(UᵀU)⁻¹v."""
    solution, size = vector.copy(), _integer(len(factor))
    for transposed in (b"N", b"T"):
        arguments = (
            b"L",
            transposed,
            b"N",
            size,
            factor.ctypes.data,
            size,
            solution.ctypes.data,
            _integer(1),
        )
        _routine("blas", "dtrsv", len(arguments))(*arguments)
    return solution


def inverse_trace(factor: Floats) -> float:
    """tr (UᵀU)⁻¹, as the sum of the squares of U⁻¹, which overwrites U. Needs zeros below the diagonal."""
    size = _integer(len(factor))
    _lapack("dtrtri", b"L", b"N", size, factor.ctypes.data, size)
    return float(np.vdot(factor, factor))
