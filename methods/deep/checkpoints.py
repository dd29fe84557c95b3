"""Checkpoints written by the original CLAM, single- and multi-branch."""

import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...datasets.errors import InputError
from ...datasets.labels import positive_class
from .clam import CLAM, CLAMMultiBranch, CLAMSingleBranch
from .inputs import Inputs
from .network import Shape

# Each of our layers is these of theirs, stacked in the order of their names.
_SOURCES = {
    "encoder": r"attention_net\.0",
    "gates": r"attention_net\.[23]\.attention_[ab]\.0",
    "scorer": r"attention_net\.[23]\.attention_c",
    "classifier": r"classifiers(\.\d+)?",
    "clusters": r"instance_classifiers\.\d+",
}


def load_checkpoint(path: Path, classes: list[Any] | None = None) -> CLAM:
    """The checkpoint as a fitted classifier. `classes` names its outputs in order; by default 0, 1, ..."""
    state = _read(path)
    try:
        weights = {
            f"{layer}.{part}": _stacked(state, pattern, part, layer)
            for layer, pattern in _SOURCES.items()
            for part in ("weight", "bias")
        }
        hidden, features = weights["encoder.weight"].shape
        branches, width = weights["scorer.weight"].shape
        labels = _labels(classes, len(weights["classifier.weight"]))
        positive = positive_class(labels)
        model = (CLAMSingleBranch if branches == 1 else CLAMMultiBranch)(
            protocol="paper", scaling=None, hidden=hidden, attention_width=width
        )
        code = None if positive is None else labels.tolist().index(positive)
        network = model.build(Shape(features, hidden, width, len(labels), code))
        network.load_state_dict(weights)
    except InputError:
        raise
    except (ValueError, RuntimeError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{path} is not a usable checkpoint of CLAM with gated attention: {cause}") from None
    return model.restore(network, Inputs.unscaled(features), labels, features)


def _read(path: Path) -> dict[str, Tensor]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about pickle protocols, on files that then fail
            state = torch.load(path, map_location="cpu", weights_only=True)
    except Exception:  # a damaged pickle can raise anything
        raise InputError(
            f"{path} is neither a saved network nor a CLAM checkpoint. It is damaged, or holds objects "
            "other than tensors, which are never run."
        ) from None
    if not isinstance(state, dict):
        raise InputError(f"{path} holds a {type(state).__name__}, not the weights of a network.")
    # DataParallel puts "module." in front of whatever it wraps.
    return {
        str(name).replace("module.", ""): value for name, value in state.items() if isinstance(value, Tensor)
    }


def _stacked(state: dict[str, Tensor], pattern: str, part: str, layer: str) -> Tensor:
    names = [name for name in state if re.fullmatch(rf"{pattern}\.{part}", name)]
    if not names:
        raise ValueError(f"it has no {part} for the {layer}.")
    tensor = torch.cat([state[name] for name in sorted(names, key=lambda name: (len(name), name))])
    if not tensor.isfinite().all():
        raise ValueError("it holds NaN or infinite weights.")
    return tensor


def _labels(classes: list[Any] | None, outputs: int) -> np.ndarray:
    if outputs < 2:
        raise ValueError("it has one output, not one per class.")
    if classes is None:
        return np.arange(outputs)
    if len(classes) != outputs or len(set(classes) - {""}) != outputs:
        listed = ", ".join(map(str, classes))
        raise InputError(
            f"The checkpoint has {outputs} outputs, so it needs {outputs} distinct classes, not: {listed}."
        )
    return np.array(classes)
