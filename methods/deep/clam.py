"""CLAM: gated attention, with the most and least attended instances held apart."""

from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot, softplus

from ..registry import register
from .abmil import AttentionClassifier, GatedAttention
from .dropout import Dropout
from .network import Network, Shape


class ClusteredAttention(GatedAttention):
    """Adds a two-way head per class, trained on the instances at either end of the attention."""

    def __init__(self, shape: Shape, branches: int, k: int, bag_weight: float, subtyping: bool) -> None:
        super().__init__(shape, branches)
        self.k, self.bag_weight, self.subtyping = k, bag_weight, subtyping
        self.clusters = nn.Linear(shape.hidden, 2 * shape.classes)  # class c has rows 2c and 2c + 1

    def heads(self, hidden: Tensor, dropout: Dropout) -> list[Tensor]:
        return [*super().heads(hidden, dropout), self.clusters(hidden)]

    def loss(self, values: Tensor, padding: Tensor, y: Tensor) -> Tensor:
        clustering = self.clustering_loss(values, padding, y)
        return torch.lerp(clustering, super().loss(values, padding, y), self.bag_weight)

    def clustering_loss(self, values: Tensor, padding: Tensor, y: Tensor) -> Tensor:
        """The smooth SVM loss, which for two outputs and a target t = ±1 is softplus(1 - t (out₁ - out₀)).

        The true class's k most attended instances have t = 1, and its k least attended t = -1. With
        `subtyping`, each other class's k most attended have t = -1.
        """
        classes = self.shape.classes
        ends, shares = self._ends(self.attention(values.detach()), padding)
        outputs = values[..., -2 * classes :].gather(1, ends.expand(-1, -1, classes).repeat_interleave(2, 2))
        margins = outputs[..., 1::2] - outputs[..., ::2]

        true = one_hot(y, classes).unsqueeze(1).to(values.dtype)
        top = bottom = shares * true / 2
        if self.subtyping:
            top, bottom = (top + shares * (1 - true)) / classes, bottom / classes
        top_target = (2 * true - 1).expand_as(top)
        targets = torch.cat([top_target, -torch.ones_like(bottom)], dim=1)
        return (softplus(1 - targets * margins) * torch.cat([top, bottom], dim=1)).sum() / len(y)

    def _ends(self, attention: Tensor, padding: Tensor) -> tuple[Tensor, Tensor]:
        """The positions of the k most, then the k least attended instances, and each rank's share of an end.

        A bag of n < 2k instances shares each end among n // 2 of them, so that the ends never overlap.
        """
        order = attention.masked_fill(padding, -torch.inf).argsort(dim=1, descending=True)
        sizes = (~padding).sum(dim=1, keepdim=True)
        ranks = torch.arange(min(self.k, order.shape[1]), device=order.device).view(1, -1, 1)
        from_last = (sizes - 1 - ranks).clamp_(min=0).expand(-1, -1, order.shape[2])
        counts = (sizes // 2).clamp_(max=self.k)
        ends = torch.cat([order[:, : ranks.shape[1]], order.gather(1, from_last)], dim=1)
        return ends, (ranks < counts) / counts.clamp(min=1)


class CLAM(AttentionClassifier):
    """The settings that both forms of CLAM add.

    Settings:
        k: the instances taken from each end of the attention.
        bag_weight: the bag loss's share of the loss; instance clustering has the rest.
        subtyping: whether the classes exclude one another. By default, when there are more than two.
    """

    k: int = 8
    bag_weight: float = 0.7
    subtyping: bool | None = None

    choices: ClassVar[dict[str, tuple[Any, ...]]] = {"subtyping": (None, True, False)}
    counts = ("k",)
    limits: ClassVar[dict[str, float]] = AttentionClassifier.limits | {"bag_weight": 1}

    def _clustered(self, shape: Shape, branches: int) -> Network:
        subtyping = shape.classes > 2 if self.subtyping is None else self.subtyping
        return ClusteredAttention(shape, branches, self.k, self.bag_weight, subtyping)


@register(
    "clam-sb",
    family="deep",
    citation="Lu et al. 2021",
    departures="A bag of n < 16 instances clusters n // 2 from each end. Features are standardised. "
    "The standard protocol soft-clips them, and sizes the network, batch and schedule to the data.",
)
class CLAMSingleBranch(CLAM):
    """CLAM with one attention branch: gated attention and instance clustering."""

    def _network(self, shape: Shape) -> Network:
        return self._clustered(shape, branches=1)


@register(
    "clam-mb",
    family="deep",
    citation="Lu et al. 2021",
    departures="A bag of n < 16 instances clusters n // 2 from each end. Features are standardised. "
    "The standard protocol soft-clips them, and sizes the network, batch and schedule to the data.",
)
class CLAMMultiBranch(CLAM):
    """CLAM with an attention branch and a classifier for each class."""

    def _network(self, shape: Shape) -> Network:
        return self._clustered(shape, branches=shape.classes)
