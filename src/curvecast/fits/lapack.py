"""SciPy's BLAS and LAPACK routines that Numba does not wrap, callable from cached compiled code.

LAPACK reads matrices by column, so it sees the transposes of our C-ordered ones.
"""

from typing import Any

import numpy as np
from llvmlite.binding import add_symbol
from numba import types
from numba.extending import get_cython_function_address

from .._runtime import compiled

_LOWER, _LEFT, _PLAIN, _TRANSPOSED, _VECTORS = (ord(letter) for letter in "LLNTV")


def _routine(library: str, name: str, n_pointers: int) -> Any:
    # Linking by name, and not by address, is what lets Numba cache the callers.
    add_symbol(f"curvecast_{name}", get_cython_function_address(f"scipy.linalg.cython_{library}", name))
    return types.ExternalFunction(f"curvecast_{name}", types.void(*[types.voidptr] * n_pointers))


_dsyrk = _routine("blas", "dsyrk", 10)
_dposv = _routine("lapack", "dposv", 8)
_dsytd2 = _routine("lapack", "dsytd2", 8)
_dsyevd = _routine("lapack", "dsyevd", 11)
_dorm2r = _routine("lapack", "dorm2r", 12)


@compiled
def _arguments(letters: tuple[int, int], numbers: tuple[int, int, int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Fortran takes scalars by address: one array row each, then a last one for the status."""
    text, integers = np.empty((2, 1), np.uint8), np.zeros((5, 1), np.int32)
    text[0, 0], text[1, 0] = letters
    for place in range(4):
        integers[place, 0] = numbers[place]
    return text, integers


@compiled
def _check(text: np.ndarray, integers: np.ndarray, work: np.ndarray) -> None:
    # Taking the arrays here also keeps Numba from freeing them while LAPACK still holds their addresses.
    if integers[4, 0] != 0 or len(text) + len(work) == 0:
        raise ArithmeticError("LAPACK could not decompose a neighbourhood's covariance")


@compiled
def cross_product(matrix: np.ndarray, of_rows: bool) -> np.ndarray:
    """The upper triangle of M Mᵀ (`of_rows`) or of MᵀM, at half the cost of a matrix product."""
    rows, columns = matrix.shape
    size, depth = (rows, columns) if of_rows else (columns, rows)
    t, n = _arguments((_LOWER, _TRANSPOSED if of_rows else _PLAIN), (size, depth, columns, 0))
    product, factors = np.empty((size, size)), np.zeros(2)
    factors[0] = 1.0
    _dsyrk(
        t[0].ctypes, t[1].ctypes, n[0].ctypes, n[1].ctypes, factors.ctypes, matrix.ctypes, n[2].ctypes,
        factors[1:].ctypes, product.ctypes, n[0].ctypes,
    )  # fmt: skip
    _check(t, n, factors)
    return product


@compiled
def solve_positive(matrix: np.ndarray, vector: np.ndarray) -> None:
    """Solve a positive definite system (upper triangle) by Cholesky. Overwrites both; `vector` is the answer."""
    t, n = _arguments((_LOWER, _LOWER), (len(matrix), 1, 0, 0))
    _dposv(
        t[0].ctypes, n[0].ctypes, n[1].ctypes, matrix.ctypes, n[0].ctypes, vector.ctypes, n[0].ctypes,
        n[4].ctypes,
    )  # fmt: skip
    _check(t, n, vector)


@compiled
def tridiagonalize(matrix: np.ndarray, diagonal: np.ndarray, beside: np.ndarray) -> np.ndarray:
    """Factor a symmetric matrix (upper triangle) as Q T Qᵀ. Q stays in `matrix` and the returned scales."""
    t, n = _arguments((_LOWER, _LOWER), (len(matrix), 0, 0, 0))
    scales = np.empty(len(matrix))
    _dsytd2(
        t[0].ctypes, n[0].ctypes, matrix.ctypes, n[0].ctypes, diagonal.ctypes, beside.ctypes, scales.ctypes,
        n[4].ctypes,
    )  # fmt: skip
    _check(t, n, scales)
    return scales


@compiled
def rotate(matrix: np.ndarray, scales: np.ndarray, vectors: np.ndarray, inward: bool) -> None:
    """Multiply each row of `vectors`, in place, by Qᵀ (`inward`) or by Q, as left by `tridiagonalize`."""
    size = len(matrix)
    if size == 1:
        return
    t, n = _arguments((_LEFT, _TRANSPOSED if inward else _PLAIN), (size - 1, len(vectors), size, 0))
    work = np.empty(len(vectors))
    _dorm2r(
        t[0].ctypes, t[1].ctypes, n[0].ctypes, n[1].ctypes, n[0].ctypes, matrix[0, 1:].ctypes, n[2].ctypes,
        scales.ctypes, vectors[0, 1:].ctypes, n[2].ctypes, work.ctypes, n[4].ctypes,
    )  # fmt: skip
    _check(t, n, work)


@compiled
def diagonalize(matrix: np.ndarray, eigenvalues: np.ndarray) -> None:
    """Replace a symmetric matrix (upper triangle) by its eigenvectors, one a row; eigenvalues ascend."""
    size = len(matrix)
    work, integer_work = np.empty(1 + 70 * size + 2 * size * size), np.empty(3 + 5 * size, np.int32)
    t, n = _arguments((_VECTORS, _LOWER), (size, len(work), len(integer_work), 0))
    _dsyevd(
        t[0].ctypes, t[1].ctypes, n[0].ctypes, matrix.ctypes, n[0].ctypes, eigenvalues.ctypes, work.ctypes,
        n[1].ctypes, integer_work.ctypes, n[2].ctypes, n[4].ctypes,
    )  # fmt: skip
    _check(t, n, work[: len(integer_work)])
