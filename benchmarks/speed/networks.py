"""CLAM training against torchmil's gated CLAM-SB, with the same layers, bags and number of epochs."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import nn

from ...datasets import Bags, Dataset, load
from ...methods.blocks.scaling import fit_scaler
from ...methods.deep.clam import CLAMSingleBranch
from ...methods.deep.inputs import Inputs
from ...methods.deep.recipe import Recipe
from ...synthetic import generate
from .harness import Comparison, MissingPeerError, timed
from .workloads import folds

Scorer = Callable[[np.ndarray], float]
Training = Callable[[Bags, np.ndarray, int], Scorer]

_PAPER = Recipe()
_INSTALL = "pip install --no-deps torchmil==1.0.2 tensordict einops tqdm orjson pyvers"
# Patches a slide, training slides, and a lesion contrast so faint that a worse fit shows in the AUC.
_COHORTS = ((1000, 48, 0.25), (10_000, 24, 0.35))
_SEEDS, _EPOCHS, _TEST_SLIDES = 4, 6, 48


def compare(small: bool) -> Iterator[Comparison]:
    try:
        from torchmil.models import CLAM_SB  # pyright: ignore[reportMissingImports]
    except ImportError:
        raise MissingPeerError("torchmil", _INSTALL) from None
    peer = partial(_train_peer, CLAM_SB)
    for patches, slides, contrast in ((100, 8, 1.0),) if small else _COHORTS:
        sizes = {"slides": slides, "test_slides": _TEST_SLIDES, "patches": patches, "features": 1024}
        splits = [
            generate("slides", seed, contrast=contrast, **sizes) for seed in range(1 if small else _SEEDS)
        ]
        yield _row(f"CLAM epoch, {patches:,} patches × 1,024", 2, splits, 1 if small else _EPOCHS, peer)
    musk = load("musk1")
    splits = [(musk.subset(train), musk.subset(test)) for train, test in folds(musk, 2 if small else 5)]
    yield _row("CLAM epoch, Musk1", 10, splits, 1 if small else 20, peer)


def _row(work: str, target: float, splits: list[Any], epochs: int, peer: Training) -> Comparison:
    results = np.mean([_measure(train, test, epochs, peer) for train, test in splits], axis=0)
    seconds, peer_seconds, auc, peer_auc = results.tolist()
    note = (
        f"Mean of {len(splits)} fits of {epochs} epochs on {len(splits[0][0])} scaled bags, with layers of "
        f"{_PAPER.hidden} and {_PAPER.attention_width}. The peer takes one bag a step, as in the paper; "
        "our batch, precision and backward pass are the standard protocol's."
    )
    return Comparison(work, "torchmil", target, seconds, peer_seconds, "AUC", auc, peer_auc, None, 0.01, note)


def _measure(train: Dataset, test: Dataset, epochs: int, peer: Training) -> list[float]:
    """Seconds an epoch, ours then the peer's, and the held-out AUCs in the same order."""
    bags = Bags(bag for bag in train.bags)  # slides are made once, outside the clock
    scaled, y = Inputs(fit_scaler(bags)), (train.labels == train.positive).astype(np.int64)
    bags = Bags(scaled(bag).numpy() for bag in bags)
    pair = np.unique(y, return_index=True)[1]
    seconds, scorers = [], []
    for training in (_train_ours, peer):
        training(bags[pair], y[pair], 1)
        taken, scorer = timed(partial(training, bags, y, epochs))
        seconds.append(taken / epochs)
        scorers.append(scorer)
    scores = [[scorer(bag) for scorer in scorers] for bag in (scaled(bag).numpy() for bag in test.bags)]
    return seconds + [
        float(roc_auc_score(test.labels == test.positive, side)) for side in np.transpose(scores)
    ]


def _train_ours(bags: Bags, y: np.ndarray, epochs: int) -> Scorer:
    model = CLAMSingleBranch(
        hidden=_PAPER.hidden,
        max_epochs=epochs,
        early_stopping=False,
        scaling=None,
        device="cpu",
        random_state=0,
    ).fit(bags, y)
    return lambda bag: model.decision_function([bag])[0]


def _train_peer(architecture: Any, bags: Bags, y: np.ndarray, epochs: int) -> Scorer:
    rng, chances = np.random.default_rng(0), 1 / np.bincount(y)[y] / 2
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        encoder = nn.Sequential(
            nn.Linear(bags.n_features, _PAPER.hidden), nn.ReLU(), nn.Dropout(_PAPER.dropout)
        )
        network = architecture(
            (bags.n_features,),
            att_dim=_PAPER.attention_width,
            k_sample=8,
            gated=True,
            feat_ext=encoder,
        )
        network.inst_loss_fn.thresh = np.inf  # its shortcut for confident instances raises a shape error
        adam = torch.optim.Adam(network.parameters(), _PAPER.learning_rate, weight_decay=_PAPER.weight_decay)
        for position in rng.choice(len(y), epochs * len(y), p=chances):
            bag = torch.from_numpy(bags[position])[None]
            present = torch.ones(bag.shape[:2], dtype=torch.bool)
            _, losses = network.compute_loss(torch.tensor([float(y[position])]), bag, present)
            adam.zero_grad()
            (0.7 * losses["BCEWithLogitsLoss"] + 0.3 * losses["InstLoss"]).backward()
            adam.step()
    network.eval().requires_grad_(False)
    return lambda bag: network(torch.from_numpy(bag)[None]).item()
