"""What all networks share: the instance encoder, and the two steps that an aggregator fills in."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from .dropout import NO_DROPOUT, Dropout


@dataclass(frozen=True)
class Shape:
    """The sizes of a network. `positive` is the positive class's code, if there is one."""

    features: int
    hidden: int
    attention: int
    classes: int
    positive: int | None = None


class Network(nn.Module):
    """Reduces each instance to a few values, then pools those values into the logits of its bag.

    A linear classifier of a weighted sum of instances equals the weighted sum of that classifier's
    outputs. So only the outputs are pooled, and a slide's hidden units are never all in memory at once.

    An instance's values start with its evidence, one logit per class. An aggregator writes `weights`,
    and appends whatever values that needs in `heads`. Values reach the pooling methods padded to
    (bags, instances, values), with a (bags, instances, 1) mask `padding` that is True past a bag's end.
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.encoder = nn.Linear(shape.features, shape.hidden)
        self.classifier = nn.Linear(shape.hidden, shape.classes)

    def forward(self, instances: Tensor, dropout: Dropout = NO_DROPOUT) -> Tensor:
        """(instances, features) to (instances, values)."""
        hidden = dropout(self.encoder(instances).relu_(), "hidden")
        return torch.cat([self.classifier(hidden), *self.heads(hidden, dropout)], dim=1)

    def heads(self, hidden: Tensor, dropout: Dropout) -> list[Tensor]:
        """Further values of each instance, from its hidden units."""
        return []

    def weights(self, values: Tensor, padding: Tensor) -> Tensor:
        """Each instance's share of its bag: (bags, instances, 1), or a column per class."""
        raise NotImplementedError

    def evidence(self, values: Tensor) -> Tensor:
        return values[..., : self.shape.classes]

    def logits(self, values: Tensor, padding: Tensor) -> Tensor:
        """(bags, classes)."""
        return (self.weights(values, padding) * self.evidence(values)).sum(dim=1)

    def loss(self, values: Tensor, padding: Tensor, y: Tensor) -> Tensor:
        """The training loss, as a mean over bags."""
        return cross_entropy(self.logits(values, padding), y)

    def instance_scores(self, values: Tensor) -> Tensor:
        """The log-odds that each instance of one bag gives to each class: (instances, classes)."""
        return log_odds(self.evidence(values))


def log_odds(logits: Tensor) -> Tensor:
    """Each class against the rest, along the last axis. Unlike probabilities, these never saturate."""
    best, at = logits.max(dim=-1, keepdim=True)
    others = logits.scatter(-1, at, -torch.inf)
    rest_of_best = others.logsumexp(dim=-1, keepdim=True)
    total = torch.logaddexp(best, rest_of_best)
    # Taking a class out of the total is exact enough for all but the best, which may be nearly all of it.
    return logits - (total + (others - total).exp().neg().log1p()).scatter(-1, at, rest_of_best)
