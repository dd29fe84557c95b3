"""The SVM dual on a precomputed kernel, by sequential minimal optimisation (Fan, Chen and Lin 2005).

Unlike `SVC`, each point has its own margin, a solution can start from an earlier one, and a point of
cost 0 takes no part but is scored for free. Inner folds and witness sets therefore all work on one
kernel matrix, without copies.
"""

from typing import NamedTuple

import numpy as np

from .compiled import NO_KEY, compiled, index_of, ranked

TOLERANCE = 1e-3  # libsvm's


class Solution(NamedTuple):
    """f(x) = Σ coef_i K(x_i, x) + bias. `scores` is f at every point of the kernel matrix."""

    coef: np.ndarray
    bias: float
    scores: np.ndarray


def solve_svm(
    kernel: np.ndarray,
    signs: np.ndarray,
    costs: np.ndarray,
    start: Solution | None = None,
    margins: np.ndarray | float = 1.0,
    tolerance: float = TOLERANCE,
) -> Solution:
    """Minimise ½‖w‖² + Σ costs_i ξ_i subject to signs_i f(x_i) ≥ margins_i - ξ_i and ξ ≥ 0.

    Steps are bounded, since kernels made from distances can be indefinite.
    """
    coef = np.zeros(len(signs)) if start is None else start.coef.copy()
    bias, scores = _optimise(kernel, signs * margins, signs * costs, coef, tolerance)
    return Solution(coef, bias, scores)


@compiled
def _optimise(
    kernel: np.ndarray, target: np.ndarray, bound: np.ndarray, coef: np.ndarray, tolerance: float
) -> tuple[float, np.ndarray]:
    """Maximise target·coef - ½ coef·K·coef with Σ coef = 0 and each coef between 0 and its `bound`."""
    n = len(coef)
    _make_feasible(coef, bound)
    gradient, diagonal = target.copy(), np.empty(n, np.float32)
    # A point that cannot rise has `rise` = -inf, and one that cannot fall has `fall` = inf.
    rise, fall = np.empty(n, np.float32), np.empty(n, np.float32)
    for i in range(n):
        diagonal[i] = kernel[i, i]
        _mark(i, coef, bound, rise, fall)
        if coef[i] != 0:
            for k in range(n):
                gradient[k] -= coef[i] * kernel[i, k]

    i, j, step = 0, 0, 0.0
    for _ in range(10_000 + 30 * n):
        highest, lowest = NO_KEY, NO_KEY
        for k in range(n):
            value = gradient[k] - step * (np.float64(kernel[i, k]) - kernel[j, k])
            gradient[k] = value
            highest = max(highest, ranked(value + rise[k], k))
            lowest = max(lowest, ranked(-value - fall[k], k))
        i, j, step = index_of(highest), index_of(lowest), 0.0
        if gradient[i] + rise[i] - gradient[j] - fall[j] < tolerance:
            break
        j = _best_partner(kernel[i], diagonal, gradient, fall, i)
        curvature = max(np.float64(diagonal[i]) + diagonal[j] - 2 * kernel[i, j], 1e-9)
        top, bottom = max(bound[i], 0.0), min(bound[j], 0.0)
        room_i, room_j = top - coef[i], coef[j] - bottom
        step = min((gradient[i] - gradient[j]) / curvature, room_i, room_j)
        coef[i] = top if step == room_i else coef[i] + step
        coef[j] = bottom if step == room_j else coef[j] - step
        _mark(i, coef, bound, rise, fall)
        _mark(j, coef, bound, rise, fall)

    for k in range(n):  # the last step is still owed if the steps ran out
        gradient[k] -= step * (np.float64(kernel[i, k]) - kernel[j, k])
    bias = _bias(gradient, rise, fall)
    for k in range(n):
        gradient[k] = target[k] - gradient[k] + bias
    return bias, gradient


@compiled
def _best_partner(
    row: np.ndarray, diagonal: np.ndarray, gradient: np.ndarray, fall: np.ndarray, i: int
) -> int:
    """The point whose fall, as i rises, gains most."""
    best, top, own = NO_KEY, gradient[i], diagonal[i]
    for k in range(len(row)):
        gap = np.float32(top - gradient[k]) - fall[k]
        curvature = own + diagonal[k] - row[k] - row[k]
        curvature = curvature if curvature > np.float32(1e-9) else np.float32(1e-9)
        best = max(best, ranked(gap * abs(gap) / curvature, k))
    return index_of(best)


@compiled
def _mark(i: int, coef: np.ndarray, bound: np.ndarray, rise: np.ndarray, fall: np.ndarray) -> None:
    rise[i] = 0 if coef[i] < max(bound[i], 0.0) else -np.inf
    fall[i] = 0 if coef[i] > min(bound[i], 0.0) else np.inf


@compiled
def _make_feasible(coef: np.ndarray, bound: np.ndarray) -> None:
    """Clip to the bounds, then shrink the heavier class until the coefficients sum to 0."""
    positive, negative = 0.0, 0.0
    for i in range(len(coef)):
        coef[i] = min(max(coef[i], min(bound[i], 0.0)), max(bound[i], 0.0))
        positive += max(coef[i], 0.0)
        negative += max(-coef[i], 0.0)
    if abs(positive - negative) > 1e-10 * (positive + negative):
        for i in range(len(coef)):
            if coef[i] != 0:
                coef[i] *= min(positive, negative) / (positive if coef[i] > 0 else negative)


@compiled
def _bias(gradient: np.ndarray, rise: np.ndarray, fall: np.ndarray) -> float:
    total, free, low, high = 0.0, 0, -np.inf, np.inf
    for k in range(len(gradient)):
        if rise[k] == 0 and fall[k] == 0:
            total += gradient[k]
            free += 1
        low, high = max(low, gradient[k] + rise[k]), min(high, gradient[k] + fall[k])
    if free:
        return total / free
    if low == -np.inf:  # one class at most takes part
        return high if high < np.inf else 0.0
    return low if high == np.inf else (low + high) / 2
