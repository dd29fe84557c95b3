"""One slide's features: `.h5` from CLAM, TRIDENT or STAMP, `.pt` or `.npy`."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import limits
from ..bags import LazyBag, bag_checksum
from ..errors import InputError, listing
from .files import parsing, reading

FEATURE_KEYS = ("features", "feats")


@dataclass(frozen=True)
class BagFile:
    """`features` are float32. `coords` (each patch's top left) and `patch_size` are level-0 pixels or µm."""

    features: np.ndarray
    coords: np.ndarray | None = None
    patch_size: float | None = None
    instance_labels: np.ndarray | None = None
    in_micrometres: bool = False


def read_bag(path: str | Path) -> BagFile:
    """One feature file, checked. A file in CLAM's `pt_files` gets its coordinates from `h5_files`."""
    path = Path(path)
    with reading(path):
        bag = checked_bag(path)
        twin = path.absolute().parent.with_name("h5_files") / f"{path.stem}.h5"
        if bag.coords is None and twin.is_file():
            with suppress(InputError):
                if len((whole := checked_bag(twin)).features) == len(bag.features):
                    return replace(whole, features=bag.features)
    return bag


def checked_bag(path: Path) -> BagFile:
    bag = _read(path, features_only=False)
    count = len(bag.features)
    if not np.isfinite([bag.features.min(), bag.features.max()]).all():
        raise InputError("The features hold NaN or infinite values.")
    coords, marks = bag.coords, bag.instance_labels
    if coords is not None and not _numbers_of_shape(coords, (count, 2)):
        raise InputError(f"There are {count} patches, but not {count} pairs of coordinates.")
    if marks is not None and not _numbers_of_shape(marks, (count,)):
        raise InputError(f"There are {count} patches, but not {count} instance labels.")
    return (
        bag if marks is None else replace(bag, instance_labels=np.sign(marks.astype(float)).astype(np.int8))
    )


class FileBag(LazyBag):
    """A checked feature file, read again whenever its instances are needed."""

    def __init__(self, path: Path, features: np.ndarray) -> None:
        self.path = path.absolute()
        self.shape = features.shape
        self._checksum = bag_checksum(features)
        self._stamp = _stamp(path)

    def load(self) -> np.ndarray:
        with reading(self.path):
            if _stamp(self.path) != self._stamp:
                raise InputError("The file has changed since it was checked. Run the command again.")
            return _read(self.path, features_only=True).features

    def checksum(self) -> str:
        return self._checksum


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, int(status.st_mtime)


def _numbers_of_shape(values: np.ndarray, shape: tuple[int, ...]) -> bool:
    return values.shape == shape and values.dtype.kind in "biuf" and bool(np.isfinite(values).all())


def _read(path: Path, features_only: bool) -> BagFile:
    path.stat()
    if path.suffix.lower() not in READERS:
        raise InputError(f"A feature file ends in one of {listing(READERS)}.")
    with parsing(f"a {path.suffix.lower()} file"):
        return READERS[path.suffix.lower()](path, features_only)


def _features(stored: Any) -> np.ndarray:
    """The shape is checked while the values are still on disk."""
    shape = stored.shape[1:] if len(stored.shape) == 3 and stored.shape[0] == 1 else stored.shape
    if 0 in shape:
        raise InputError(f"The bag is empty: its shape is {tuple(shape)}.")
    if len(shape) != 2 or stored.dtype.kind not in "biuf":
        raise InputError(f"Expected patches × features, but found {stored.dtype} of shape {tuple(shape)}.")
    limits.check(shape[0] * shape[1], limits.SLIDE_VALUES, "values")
    values = stored[...]
    with np.errstate(over="ignore"):
        copy = True if isinstance(values, np.memmap) else None
        return np.array(values, np.float32, order="C", copy=copy).reshape(shape)


def _from_entries(entries: Any, get: Callable[[str], Any], features_only: bool) -> BagFile:
    key = next((key for key in FEATURE_KEYS if key in entries), None)
    if key is None:
        raise InputError(
            f"There is no 'features' or 'feats' among its entries: {listing(entries) or 'none'}."
        )
    extras = {}
    for name in () if features_only else ("coords", "instance_labels"):
        if name in entries:
            limits.check(get(name).size, limits.SLIDE_VALUES, name)
            extras[name] = get(name)[...]
    return BagFile(_features(get(key)), **extras)


def _read_h5(path: Path, features_only: bool) -> BagFile:
    import h5py

    with h5py.File(path) as file:
        bag = _from_entries(file, file.__getitem__, features_only)
        if bag.coords is None:
            return bag
        attributes = {**file.attrs, **file["coords"].attrs}
        return replace(bag, patch_size=_patch_size(attributes), in_micrometres="tile_size_um" in attributes)


def _patch_size(attributes: dict[str, Any]) -> float | None:
    """TRIDENT gives it at level 0, STAMP in micrometres like its coordinates, CLAM at the patches' level."""
    sizes = [attributes.get(name) for name in ("patch_size_level0", "tile_size_um", "patch_size")]
    if sizes[2] is not None and attributes.get("patch_level", 0):
        sizes[2] = sizes[2] * np.ravel(attributes.get("downsample", 0))[0]
    size = next((float(size) for size in sizes if size), None)
    return int(size) if size and size.is_integer() else size


def _read_pt(path: Path, features_only: bool) -> BagFile:
    import torch

    def array(tensor: Any) -> np.ndarray:
        if not isinstance(tensor, torch.Tensor):
            raise InputError(f"Expected a tensor, but found {type(tensor).__name__}.")
        limits.check(tensor.numel(), limits.SLIDE_VALUES, "values")
        return (tensor.float() if tensor.is_floating_point() else tensor).detach().numpy()

    try:
        content = torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError:
        raise InputError("It holds pickled objects, which are never loaded, or is damaged.") from None
    entries = content if isinstance(content, dict) else {"features": content}
    return _from_entries(entries, lambda key: array(entries[key]), features_only)


def _read_npy(path: Path, features_only: bool) -> BagFile:
    try:
        return BagFile(_features(np.lib.format.open_memmap(path, mode="r")))
    except ValueError as error:
        if "Python objects" in str(error):
            raise InputError("It holds pickled objects, which are never loaded.") from None
        raise


# In order of preference, where a slide has several: only .h5 files always have coordinates.
READERS = {".h5": _read_h5, ".hdf5": _read_h5, ".pt": _read_pt, ".pth": _read_pt, ".npy": _read_npy}
