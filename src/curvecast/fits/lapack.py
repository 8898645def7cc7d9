"""SciPy's BLAS and LAPACK routines that Numba does not wrap, callable from cached compiled code.

LAPACK reads matrices by column, so it sees the transposes of our C-ordered ones.
"""

from typing import Any

import numpy as np
from llvmlite.binding import add_symbol
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic

from .._runtime import compiled

_LOWER, _LEFT, _PLAIN, _TRANSPOSED, _VECTORS = (np.uint8(ord(letter)) for letter in "LLNTV")
_PANEL = 16  # the columns that `tridiagonalize` reduces at once


def _routine(library: str, name: str, n_pointers: int) -> Any:
    # Linking by name, and not by address, is what lets Numba cache the callers.
    add_symbol(f"curvecast_{name}", get_cython_function_address(f"scipy.linalg.cython_{library}", name))
    return types.ExternalFunction(f"curvecast_{name}", types.void(*[types.voidptr] * n_pointers))


_dsyrk = _routine("blas", "dsyrk", 10)
_dposv = _routine("lapack", "dposv", 8)
_dsytrd = _routine("lapack", "dsytrd", 10)
_dsyevd = _routine("lapack", "dsyevd", 11)
_dorm2r = _routine("lapack", "dorm2r", 12)


@intrinsic
def _address(_: Any, scalar: Any) -> Any:
    """Fortran takes even scalars by address. This one holds until the compiled caller returns."""

    def on_stack(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(cgutils.alloca_once_value(builder, values[0]), cgutils.voidptr_t)

    return types.voidptr(scalar), on_stack


_at: Any = _address  # Numba supplies the first argument


@compiled
def _check(status: np.ndarray) -> None:
    if status[0] != 0:
        raise ArithmeticError("LAPACK could not decompose a neighbourhood's covariance")


@compiled
def cross_product(matrix: np.ndarray, of_rows: bool) -> np.ndarray:
    """The upper triangle of M Mᵀ (`of_rows`) or of MᵀM, at half the cost of a matrix product."""
    rows, columns = matrix.shape
    size, depth = (rows, columns) if of_rows else (columns, rows)
    product, n = np.empty((size, size)), _at(np.int32(size))
    _dsyrk(
        _at(_LOWER), _at(_TRANSPOSED if of_rows else _PLAIN), n, _at(np.int32(depth)),
        _at(1.0), matrix.ctypes, _at(np.int32(columns)), _at(0.0), product.ctypes, n,
    )  # fmt: skip
    return product


@compiled
def solve_positive(matrix: np.ndarray, vector: np.ndarray) -> None:
    """Solve a positive definite system (upper triangle) by Cholesky. Overwrites both; `vector` is the answer."""
    n, status = _at(np.int32(len(matrix))), np.empty(1, np.int32)
    _dposv(_at(_LOWER), n, _at(np.int32(1)), matrix.ctypes, n, vector.ctypes, n, status.ctypes)
    _check(status)


@compiled
def tridiagonalize(matrix: np.ndarray, diagonal: np.ndarray, beside: np.ndarray) -> np.ndarray:
    """Factor a symmetric matrix (upper triangle) as Q T Qᵀ. Q stays in `matrix` and the returned scales."""
    n, status = _at(np.int32(len(matrix))), np.empty(1, np.int32)
    scales, work = np.empty(len(matrix)), np.empty(_PANEL * len(matrix))
    _dsytrd(
        _at(_LOWER), n, matrix.ctypes, n, diagonal.ctypes, beside.ctypes, scales.ctypes,
        work.ctypes, _at(np.int32(len(work))), status.ctypes,
    )  # fmt: skip
    _check(status)
    return scales


@compiled
def rotate(matrix: np.ndarray, scales: np.ndarray, vectors: np.ndarray, inward: bool) -> None:
    """Multiply each row of `vectors`, in place, by Qᵀ (`inward`) or by Q, as left by `tridiagonalize`."""
    if len(matrix) == 1:
        return
    # Q leaves the first coordinate alone.
    n, moved = _at(np.int32(len(matrix))), _at(np.int32(len(matrix) - 1))
    work, status = np.empty(len(vectors)), np.empty(1, np.int32)
    _dorm2r(
        _at(_LEFT), _at(_TRANSPOSED if inward else _PLAIN), moved, _at(np.int32(len(vectors))), moved,
        matrix[0, 1:].ctypes, n, scales.ctypes, vectors[0, 1:].ctypes, n, work.ctypes, status.ctypes,
    )  # fmt: skip
    _check(status)


@compiled
def diagonalize(matrix: np.ndarray, eigenvalues: np.ndarray) -> None:
    """Replace a symmetric matrix (upper triangle) by its eigenvectors, one a row; eigenvalues ascend."""
    size = len(matrix)
    n, status = _at(np.int32(size)), np.empty(1, np.int32)
    work, integer_work = np.empty(1 + 70 * size + 2 * size * size), np.empty(3 + 5 * size, np.int32)
    _dsyevd(
        _at(_VECTORS), _at(_LOWER), n, matrix.ctypes, n, eigenvalues.ctypes, work.ctypes, _at(np.int32(len(work))),
        integer_work.ctypes, _at(np.int32(len(integer_work))), status.ctypes,
    )  # fmt: skip
    _check(status)
