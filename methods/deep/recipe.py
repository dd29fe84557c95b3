"""The sizes and schedule of a fit: the paper's, or one rule that follows the size of the data."""

import math
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Recipe:
    """The defaults are the paper's. `NetworkClassifier` describes each setting."""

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


X = dict(hidden=128, lr=3e-3, wd=1e-4, drop=0.25, steps=300, minf=0.33, final=0.5, bs=16, inst=100_000)


def standard_recipe(sizes: np.ndarray) -> Recipe:
    """The recipe for training bags of these sizes."""
    instances = int(sizes.sum())
    hidden = X["hidden"] if instances < 200_000 else 256 if instances < 1_000_000 else 512
    batch_size = int(np.clip(min(max(X["bs"], len(sizes) / 16), len(sizes) / 4, 1024 / sizes.mean()), 1, 64))
    steps = math.ceil(len(sizes) / batch_size)
    max_epochs = max(20, min(X["steps"] // steps, X["inst"] // instances))
    return Recipe(
        hidden=hidden,
        attention_width=hidden // 2,
        dropout=X["drop"],
        learning_rate=X["lr"] * (X["hidden"] / hidden) ** 2,
        weight_decay=X["wd"],
        batch_size=batch_size,
        min_epochs=int(max_epochs * X["minf"]),
        max_epochs=max_epochs,
        patience=max_epochs // 4,
        final_share=X["final"],
        gradient_share=0.125 if sizes.mean() >= 512 else 1.0,
    )
