"""The scikit-learn face of every network."""

import copy
import math
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import torch
from sklearn.utils.metaestimators import available_if
from torch import Tensor

from ...datasets.bags import Bags
from ...datasets.errors import InputError
from ...datasets.splitting import assign_folds, possible_folds
from ..base import BagClassifier
from ..blocks.scaling import SCALINGS, Scaler, fit_scaler
from .feed import Feed, scaled, scaled_width
from .hardware import find_device, has_bfloat16, spare_bytes
from .network import Network, Shape
from .passes import instance_values
from .recipe import Recipe, standard_recipe
from .trainer import Trainer


class Range(NamedTuple):
    """The numbers that a setting may take."""

    wording: str
    allows: Callable[[Any], bool]


COUNT = Range("a whole number from 1 up", lambda value: isinstance(value, Integral) and value >= 1)
_HELD_OUT_FOLDS = 6
_BFLOAT16_FROM = 5e7  # multiplications in a step's first layer; under this, casting costs what it saves
_GLOBAL_GENERATOR = threading.Lock()


class NetworkClassifier(BagClassifier):
    """A classifier around a `Network`. Subclasses write `_network`."""

    class_weight: str | dict[Any, float] | None = "balanced"
    scaling: str | None = "standard"
    device: str = "auto"
    precision: str = "auto"
    hidden: int | None = None
    attention_width: int | None = None
    dropout: float | None = None
    learning_rate: float | None = None
    weight_decay: float | None = None
    batch_size: int | None = None
    min_epochs: int | None = None
    max_epochs: int | None = None
    patience: int | None = None
    final_share: float | None = None
    gradient_share: float | None = None

    choices: ClassVar[dict[str, tuple[Any, ...]]] = {
        "scaling": (*SCALINGS, None),
        "precision": ("auto", "float32", "bfloat16"),
    }
    ranges: ClassVar[dict[str, Range]] = {}

    def _network(self, shape: Shape) -> Network:
        raise NotImplementedError

    def fit(self, bags: Iterable[Any], y: Any, groups: Any = None, validation: Any = None) -> Self:
        self._validation = validation
        try:
            return super().fit(bags, y, groups)
        finally:
            del self._validation

    def predict_proba(self, bags: Iterable[Any]) -> np.ndarray:
        """Shape (bags, classes), in the order of `classes_`."""
        return torch.from_numpy(self._sorted(self._scores(self._checked(bags)))).softmax(dim=1).numpy()

    def _fit(self, bags: Bags, y: np.ndarray, groups: np.ndarray | None) -> None:
        device = find_device(self.device)
        recipe = Recipe() if self.protocol == "paper" else standard_recipe(bags.sizes)
        typed = {name: getattr(self, name) for name in asdict(recipe)}
        recipe = replace(recipe, **{name: value for name, value in typed.items() if value is not None})
        self.scaler_ = fit_scaler(bags, self.scaling)
        shape = Shape(
            scaled_width(self.scaler_),
            recipe.hidden,
            recipe.attention_width,
            self.n_classes_,
            self.positive_code_,
        )
        with _GLOBAL_GENERATOR, torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(self.seed_)
            network = self._network(shape)
        work = recipe.batch_size * bags.sizes.mean() * shape.features * shape.hidden
        dtype = torch.bfloat16 if work >= _BFLOAT16_FROM and has_bfloat16(device) else torch.float32
        feed = Feed(bags, y, self.scaler_, device, dtype, spare_bytes(device))
        held = np.zeros(len(y), bool)
        if possible_folds(y, groups, _HELD_OUT_FOLDS) >= 3:
            held = assign_folds(y, groups, _HELD_OUT_FOLDS, self.seed_) == 0
        trainer = Trainer(network.to(device), feed, self._bag_weights(y), recipe, self.seed_)
        losses = trainer.run(np.flatnonzero(~held), np.flatnonzero(held))
        trainer.anneal(np.arange(len(y)), math.ceil(recipe.final_share * len(losses)))
        self.params_ |= {"epochs": len(losses), "best_epoch": int(np.argmin(losses)) + 1 if losses else 0}
        self.network_ = network.cpu()

    def _values(self, bags: Bags) -> Iterator[Tensor]:
        for bag in bags:
            with torch.no_grad():
                yield instance_values(self.network_, scaled(bag, self.scaler_))

    def _scores(self, bags: Bags) -> np.ndarray:
        logits = [
            self.network_.logits(v[None].double(), torch.zeros(1, len(v), 1, dtype=torch.bool))
            for v in self._values(bags)
        ]
        return torch.cat(logits).numpy()

    def _instance_scores(self, bags: Bags) -> list[np.ndarray]:
        return [self.network_.instance_scores(v).numpy() for v in self._values(bags)]
