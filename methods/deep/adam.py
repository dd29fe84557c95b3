"""The optimiser."""

import torch
from torch.optim.adam import adam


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
