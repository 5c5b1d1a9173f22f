"""Kernel PCA whitening, equations 3 to 13 of the paper: exact, or by Nyström's method."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from kcx.methods.core.arrays import Floats
from kcx.methods.core.distances import gaussian_kernel
from kcx.methods.core.threads import one_blas_thread, spans, thread_map

# Eigenvalues below this share of the largest are rounding error.
RANK_TOLERANCE = 1e-10
# Kernel values are made in pieces of about this many, which stay in cache.
_PIECE = 2**16
_MOST_SWEEPS = 8


@dataclass(frozen=True)
class KernelMap:
    """x -> k(x, landmarks) @ coefficients - offset."""

    landmarks: Floats
    gamma: float
    coefficients: Floats
    offset: Floats

    def __call__(self, rows: Floats) -> Floats:
        def piece(span: tuple[int, int]) -> Floats:
            values = gaussian_kernel(self.landmarks, rows[slice(*span)], self.gamma)
            return values.T @ self.coefficients - self.offset

        return np.concatenate(thread_map(piece, spans(len(rows), max(256, _PIECE // len(self.landmarks)))))

    def then(self, matrix: Floats, centre: Floats | float = 0.0) -> "KernelMap":
        """This map, less `centre`, times a matrix."""
        offset = (self.offset + centre) @ matrix
        return KernelMap(self.landmarks, self.gamma, self.coefficients @ matrix, offset)


def whiten(rows: Floats, landmarks: Floats, gamma: float, count: int) -> tuple[KernelMap, Floats]:
    """A map to at most `count` kernel principal components of unit variance, and its values on `rows`."""
    exact = len(landmarks) == len(rows)
    with one_blas_thread:
        gram = gaussian_kernel(landmarks, landmarks, gamma)
        means = gram.mean(axis=0)
        gram -= means
        gram -= (means - means.mean())[:, None]
        # Spare axes let all the rows correct the landmarks' estimate of the leading ones.
        values, vectors = leading_eigenpairs(gram, count if exact else 2 * count + 10)
    kept = values > max(RANK_TOLERANCE * values[0], 1e-14 * len(gram))
    if not kept.any():
        raise ValueError("gamma is too small for this data: the kernel cannot tell any two rows apart")
    values, vectors = values[kept], vectors[:, kept] - vectors[:, kept].mean(axis=0)
    if exact:
        coefficients = np.sqrt(len(rows)) * vectors / values
        return KernelMap(landmarks, gamma, coefficients, means @ coefficients), np.sqrt(len(rows)) * vectors
    axes = vectors / np.sqrt(values)
    project = KernelMap(landmarks, gamma, axes, means @ axes)
    scores = project(rows)
    centre = scores.mean(axis=0)
    scores -= centre
    with one_blas_thread:
        variances, rotation = leading_eigenpairs(scores.T @ scores / len(rows), count)
        rotation = rotation / np.sqrt(variances)
        return project.then(rotation, centre), scores @ rotation


def leading_eigenpairs(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """The largest eigenvalues of a positive semi-definite matrix, largest first, and their vectors."""
    size = len(matrix)
    count = min(count, size)
    values, vectors = _subspace_iteration(matrix, count) or eigh(
        matrix, subset_by_index=(size - count, size - 1), check_finite=False
    )
    if len(values) < count:  # LAPACK's search by index can come back short when eigenvalues are equal
        values, vectors = eigh(matrix, driver="evd", check_finite=False)
    values, vectors = values[: -count - 1 : -1], vectors[:, : -count - 1 : -1]
    # Signs are set against a fixed direction, as the largest entry of a symmetric sample is a tie.
    return values, vectors * np.where(np.sin(np.arange(1, size + 1) ** 2) @ vectors < 0, -1.0, 1.0)


def _subspace_iteration(matrix: Floats, count: int) -> tuple[Floats, Floats] | None:
    """A few eigenpairs, smallest first, if the spectrum falls fast enough to reach rounding error soon."""
    width = 2 * count + 10
    if 8 * width > len(matrix):
        return None
    image = matrix @ np.random.default_rng(0).standard_normal((len(matrix), width))
    for _ in range(_MOST_SWEEPS):
        basis = np.linalg.qr(image)[0]
        image = matrix @ basis
        values, rotation = np.linalg.eigh(basis.T @ image)
        values, rotation = values[-count:], rotation[:, -count:]
        vectors = basis @ rotation
        if (np.linalg.norm(image @ rotation - vectors * values, axis=0) <= 1e-9 * values).all():
            return values, vectors
    return None
