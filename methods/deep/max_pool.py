"""Max pooling."""

import torch
from torch import Tensor

from ..registry import register
from .classifier import NetworkClassifier
from .network import Network, Shape, log_odds


class MaxPooling(Network):
    """One instance speaks for the bag: the likeliest positive, or with more classes the surest of any."""

    def weights(self, values: Tensor, padding: Tensor) -> Tensor:
        odds = log_odds(self.evidence(values.detach()))
        if self.shape.positive is not None:
            odds = odds[..., self.shape.positive, None]
        best = odds.amax(dim=2, keepdim=True).masked_fill(padding, -torch.inf)
        chosen = best == best.amax(dim=1, keepdim=True)  # ties share, so that order cannot matter
        return chosen / chosen.sum(dim=1, keepdim=True)


@register(
    "max-pool",
    family="deep",
    citation="Lu et al. 2021",
    departures="Features are standardised. "
    "The standard protocol soft-clips them, and sizes the network, batch and schedule to the data.",
)
class MaxPool(NetworkClassifier):
    """A network that classifies each instance, and a bag by its strongest one."""

    def _network(self, shape: Shape) -> Network:
        return MaxPooling(shape)
