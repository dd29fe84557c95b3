"""The sizes and schedule of a fit: the paper's, or one rule that follows the size of the data."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

FEWEST_SAMPLED = 1024


@dataclass(frozen=True)
class Recipe:
    """The defaults are the paper's.

    Attributes:
        soft_clip: the bound that scaled features are bent toward; 0 leaves them straight.
        hidden: the width of the instance encoder.
        attention_width: the width of each side of the gated attention.
        batch_size: bags per step.
        min_epochs: no early stop comes before this epoch.
        max_epochs: the limit on all epochs, the final ones included.
        patience: epochs without a lower held-out loss before training stops.
        final_share: the share of `max_epochs` that follows the early stop. It trains on all bags, the
            held-out ones too, while the learning rate falls to zero.
        gradient_share: the share of a large step's instances that the backward pass samples.
    """

    soft_clip: float = 0.0
    hidden: int = 512
    attention_width: int = 256
    dropout: float = 0.25
    learning_rate: float = 2e-4
    weight_decay: float = 1e-5
    batch_size: int = 1
    min_epochs: int = 50
    max_epochs: int = 200
    patience: int = 20
    final_share: float = 0.0
    gradient_share: float = 1.0

    def share_of(self, instances: int) -> float:
        """The share that the backward pass samples from a step of this size.

        A small sample is noisy enough to cost accuracy, and one of over a third saves no time.
        """
        return 1.0 if instances < 3 * FEWEST_SAMPLED else max(self.gradient_share, FEWEST_SAMPLED / instances)


def standard_recipe(sizes: np.ndarray, typed: dict[str, Any]) -> Recipe:
    """The recipe for training bags of these sizes. Settings in `typed` win, and the rest follow them."""
    paper, instances = Recipe(), int(sizes.sum())
    hidden = typed.get("hidden", 64 * 2 ** sum(instances >= bound for bound in (15_000, 200_000, 1_000_000)))
    fitting = min(max(16, len(sizes) / 16), 64, len(sizes) / 4, 1024 / sizes.mean())
    batch_size = typed.get("batch_size", max(1, int(fitting)))
    affordable = min(500 // math.ceil(len(sizes) / batch_size), 200_000 // instances)
    max_epochs = typed.get("max_epochs", min(max(24, affordable), 90))
    derived = {
        "soft_clip": 3.0,
        "hidden": hidden,
        "attention_width": max(1, hidden // 2),
        "learning_rate": paper.learning_rate * paper.hidden / hidden * math.sqrt(min(batch_size, 64)),
        "batch_size": batch_size,
        "min_epochs": max(1, max_epochs // 3),
        "max_epochs": max_epochs,
        "patience": max(1, max_epochs // 5),
        "final_share": 1 / 3,
        "gradient_share": 1 / 8 if sizes.mean() >= 512 else 1.0,
    }
    return Recipe(**(derived | typed))
