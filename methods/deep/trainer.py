"""The one training loop: class-balanced draws, Adam, and early stopping on held-out bags."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from torch.optim.adam import adam

from .dropout import Dropout
from .feed import Feed
from .network import Network
from .passes import backward, instance_values
from .recipe import Recipe


class Trainer:
    """Trains `network` on bags of `feed`, which are drawn in proportion to `weights`."""

    def __init__(self, network: Network, feed: Feed, weights: np.ndarray, recipe: Recipe, seed: int) -> None:
        self.network, self.feed, self.weights, self.recipe = network, feed, weights, recipe
        self._rng = np.random.default_rng(seed)
        self._generator = torch.Generator(feed.device).manual_seed(seed)
        self._adam = Adam(network, recipe.weight_decay)

    def run(self, train: np.ndarray, held_out: np.ndarray) -> list[float]:
        """Train until the held-out loss stops falling, and restore the best epoch. Gives each epoch's loss.

        With nothing held out, it trains for `max_epochs` and gives no losses.
        """
        recipe, losses, best = self.recipe, [], None
        for epoch in range(1, recipe.max_epochs + 1):
            self.epoch(train)
            if not len(held_out):
                continue
            losses.append(self.loss(held_out))
            stale = len(losses) - 1 - int(np.argmin(losses))
            if not stale:
                best = {name: tensor.clone() for name, tensor in self.network.state_dict().items()}
            if stale >= recipe.patience and epoch >= recipe.min_epochs:
                break
        if best is not None:
            self.network.load_state_dict(best)
        return losses

    def anneal(self, train: np.ndarray, epochs: int) -> None:
        """Go on training while the learning rate falls to zero."""
        for epoch in range(epochs):
            self.epoch(train, pace=1 - (epoch + 0.5) / epochs)

    def epoch(self, train: np.ndarray, pace: float = 1.0) -> None:
        """As many draws as there are bags in `train`, at `pace` times the learning rate."""
        weights = self.weights[train]
        draws = self._rng.choice(train, len(train), p=weights / weights.sum())
        self.network.train()
        with torch.enable_grad():
            for positions in self._steps(draws):
                batch = self.feed.batch(positions)
                dropout = Dropout(self.recipe.dropout, len(batch.instances), self._generator)
                backward(self.network, batch, dropout, self.recipe.gradient_share)
                self._adam.step(pace * self.recipe.learning_rate)
        self.network.eval()

    @torch.no_grad()
    def loss(self, positions: np.ndarray) -> float:
        """The mean cross-entropy of these bags."""
        total = 0.0
        for step in self._steps(positions):
            batch = self.feed.batch(step)
            values = batch.padded(instance_values(self.network, batch.instances))
            total += cross_entropy(
                self.network.logits(values, batch.padding), batch.y, reduction="sum"
            ).item()
        return total / len(positions) if math.isfinite(total) else math.inf

    def _steps(self, positions: np.ndarray) -> Iterator[np.ndarray]:
        return iter(np.array_split(positions, math.ceil(len(positions) / self.recipe.batch_size)))


class Adam:
    """`torch.optim.Adam`, through its functional form: the class takes a second to import a compiler."""

    def __init__(self, network: torch.nn.Module, weight_decay: float) -> None:
        self._weight_decay = weight_decay
        self._states = [
            (weight, torch.zeros_like(weight), torch.zeros_like(weight), weight.new_zeros(()))
            for weight in network.parameters()
        ]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Apply the gradients and clear them."""
        live = [(weight, weight.grad, *state) for weight, *state in self._states if weight.grad is not None]
        if not live:
            return
        weights, gradients, means, squares, counts = map(list, zip(*live, strict=True))
        adam(
            *(weights, gradients, means, squares, [], counts),
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=rate,
            weight_decay=self._weight_decay,
            eps=1e-8,
            maximize=False,
        )
        for weight in weights:
            weight.grad = None
