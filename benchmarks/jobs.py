"""One fit: what a worker is asked to do, and what comes of it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from .contenders import Contender
from .digests import derive_seed, digest
from .settings import Settings
from .trials import Fold, Split, Trial


@dataclass(frozen=True)
class Task:
    """A fit without its data. `offered` holds the settings that a method gets if it has them."""

    contender: Contender
    split: Split
    fold_checksum: str
    offered: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Job:
    trial: Trial
    fold: Fold
    contender: Contender
    settings: Settings

    @cached_property
    def task(self) -> Task:
        split = self.fold.split
        offered = {
            # One seed for all methods of a fold lets them share subsamples and vocabularies.
            "random_state": derive_seed("fit", self.settings.seed, split.repeat, split.fold),
            "protocol": self.settings.protocol,
            "device": self.settings.device,
        }
        return Task(self.contender, split, self.fold.checksum, offered)

    @cached_property
    def key(self) -> str:
        """A digest of all that the result depends on."""
        offered = self.task.offered
        device = offered["device"] if self.contender.about.family == "deep" else None
        seed, protocol = offered["random_state"], offered["protocol"]
        return digest(self.fold.checksum, self.contender.fingerprint, seed, protocol, device)


@dataclass
class Outcome:
    """The result of a fit. Labels are text, and `measures` holds the metrics and times that are defined.

    `instances` has the arrays `bag_id`, `size`, `score` and, where there are any, `coords` and `attention`.
    """

    status: str
    reason: str = ""
    traceback: str = ""
    params: str = "{}"
    measures: dict[str, float] = field(default_factory=dict)
    predicted: list[str] = field(default_factory=list)
    scores: dict[str, list[float]] = field(default_factory=dict)
    instances: dict[str, np.ndarray] = field(default_factory=dict)
