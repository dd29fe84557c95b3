"""Estimators by family, their shared building blocks, and the registry."""

import importlib
from typing import TYPE_CHECKING, Any

from .errors import SkipError
from .registry import METHODS, create, register

if TYPE_CHECKING:
    from .bag_space.base import DistanceSVM
    from .base import BagClassifier
    from .embedded_space.base import EmbeddingSVM

__all__ = ["METHODS", "BagClassifier", "DistanceSVM", "EmbeddingSVM", "SkipError", "create", "register"]

# The base classes import scikit-learn, which takes a second that `list` and `--help` do not have.
_LAZY = {"BagClassifier": ".base", "DistanceSVM": ".bag_space.base", "EmbeddingSVM": ".embedded_space.base"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_LAZY[name], __name__), name)
