"""`load`: one way in for names, files, folders and Python objects."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from .catalogue import DATASETS
from .dataset import Dataset
from .errors import InputError, listing
from .labels import positive_class
from .options import Options
from .patients import merge_by_patient, with_tcga_patients
from .readers.bag_files import READERS
from .readers.cohort import CLAM_FOLDERS, read_cohort
from .readers.files import plain_name
from .readers.text import name_key


def load(
    source: Any,
    labels: Any = None,
    *,
    groups: Any = None,
    bag_column: str | int | None = None,
    label_column: str | int | None = None,
    group_column: str | int | None = None,
    instance_label_column: str | int | None = None,
    drop_columns: Iterable[str | int] = (),
    positive: Any = None,
    merge_patients: bool = False,
    skip_unusable: bool = False,
    offline: bool = False,
    require_labels: bool = True,
) -> Dataset:
    """Read a dataset, or raise `InputError` with the cause.

    Args:
        source: a name from `DATASETS`, a file, a folder of feature files, a DataFrame with one row per
            instance, or a list of (instances, features) arrays.
        labels: a table of bag ids and labels (a file, a DataFrame or a dict); for arrays, one label per bag.
        groups: for arrays, the patient of each bag.
        bag_column, label_column, group_column, instance_label_column: a name, or a number from 1. Needed
            only where the column cannot be found without doubt.
        drop_columns: columns to leave unused.
        positive: the positive one of two classes.
        merge_patients: make one bag of each patient's bags.
        skip_unusable: go on without bags that lack a label or a readable feature file.
        offline: never download.
        require_labels: if False, data without labels gets empty strings for them, and a column named
            above may be absent, the bag's aside.

    >>> load("musk1")
    Dataset('musk1', Bags(92 bags, 476 instances, 166 features))
    """
    dropped = (drop_columns,) if isinstance(drop_columns, str | int) else tuple(drop_columns or ())
    columns = (bag_column, label_column, group_column, instance_label_column)
    options = Options(*columns, dropped, positive, skip_unusable, require_labels, not require_labels)
    if isinstance(source, str | PathLike | Dataset) or hasattr(source, "columns"):
        if groups is not None:
            raise InputError("`groups` goes with a list of arrays. For a table, use `group_column`.")
        data = _read(source, labels, options, offline)
    elif isinstance(source, Iterable):
        data = _read_arrays(source, labels, groups, options)
    else:
        raise InputError(f"Cannot load a dataset from {type(source).__name__}.")
    data = with_tcga_patients(data)
    data = _noting_skipped(merge_by_patient(data) if merge_patients else data)
    if (data.labels.astype(str) == "").all():
        return data
    named = data.positive if positive is None else positive
    return replace(data, positive=positive_class(data.labels, named, data.instance_labels))


def _read(source: Any, labels: Any, options: Options, offline: bool) -> Dataset:
    if isinstance(source, Dataset):
        return _with_labels(source, labels, options)
    if not isinstance(source, str | PathLike):
        return _with_labels(_read_frame(source, _of_instances(options, labels)), labels, options)
    if isinstance(source, str) and source in DATASETS:
        return _with_labels(DATASETS[source].load(offline), labels, options)
    path = Path(source).expanduser()
    if not source or not path.exists():
        if isinstance(source, str) and path.name == source and not path.suffix:
            DATASETS.find(source)
        raise InputError(f"{source}: there is no such file or folder.")
    path = path.absolute()
    if path.is_dir() or path.suffix.lower() in READERS:
        data = read_cohort(path, labels, options)
    else:
        # Imported late, as are the other table readers: Arrow would double the time of `--help`.
        from .readers.formats import read_file

        data = _with_labels(
            read_file(Path(source).expanduser(), _of_instances(options, labels)), labels, options
        )
    return replace(data, name=_name(path), notes=data.notes | {"path": str(path)})


def _name(path: Path) -> str:
    folder = path.resolve().parent if path.resolve().name in CLAM_FOLDERS else path.resolve()
    name = folder.name if path.is_dir() else plain_name(path).stem
    # Under a catalogue's name, the report would hold the user's data against published results.
    return f"{name} (local)" if name in DATASETS else name


def _of_instances(options: Options, labels: Any) -> Options:
    """With a label table, the label column is that table's, as is a patient column given by number."""
    if labels is None:
        return options
    group = None if str(options.group_column).lstrip("-").isdigit() else options.group_column
    return replace(options, label_column=None, group_column=group, require_labels=False)


def _with_labels(data: Dataset, labels: Any, options: Options) -> Dataset:
    if labels is None:
        return data
    from .readers.instances import refuse_label_copies
    from .readers.label_table import read_labels

    of_table = replace(options, bag_column=None, instance_label_column=None, drop_columns=())
    if name_key(str(options.group_column)) == name_key(data.notes.get("columns", {}).get("group") or ""):
        of_table = replace(of_table, group_column=None)
    data = read_labels(labels, data.ids.tolist(), of_table).apply(data)
    if not data.bags.is_lazy:
        refuse_label_copies(data)
    return data


def _read_frame(frame: Any, options: Options) -> Dataset:
    from .readers.frames import read_frame
    from .readers.instance_table import table_instances
    from .readers.instances import gather

    return replace(gather(table_instances(read_frame(frame), options), options), name="table")


def _read_arrays(bags: Iterable[Any], labels: Any, groups: Any, options: Options) -> Dataset:
    from .readers.arrays import array_instances
    from .readers.instances import gather

    return replace(gather(array_instances(bags, labels, groups, options), options), name="arrays")


def _noting_skipped(data: Dataset) -> Dataset:
    """Adds to `notes["messages"]`, the sentences that a run shows and its report repeats."""
    messages = list(data.notes.get("messages", []))
    if skipped := data.notes.get("skipped"):
        messages.append(f"{len(skipped):,} unusable bags were skipped: {listing(skipped)}.")
    if ignored := data.notes.get("ignored_columns"):
        messages.append(
            f"Not used as features: {listing(f'{name} ({why})' for name, why in ignored.items())}."
        )
    return replace(data, notes=data.notes | {"messages": list(dict.fromkeys(messages))}) if messages else data
