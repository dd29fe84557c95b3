"""`milbench predict`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import typer

from ... import datasets
from ...datasets import Bags, Dataset, InputError
from ...methods import SkipError
from .. import estimators
from ..outputs import prepare_outputs
from ..plugins import load_plugins
from ..terminal import say, warn
from .options import Device, Plugins, Protocol, Reading, Seed, reads_data

if TYPE_CHECKING:
    from ...methods.deep.classifier import NetworkClassifier

Model = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A network kept with --save, or a CLAM checkpoint.")
]
Classes = Annotated[
    str | None,
    typer.Option(metavar="A,B", help="The classes of a CLAM checkpoint, in the order of its outputs."),
]

# The notes of the training data that `align_features` reads. A saved network keeps them.
_LAYOUT = ("feature_names", "first_index", "columns", "ignored_columns")


@reads_data
def predict(
    data: Annotated[str, typer.Argument(help="The bags to label: a name, a file or a folder.")],
    *,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The CSV table to write.")],
    train: Annotated[
        str | None, typer.Option(metavar="DATA", help="Labelled bags to learn from. --labels is theirs.")
    ] = None,
    method: Annotated[
        str | None, typer.Option(metavar="NAME", help="The method to train. By default, auto.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep the network, as safetensors.")
    ] = None,
    model: Model = None,
    classes: Classes = None,
    test_labels: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="The true labels and patients of DATA, if known.")
    ] = None,
    seed: Seed = 0,
    protocol: Protocol = "standard",
    device: Device = None,
    plugin: Plugins = None,
    reading: Reading,
) -> None:
    """Label new bags, with any method trained on --train or with the network in --model."""
    _check_choices(out, train, method, model, classes)
    load_plugins(plugin)
    tables = [Path(source, "labels.csv") for source in (data, train) if source]
    inputs = [data, train, model, reading.labels, test_labels, *tables, *(plugin or ())]
    prepare_outputs([out, save] if save else [out], inputs)
    if model:
        fitted = open_model(model, classes, device)
        bags = _read_new(data, test_labels or reading.labels, reading, _stand_in(fitted, model.name))
    else:
        spec, offered = method or "auto", {"random_state": seed, "protocol": protocol, "device": device}
        _check_method(spec, offered, save)
        known = _noted(reading.load(train))
        bags = _read_new(data, test_labels, reading, known)
        fitted = _fit(estimators.make(spec, **offered, positive=known.positive), spec, known)
        if save:
            fitted.layout_ = {key: known.notes[key] for key in _LAYOUT if key in known.notes}
    if save:
        _save(fitted, save)
    _write_predictions(fitted, bags, out)


def open_model(path: Path, classes: str | None, device: str | None) -> "NetworkClassifier":
    from ...methods.deep.storage import load_model

    names = None if classes is None else [name.strip() for name in classes.split(",")]
    return load_model(path, names).set_params(device=device or "auto")


def _check_choices(
    out: Path, train: str | None, method: str | None, model: Path | None, classes: str | None
) -> None:
    if bool(train) == bool(model):
        raise InputError("Give either --train (with --method) or --model.")
    if model and method:
        raise InputError("--method goes with --train. A --model file names its own.")
    if train and classes:
        raise InputError("--classes goes with --model. The classes of --train are its labels.")
    if out.suffix.lower() not in (".csv", ".gz", ".txt", ""):
        raise InputError(f"The predictions are a CSV table, so --out cannot end in {out.suffix}.")


def _check_method(spec: str, offered: dict[str, Any], save: Path | None) -> None:
    """Before any data is read, since a cohort takes minutes."""
    model = estimators.make(spec, **offered)
    if save:
        from ...methods.deep.classifier import NetworkClassifier

        if not isinstance(model, NetworkClassifier):
            raise InputError(f"--save keeps networks, such as clam-sb, and {spec} is not one.")


def _stand_in(model: "NetworkClassifier", name: str) -> Dataset:
    """What a saved network remembers of its training data."""
    blank = np.array([""])
    return Dataset(name, Bags([np.zeros((1, model.n_features_in_))]), blank, blank, notes=model.layout_)


def _read_new(source: str, labels: Path | None, reading: Reading, like: Dataset) -> Dataset:
    data = reading.load(source, labels=labels, positive=None, merge_patients=False, require_labels=False)
    if reading.merge_patients and data.groups is None:
        warn(f"{data.name} names no patients, so each of its bags is predicted alone. See --test-labels.")
    elif reading.merge_patients:
        data = datasets.load(data, merge_patients=True)
    return datasets.align_features(_noted(data), like)


def _noted(data: Dataset) -> Dataset:
    for message in data.notes.get("messages", ()):
        warn(f"{data.name}: {message}")
    return data


def _fit(model: Any, spec: str, data: Dataset) -> Any:
    warn(f"Training {spec} on the {len(data):,} bags of {data.name}.")
    try:
        estimators.fit(model, data.bags, data.labels, groups=data.groups)
    except SkipError as error:
        raise InputError(f"{spec} cannot handle {data.name}: {error}") from None
    return model


def _save(model: "NetworkClassifier", path: Path) -> None:
    from ...methods.deep.storage import model_bytes
    from ...report.files import replace_file

    replace_file(path, model_bytes(model))
    say(f"Saved the network to {path}.")


def _write_predictions(model: Any, data: Dataset, out: Path) -> None:
    import pandas as pd

    from ...report.tables import write_csv

    predicted, scores = estimators.predict(model, data.bags)
    names, labels = list(map(str, predicted.tolist())), list(map(str, data.labels.tolist()))
    columns: dict[str, Any] = {"bag_id": data.ids} | ({"label": labels} if any(labels) else {})
    columns["predicted"] = names
    columns |= {f"score_{name}": [float(f"{x:.7g}") for x in xs] for name, xs in scores.items()}
    write_csv(pd.DataFrame(columns), out)
    counts = ", ".join(f"{name}: {count:,}" for name, count in sorted(Counter(names).items()))
    say(f"Wrote {len(data):,} predictions to {out} ({counts}).")
