"""The forward and backward passes of one step."""

import torch
from torch import Tensor

from .dropout import NO_DROPOUT, Dropout
from .feed import Batch
from .network import Network

CHUNK_ROWS = 2048
_ROW_MULTIPLE = 128


def instance_values(
    network: Network, instances: Tensor, dropout: Dropout = NO_DROPOUT, rows: Tensor | None = None
) -> Tensor:
    """The float32 values of all instances, or of `rows`, computed in the precision of `instances`."""
    if instances.dtype == torch.float32:
        return _in_chunks(network, instances, dropout, rows)
    if rows is None:
        rows = torch.arange(len(instances), device=instances.device)
    # A bfloat16 kernel is compiled and kept for each shape, so shapes are made to recur.
    filled = torch.nn.functional.pad(rows, (0, -len(rows) % _ROW_MULTIPLE))
    with torch.autocast(instances.device.type, instances.dtype, cache_enabled=False):
        return _in_chunks(network, instances, dropout, filled)[: len(rows)].float()


def _in_chunks(network: Network, instances: Tensor, dropout: Dropout, rows: Tensor | None) -> Tensor:
    """Chunks stay in a CPU's cache. A GPU is better served by few, large products."""
    size = CHUNK_ROWS if instances.is_cpu else 32 * CHUNK_ROWS
    if rows is None:
        chunks = [slice(start, start + size) for start in range(0, len(instances), size)]
        parts = [network(instances[chunk], dropout.of(chunk)) for chunk in chunks]
    else:
        parts = [network(instances.index_select(0, chunk), dropout.of(chunk)) for chunk in rows.split(size)]
    return parts[0] if len(parts) == 1 else torch.cat(parts)


def backward(network: Network, batch: Batch, dropout: Dropout, share: float = 1.0) -> None:
    """Add the gradient of the batch's loss to the network's, going back through `share` of the instances.

    The loss always sees every instance. With a share under 1, each instance is kept with a probability
    that follows the size of its gradient, and is weighted by the inverse, so the sum is unbiased.
    """
    with torch.set_grad_enabled(share >= 1):
        values = instance_values(network, batch.instances, dropout)
    network.loss(batch.padded(values.requires_grad_()), batch.padding, batch.y).backward()
    if share >= 1:
        return
    assert values.grad is not None
    chances = _chances(values.grad.norm(dim=1), share * len(values))
    draws = torch.rand(len(values), generator=dropout.generator, device=values.device)
    rows = (draws < chances).nonzero().squeeze(1)
    if len(rows):
        gradient = values.grad[rows] / chances[rows, None]
        instance_values(network, batch.instances, dropout, rows).backward(gradient)


def _chances(sizes: Tensor, expected: float) -> Tensor:
    """Probabilities in proportion to `sizes`, at most 1, whose sum is near `expected` and not above it."""
    chances = sizes / sizes.sum().clamp(min=1e-30)
    for _ in range(4):  # what the certain instances cannot take goes to the others
        chances = (chances * (expected / chances.sum().clamp(min=1e-6))).clamp_(max=1)
    return chances
