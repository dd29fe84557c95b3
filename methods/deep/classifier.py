"""The scikit-learn face of every network."""

import copy
import threading
from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor

from ...datasets.bags import Bags
from ...datasets.errors import InputError
from ..base import BagClassifier
from ..blocks.scaling import SCALINGS, fit_scaler
from .feed import Feed
from .hardware import find_device, spare_bytes, threads_for, training_dtype
from .holdout import given_validation, hold_out
from .inputs import Inputs
from .network import Network, Shape
from .passes import instance_values
from .recipe import FEWEST_SAMPLED, Recipe, standard_recipe
from .trainer import Trainer

_GLOBAL_GENERATOR = threading.Lock()


class NetworkClassifier(BagClassifier):
    """A classifier around a `Network`. Subclasses write `_network`.

    Settings:
        class_weight: bags are drawn in proportion to their class's weight.
        scaling: "standard", "range", "common", or None to leave the features as they are.
        device: "auto" is a GPU if there is one.
        precision: of the products in training. "auto" is bfloat16 for large steps on hardware that has
            it, else float32. Weights and predictions are always float32.
        early_stopping: False trains on all bags for `max_epochs`.
        soft_clip ... gradient_share: see `Recipe`. None leaves each to the protocol.

    Attributes:
        network_: the trained `Network`, on the CPU.
        inputs_: maps a bag to the network's input.
        losses_: the held-out loss after each epoch.
        layout_: the training table's columns, if the caller notes them. It is saved with the network.
    """

    class_weight: str | dict[Any, float] | None = "balanced"
    scaling: str | None = "standard"
    device: str = "auto"
    precision: str = "auto"
    early_stopping: bool = True
    soft_clip: float | None = None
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
        "early_stopping": (True, False),
        "precision": ("auto", "float32", "bfloat16"),
    }
    counts = ("hidden", "attention_width", "batch_size", "min_epochs", "max_epochs", "patience")
    amounts = ("learning_rate", "gradient_share")
    # Settings that run from 0 to a limit.
    limits: ClassVar[dict[str, float]] = {
        "soft_clip": 100,
        "dropout": 1,
        "weight_decay": 1,
        "final_share": 1,
        "gradient_share": 1,
    }

    def _network(self, shape: Shape) -> Network:
        raise NotImplementedError

    def fit(self, bags: Iterable[Any], y: Any, groups: Any = None, validation: Any = None) -> Self:
        """Learn from bags and their labels.

        Training stops on `validation`, a pair (bags, labels) that is never trained on. Without it, it
        stops on a part of `bags` that separates none of the `groups`.
        """
        self._validation = validation
        try:
            return super().fit(bags, y, groups)
        finally:
            del self._validation

    def predict_proba(self, bags: Iterable[Any]) -> np.ndarray:
        """Shape (bags, classes), in the order of `classes_`."""
        return torch.from_numpy(self._sorted(self._scores(self._checked(bags)))).softmax(dim=1).numpy()

    def check_settings(self) -> None:
        super().check_settings()
        find_device(self.device)
        for name, limit in self.limits.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Real) and 0 <= float(value) <= limit):
                raise InputError(f"{name} must be a number from 0 to {limit}, not {value!r}.")

    def build(self, shape: Shape, seed: int = 0) -> Network:
        """An untrained network. Layers draw from PyTorch's global generator, which is put back after."""
        with _GLOBAL_GENERATOR, torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            return self._network(shape).float().eval()

    def restore(self, network: Network, inputs: Inputs, classes: np.ndarray, n_features: int) -> Self:
        """Become fitted with a network trained before, whose outputs are `classes` in that order."""
        positive = network.shape.positive
        self._set_classes(classes, None if positive is None else classes[positive])
        self.network_, self.inputs_, self.n_features_in_ = network, inputs, n_features
        self.params_, self.layout_ = {}, {}
        return self

    def _fit(self, bags: Bags, y: np.ndarray, groups: np.ndarray | None) -> None:
        validation = given_validation(self._validation, self.coded_classes_, bags.n_features)
        recipe, device = self._recipe(bags.sizes), find_device(self.device)
        self.inputs_ = Inputs.unscaled(bags.n_features)
        if self.scaling is not None:
            self.inputs_ = Inputs(fit_scaler(bags, self.scaling), recipe.soft_clip)
        width = self.inputs_.width
        shape = Shape(width, recipe.hidden, recipe.attention_width, self.n_classes_, self.positive_code_)
        work = recipe.batch_size * bags.sizes.mean() * width * recipe.hidden
        dtype = training_dtype(self.precision, device, work)
        feed = Feed(bags, y, self.inputs_, device, dtype, spare_bytes(device))
        network = self.build(shape, self.seed_).to(device)
        trainer = Trainer(network, feed, self._bag_weights(y), recipe, self.seed_)
        with threads_for(work):
            if not self.early_stopping:
                trainer.run_on_own(np.zeros(len(y), dtype=bool))
            elif validation is None:
                trainer.run_on_own(hold_out(y, groups, self.seed_))
            else:
                trainer.run_against(Feed(*validation, self.inputs_, device, dtype, spare_bytes(device) // 4))
        self.network_, self.losses_ = network.cpu(), trainer.losses
        self.layout_: dict[str, Any] = {}
        self.params_ |= asdict(recipe) | trainer.history() | {"precision": str(dtype).removeprefix("torch.")}
        if trainer.has_sampled:
            share = f"{recipe.gradient_share:.1%} of a large step's instances"
            self.params_["cap_gradient"] = f"sampled from {share}, and at least {FEWEST_SAMPLED:,}"

    def _recipe(self, sizes: np.ndarray) -> Recipe:
        settings = {field.name: getattr(self, field.name) for field in fields(Recipe)}
        typed = {name: value for name, value in settings.items() if value is not None}
        if self.scaling is None:
            typed["soft_clip"] = 0.0
        return Recipe(**typed) if self.protocol == "paper" else standard_recipe(sizes, typed)

    def _scores(self, bags: Bags) -> np.ndarray:
        return np.array([logits.numpy() for _, logits in self._outputs(bags)], dtype=np.float64)

    def _instance_scores(self, bags: Bags) -> list[np.ndarray]:
        return [self.network_.instance_scores(values).numpy() for values, _ in self._outputs(bags)]

    def _outputs(self, bags: Bags) -> Iterator[tuple[Tensor, Tensor]]:
        """Each bag's instance values and logits. Bags go one by one, so that none can affect another."""
        device = find_device(self.device)
        network = self.network_ if device.type == "cpu" else copy.deepcopy(self.network_).to(device)
        for position in range(len(bags)):
            with torch.no_grad():
                values = instance_values(network, self.inputs_(bags[position]).to(device))
                padding = values.new_zeros((1, len(values), 1), dtype=torch.bool)
                logits = network.logits(values[None], padding)[0]
            yield values.cpu(), logits.cpu()
