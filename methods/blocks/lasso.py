"""A linear SVM with an L1 penalty, for far more features than bags."""

import numpy as np

from .compiled import compiled

_NEW_FEATURES = 20


def l1_svm(
    features: np.ndarray,
    signs: np.ndarray,
    weights: np.ndarray,
    penalty: float,
    start: np.ndarray | None = None,
    tolerance: float = 0.05,
) -> np.ndarray:
    """Minimise ½ Σ weights_i max(0, 1 - signs_i (w·x_i + b))² + penalty ‖w‖₁; returns w followed by b.

    `features` is (features, bags). Coordinate descent runs on a working set, which grows by the
    features that violate optimality most, until none does by more than `tolerance` × penalty.
    """
    model = np.zeros(len(features) + 1) if start is None else start.copy()
    working = np.flatnonzero(model[:-1])
    for _ in range(50):
        columns, positions = np.vstack([features[working], np.ones(len(signs))]), np.append(working, -1)
        part = model[positions]
        slack = _descend(columns * signs, weights, part, penalty, tolerance)
        model[positions] = part
        pull = np.abs(features @ (signs * weights * slack.clip(0)).astype(features.dtype))
        pull[working] = 0
        violators = np.flatnonzero(pull > penalty * (1 + tolerance))
        if not violators.size:
            break
        active = np.flatnonzero(model[:-1])
        working = np.append(active, violators[np.argsort(-pull[violators])[: _NEW_FEATURES + len(active)]])
    return model


@compiled
def _descend(
    signed: np.ndarray, weights: np.ndarray, model: np.ndarray, penalty: float, tolerance: float
) -> np.ndarray:
    """Improve `model` in place, and return each bag's 1 - sign × score. The last row is the bias."""
    count, n = signed.shape
    slack, ceiling = np.ones(n), np.zeros(count)
    for j in range(count):
        for i in range(n):
            slack[i] -= model[j] * signed[j, i]
            ceiling[j] += weights[i] * signed[j, i] ** 2
    for _ in range(int(10 / tolerance)):
        worst = 0.0
        for j in range(count):
            pull, curvature = 0.0, 0.0
            for i in range(n):
                active = weights[i] * signed[j, i] if slack[i] > 0 else 0.0
                pull += active * slack[i]
                curvature += active * signed[j, i]
            # Newton's step counts only the bags inside the margin; the damping allows for those that enter.
            curvature += 0.05 * (ceiling[j] - curvature) + 1e-12
            moved = model[j] + pull / curvature
            shrinkage = penalty / curvature if j < count - 1 else 0.0
            change = np.sign(moved) * max(abs(moved) - shrinkage, 0.0) - model[j]
            if change != 0:
                model[j] += change
                worst = max(worst, abs(change) * curvature)
                for i in range(n):
                    slack[i] -= change * signed[j, i]
        if worst < tolerance * penalty:
            break
    return slack
