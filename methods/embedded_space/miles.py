"""Embedded instance selection."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from ..blocks.embeddings import closest_instances, max_similarities
from ..blocks.lasso import l1_svm
from ..blocks.pairs import typical
from ..blocks.stack import Stack
from ..blocks.tuning import Task
from ..classical import ClassicalClassifier, Size, grid
from ..registry import register

WIDTHS = (1.0, 0.25)
PENALTIES = (0.3, 0.1, 0.03, 0.01)
CANDIDATES, SIMILARITIES = 12_000, 20_000_000


@register(
    "miles",
    family="ES",
    citation="Chen, Bi and Wang 2006",
    departures="The hinge loss is squared. The inner search has 3 folds.",
)
class MILES(ClassicalClassifier):
    """The bag's greatest similarity to every training instance, then an L1 linear SVM.

    Settings, fixed if given:
        width: σ², relative to the median squared distance from a bag to an instance.
        penalty: relative to the least penalty that selects no instance.
    """

    width: float | None = None
    penalty: float | None = None

    amounts: ClassVar[tuple[str, ...]] = ("width", "penalty")

    def _fit_stack(self, stack: Stack, task: Task) -> None:
        candidates, most = stack.instances, _most_candidates(len(stack))
        if len(candidates) > most:
            candidates = np.random.default_rng(self.seed_).choice(candidates, most, replace=False)
            self.params_["cap_instances"] = f"selects among a sample of {most:,} instances"
        squared = closest_instances(stack, candidates)[0]
        median, penalties = typical(squared), grid(self.penalty, PENALTIES)
        trials = []
        for width in grid(self.width, WIDTHS):
            features, _ = _centred_similarities(squared, width * median)
            scores = np.empty((len(penalties), len(stack), len(task.signs)))
            for held_out in task.held_out(3):
                for position, model in enumerate(_path(features, task, ~held_out, penalties)):
                    used = np.flatnonzero(model[:-1].any(axis=1))
                    scores[position, held_out] = features[used][:, held_out].T @ model[used] + model[-1]
            trials += [(task.merit(task.per_class(each)), width, step) for step, each in enumerate(scores)]

        _, width, step = max(trials, key=lambda trial: trial[0])
        features, means = _centred_similarities(squared, width * median)
        *_, model = _path(features, task, np.ones(len(stack), bool), penalties[: step + 1])
        selected = np.union1d([0], np.flatnonzero(model[:-1].any(axis=1)))  # never none
        self.prototypes_, self.sigma_squared_ = candidates[selected], width * median
        self.coef_, self.bias_ = model[selected], model[-1] - means @ model[:-1]
        self.params_ |= {
            "width": width,
            "penalty": penalties[step],
            "selected": int(self.coef_.any(axis=1).sum()),
        }

    def _score_stack(self, stack: Stack) -> np.ndarray:
        similarities = max_similarities(stack, self.prototypes_, self.sigma_squared_)
        return self.task_.per_class(similarities @ self.coef_ + self.bias_)

    def _needs(self, size: Size) -> tuple[float, float]:
        candidates = min(size.instances, _most_candidates(size.bags))
        distances = 2 * size.all_pairs_seconds * candidates / size.instances
        return 28 * size.bags * candidates, distances + 2e-10 * size.bags**2 * candidates * size.problems


def _most_candidates(bags: float) -> int:
    return min(CANDIDATES, int(SIMILARITIES // bags))


def _centred_similarities(squared: np.ndarray, width: float) -> tuple[np.ndarray, np.ndarray]:
    """Shape (instances, bags). Centring leaves the optimum as it is and speeds up the descent."""
    features = np.ascontiguousarray(squared.T, dtype=np.float32)
    features /= -width
    np.exp(features.clip(-40, out=features), out=features)
    means = features.mean(axis=1)
    features -= means[:, None]
    return features, means


def _path(
    features: np.ndarray, task: Task, training: np.ndarray, penalties: tuple[float, ...]
) -> Iterator[np.ndarray]:
    """For each penalty, a column of weights and bias per two-class problem."""
    weights = task.weights * training
    residuals = weights * (task.signs - (task.signs @ weights / max(weights.sum(), 1e-12))[:, None])
    ceilings = np.abs(features @ residuals.T.astype(np.float32)).max(axis=0).clip(1e-6)
    models = [None] * len(ceilings)
    for penalty in penalties:
        models = [
            l1_svm(features, signs, weights, penalty * float(ceiling), start)
            for signs, ceiling, start in zip(task.signs, ceilings, models, strict=True)
        ]
        yield np.column_stack(models)
