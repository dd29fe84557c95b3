"""Mean pooling."""

from torch import Tensor

from ..registry import register
from .classifier import NetworkClassifier
from .network import Network, Shape


class MeanPooling(Network):
    def weights(self, values: Tensor, padding: Tensor) -> Tensor:
        present = ~padding
        return present / present.sum(dim=1, keepdim=True)


@register(
    "mean-pool",
    family="deep",
    citation="Lu et al. 2021",
    departures="Features are standardised. "
    "The standard protocol soft-clips them, and sizes the network, batch and schedule to the data.",
)
class MeanPool(NetworkClassifier):
    """A network that classifies the mean of its encoded instances."""

    def _network(self, shape: Shape) -> Network:
        return MeanPooling(shape)
