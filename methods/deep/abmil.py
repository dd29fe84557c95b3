"""Gated attention pooling."""

from collections.abc import Iterable
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor, nn

from ...datasets.errors import InputError
from ..registry import register
from .classifier import NetworkClassifier
from .dropout import Dropout
from .network import Network, Shape


class GatedAttention(Network):
    """Weights are a softmax over the bag of w·(tanh(Vh) ⊙ sigmoid(Uh)), with one w per branch."""

    def __init__(self, shape: Shape, branches: int = 1) -> None:
        super().__init__(shape)
        self.gates = nn.Linear(shape.hidden, 2 * shape.attention)  # V above U, so one product serves both
        self.scorer = nn.Linear(shape.attention, branches)
        # From PyTorch's smaller default, attention starts nearly flat and is slow to find a faint lesion.
        # Several branches keep that default: a bolder start can lock one onto avoiding its own lesion.
        if branches == 1:
            nn.init.xavier_normal_(self.scorer.weight)

    def heads(self, hidden: Tensor, dropout: Dropout) -> list[Tensor]:
        content, gate = self.gates(hidden).chunk(2, dim=1)
        return [self.scorer(dropout(content.tanh() * gate.sigmoid(), "gates", times=2))]

    def attention(self, values: Tensor) -> Tensor:
        """The raw attention, before the softmax: a column per branch."""
        return values[..., self.shape.classes : self.shape.classes + self.scorer.out_features]

    def weights(self, values: Tensor, padding: Tensor) -> Tensor:
        return self.attention(values).masked_fill(padding, -torch.inf).softmax(dim=1)


class AttentionClassifier(NetworkClassifier):
    """A classifier around `GatedAttention`, which can show where it looked."""

    def attention(self, bags: Iterable[Any], branch: Any = None) -> list[np.ndarray]:
        """The raw attention (before the softmax) of each instance of each bag.

        Where each class has a branch, it is that of the class `branch`, by default the predicted one.
        """
        bags, labels = self._checked(bags), self.coded_classes_.tolist()
        if branch is not None and branch not in labels:
            raise InputError(
                f"The branch {branch!r} is not among the classes: {', '.join(map(str, labels))}."
            )
        network, maps = cast(GatedAttention, self.network_), []
        for values, logits in self._outputs(bags):
            code = int(logits.argmax()) if branch is None else labels.index(branch)
            maps.append(network.attention(values).expand(-1, len(labels))[:, code].numpy().copy())
        return maps


@register(
    "abmil",
    family="deep",
    citation="Ilse, Tomczak, Welling 2018",
    departures="CLAM's layers and training, without instance clustering. Features are standardised. "
    "The standard protocol soft-clips them, and sizes the network, batch and schedule to the data.",
)
class ABMIL(AttentionClassifier):
    """Gated attention over the instances: CLAM without instance clustering."""

    def _network(self, shape: Shape) -> Network:
        return GatedAttention(shape)
