"""Networks on disk: one safetensors file that holds weights, scaling, classes and settings, and no code."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from ...datasets.errors import InputError
from ..blocks.scaling import Scaler
from ..jsonable import jsonable
from ..registry import METHODS
from .checkpoints import load_checkpoint
from .classifier import NetworkClassifier
from .inputs import Inputs
from .network import Shape

FORMAT = 1
_KEY = "milbench"


def model_bytes(model: NetworkClassifier) -> bytes:
    """The content of a fitted network's file."""
    names = [name for name, method in METHODS.items() if method.cls is type(model)]
    if not names or not isinstance(model, NetworkClassifier):
        raise InputError(f"Only registered networks can be saved, and {type(model).__name__} is not one.")
    settings = model.get_params() | {"device": "auto"}
    if isinstance(model.class_weight, dict):  # JSON keys are always text, and labels need not be
        settings["class_weight"] = list(model.class_weight.items())
    header = {
        "format": FORMAT,
        "method": names[0],
        "settings": settings,
        "shape": asdict(model.network_.shape),
        "soft_clip": model.inputs_.soft_clip,
        "classes": model.coded_classes_,
        "n_features": model.n_features_in_,
        "layout": model.layout_,
        "params": model.params_,
    }
    tensors = {f"network.{name}": tensor for name, tensor in model.network_.state_dict().items()}
    for name, array in asdict(model.inputs_.scaler).items():
        if array is not None:
            tensors[f"scaler.{name}"] = torch.from_numpy(np.ascontiguousarray(array))
    return safetensors.torch.save(tensors, {_KEY: json.dumps(header, default=jsonable)})


def save_model(model: NetworkClassifier, path: str | Path) -> None:
    """Write a fitted network to `path`."""
    Path(path).write_bytes(model_bytes(model))


def load_model(path: str | Path, classes: list[Any] | None = None) -> NetworkClassifier:
    """A fitted classifier from a saved network, or from a CLAM checkpoint whose outputs are `classes`."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"There is no model file {path}.")
    if not is_saved_model(path):
        return load_checkpoint(path, classes)
    try:
        with safe_open(path, "pt") as file:
            header = json.loads(file.metadata()[_KEY])
        if header["format"] != FORMAT:
            raise InputError(
                f"{path} has format {header['format']}, and this version reads {FORMAT}. Upgrade milbench."
            )
        model = _restored(header, safetensors.torch.load(path.read_bytes()))
    except InputError:
        raise
    except (SafetensorError, LookupError, TypeError, ValueError, RuntimeError, AttributeError) as error:
        raise InputError(f"{path} is damaged: {str(error).splitlines()[0]}") from None
    own = list(map(str, model.classes_))
    if classes is not None and list(map(str, classes)) != own:
        raise InputError(
            f"{path} names its own classes ({', '.join(own)}). --classes is for CLAM checkpoints."
        )
    return model


def is_saved_model(path: Path) -> bool:
    """By content, since the name is the user's choice. The metadata opens a safetensors header."""
    with path.open("rb") as file:
        return file.read(64)[8:].startswith(b'{"__metadata__":{"%s"' % _KEY.encode())


def _restored(header: dict[str, Any], tensors: dict[str, Tensor]) -> NetworkClassifier:
    def part(prefix: str) -> dict[str, Tensor]:
        return {
            name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)
        }

    settings = header["settings"]
    if isinstance(settings.get("class_weight"), list):
        settings["class_weight"] = dict(settings["class_weight"])
    if header["method"] not in METHODS:
        raise InputError(f"The model is a {header['method']!r} network. Give the --plugin that registers it.")
    model = METHODS[header["method"]].load()(**settings)
    scaler = Scaler(**{name: tensor.numpy() for name, tensor in part("scaler.").items()})
    inputs = Inputs(scaler, float(header["soft_clip"]))
    shape, classes = Shape(**header["shape"]), np.array(header["classes"])
    if (shape.features, shape.classes) != (inputs.width, len(classes)):
        raise ValueError("its sizes disagree.")
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise ValueError("it holds NaN or infinite values.")
    network = model.build(shape)
    network.load_state_dict(part("network."))
    model.restore(network, inputs, classes, header["n_features"])
    model.params_, model.layout_ = header["params"], header["layout"]
    return model
