"""The one training loop: class-balanced draws, Adam, and early stopping on held-out bags."""

import math

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from .adam import Adam
from .dropout import Dropout
from .feed import Feed
from .network import Network
from .passes import backward, instance_values
from .recipe import Recipe


class Trainer:
    """Trains `network` on bags of `feed`, which are drawn in proportion to `weights`."""

    def __init__(self, network: Network, feed: Feed, weights: np.ndarray, recipe: Recipe, seed: int) -> None:
        self.network, self.feed, self.weights, self.recipe = network, feed, weights, recipe
        self.epochs, self.has_sampled = 0, False
        self.losses: list[float] = []
        self._all = np.arange(len(weights))
        self._rng = np.random.default_rng(seed)
        self._generator = torch.Generator(feed.device).manual_seed(seed)
        self._adam = Adam(network, recipe.weight_decay)

    def run_on_own(self, held_out: np.ndarray) -> None:
        """Stop early on the feed's bags in the mask `held_out`, then give the final epochs to all bags."""
        final = int(self.recipe.final_share * self.recipe.max_epochs)
        self._until_stale(
            self._all[~held_out], self.feed, self._all[held_out], self.recipe.max_epochs - final
        )
        for epoch in range(final):
            self.epoch(self._all, pace=1 - (epoch + 0.5) / final)

    def run_against(self, validation: Feed) -> None:
        """Stop early on other bags. Their best epoch is the result: no final epochs follow."""
        self._until_stale(self._all, validation, np.arange(len(validation.bags)), self.recipe.max_epochs)

    def history(self) -> dict[str, int | None]:
        return {"epochs": self.epochs, "best_epoch": int(np.argmin(self.losses)) + 1 if self.losses else None}

    def epoch(self, train: np.ndarray, pace: float = 1.0) -> None:
        """As many draws as there are bags in `train`, at `pace` times the learning rate."""
        weights = self.weights[train]
        draws = self._rng.choice(train, len(train), p=weights / weights.sum())
        self.network.train()
        with torch.enable_grad():
            for positions in self._steps(draws):
                self._step(positions, pace)
        self.network.eval()
        self.epochs += 1
        if not all(weight.sum().isfinite() for weight in self.network.state_dict().values()):
            raise FloatingPointError(f"Training diverged in epoch {self.epochs}. Lower learning_rate.")

    def _step(self, positions: np.ndarray, pace: float) -> None:
        batch = self.feed.batch(positions)
        dropout = Dropout(self.recipe.dropout, len(batch.instances), self._generator)
        share = self.recipe.share_of(len(batch.instances))
        self.has_sampled |= share < 1
        backward(self.network, batch, dropout, share)
        self._adam.step(pace * self.recipe.learning_rate)

    def _until_stale(self, train: np.ndarray, feed: Feed, held_out: np.ndarray, limit: int) -> None:
        """Train until the held-out loss stops falling, and restore the best epoch."""
        best = None
        while self.epochs < limit:
            self.epoch(train)
            if not len(held_out):
                continue
            self.losses.append(sum(self._loss(feed, step) for step in self._steps(held_out)) / len(held_out))
            stale = len(self.losses) - 1 - np.argmin(self.losses)
            if not stale:
                best = {name: tensor.clone() for name, tensor in self.network.state_dict().items()}
            if stale >= self.recipe.patience and self.epochs >= self.recipe.min_epochs:
                break
        if best is not None:
            self.network.load_state_dict(best)

    @torch.no_grad()
    def _loss(self, feed: Feed, positions: np.ndarray) -> float:
        batch = feed.batch(positions)
        values = batch.padded(instance_values(self.network, batch.instances))
        return cross_entropy(self.network.logits(values, batch.padding), batch.y, reduction="sum").item()

    def _steps(self, positions: np.ndarray) -> list[np.ndarray]:
        return np.array_split(positions, math.ceil(len(positions) / self.recipe.batch_size))
