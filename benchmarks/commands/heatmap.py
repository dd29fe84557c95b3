"""`milbench heatmap`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

import numpy as np
import typer

from ... import datasets
from ...datasets import InputError
from ..outputs import prepare_outputs
from ..plugins import load_plugins
from ..terminal import say
from .options import Device, Plugins
from .predict import Classes, Model, open_model

if TYPE_CHECKING:
    from ..patch_map import PatchMap

_FORMATS = ("png", "jpg", "jpeg", "pdf", "svg")


class _Scored(NamedTuple):
    """One bag as a model saw it."""

    title: str
    quantity: str
    values: np.ndarray
    coords: np.ndarray
    patch_size: float | None
    in_micrometres: bool


def heatmap(
    bag_file: Annotated[Path | None, typer.Argument(help="A slide's features, with coordinates.")] = None,
    *,
    out: Annotated[
        Path | None, typer.Option(metavar="PNG", help="The picture. By default, named after the bag.")
    ] = None,
    model: Model = None,
    classes: Classes = None,
    branch: Annotated[
        str | None, typer.Option(metavar="LABEL", help="Draw this class's branch, not the predicted one's.")
    ] = None,
    run: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A finished run, in place of BAG_FILE and --model.")
    ] = None,
    bag: Annotated[str | None, typer.Option(metavar="ID", help="With --run: the bag to draw.")] = None,
    method: Annotated[
        str | None, typer.Option(metavar="NAME", help="With --run: whose scores. By default, CLAM's.")
    ] = None,
    dataset: Annotated[
        str | None, typer.Option(metavar="NAME", help="With --run: the dataset, if several have the bag.")
    ] = None,
    show: Annotated[
        Literal["attention", "score"] | None,
        typer.Option(help="Where the model looked (the default, if it attends), or what each patch says."),
    ] = None,
    image: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The slide or picture to draw on.")
    ] = None,
    downsample: Annotated[
        float | None,
        typer.Option(min=0.001, max=1e6, metavar="N", help="How many times --image was reduced."),
    ] = None,
    patch_size: Annotated[
        int | None,
        typer.Option(min=1, max=10**6, metavar="N", help="A patch's side, in the units of the coordinates."),
    ] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="Rows in the table of top patches.")] = 20,
    device: Device = None,
    plugin: Plugins = None,
) -> None:
    """Draw attention over a slide, and list the top patches in a table beside the picture."""
    from ...report.files import replace_file
    from ...report.tables import write_csv
    from ..backdrop import read_backdrop

    if run and bag is not None and not (bag_file or model or classes or branch):
        name, scored = bag, _from_run(run, bag, method, dataset, show)
    elif bag_file and model and not (run or bag or method or dataset):
        load_plugins(plugin)
        name, scored = bag_file.stem, _from_file(bag_file, open_model(model, classes, device), branch, show)
    else:
        raise InputError(
            "Give either BAG_FILE and --model (with --classes, --branch), "
            "or --run and --bag (with --method, --dataset)."
        )
    out = out or Path(f"{Path(name).name}-heatmap.png")
    image_format, table = out.suffix.lower().lstrip("."), out.with_name(f"{out.stem}-top-patches.csv")
    if image_format not in _FORMATS:
        raise InputError(f"--out must end in one of {', '.join(f'.{suffix}' for suffix in _FORMATS)}.")
    patches = _patch_map(scored, patch_size)
    backdrop = read_backdrop(image, downsample, scored.in_micrometres) if image else None
    picture = patches.image_bytes(image_format, backdrop)
    prepare_outputs([out, table], inputs=[bag_file, model, image])
    replace_file(out, picture)
    write_csv(patches.top(top), table)
    say(f"{scored.title}\nWrote {out} and {table}.")


def _patch_map(scored: _Scored, patch_size: int | None) -> "PatchMap":
    from ..patch_map import PatchMap

    size = patch_size or scored.patch_size
    if not size:
        raise InputError(
            "The feature file does not say how large a patch is. Give --patch-size, in level-0 pixels "
            "(often 256 or 512). Patches may overlap or have gaps, so the coordinates cannot tell."
        )
    return PatchMap(scored.title, scored.quantity, scored.coords, scored.values, size)


def _quantity(show: str | None, attends: bool) -> str:
    if show == "attention" and not attends:
        raise InputError("This method has no attention. Use --show score.")
    return show or ("attention" if attends else "score")


def _from_run(
    folder: Path, bag_id: str, method: str | None, dataset: str | None, show: str | None
) -> _Scored:
    from ..held_out import held_out_bag

    bag = held_out_bag(folder, bag_id, method, dataset)
    title = (
        f"{bag_id}: label {bag.label}, predicted {bag.predicted}\n{bag.method}, held out in fold {bag.fold}"
    )
    quantity = _quantity(show, bag.attention is not None)
    values = bag.scores if quantity == "score" or bag.attention is None else bag.attention
    return _Scored(title, quantity, values, bag.coords, bag.patch_size, bag.in_micrometres)


def _from_file(path: Path, model: Any, branch: str | None, show: str | None) -> _Scored:
    quantity = _quantity(show, hasattr(model, "attention"))
    if branch is not None and quantity != "attention":
        raise InputError("--branch chooses among attention branches, and this map shows scores.")
    bag = datasets.read_bag(path)
    if bag.coords is None:
        raise InputError(f"{path} has no patch coordinates. Use the slide's .h5 file, which holds `coords`.")
    bags = datasets.Bags([bag.features])
    chances = model.predict_proba(bags)[0]
    title = f"{path.stem}: predicted {model.classes_[chances.argmax()]}, probability {chances.max():.4f}"
    if quantity == "score":
        (values,) = model.instance_scores(bags)
    else:
        named = {str(label): label for label in model.classes_.tolist()}
        (values,) = model.attention(bags, None if branch is None else named.get(branch, branch))
        title += "" if branch is None else f"\nBranch: {branch}"
    return _Scored(title, quantity, values, bag.coords, bag.patch_size, bag.in_micrometres)
