"""Scenario generators and their registry."""

from .registry import SCENARIOS, Scenario, generate, register
from .sampling import Bag, sample_dataset, train_and_test
from .settings import Between

__all__ = [
    "SCENARIOS",
    "Bag",
    "Between",
    "Scenario",
    "generate",
    "register",
    "sample_dataset",
    "train_and_test",
]
