"""What was skipped, failed or capped, and what the run was made from."""

import json
from collections import defaultdict

import pandas as pd

from .errors import ReportError
from .grid import Grid, method_cell, text_grid
from .published import PAPER_DATASETS
from .study import Study
from .summary import is_scenario
from .wording import MISSING, count, listing, shorten

_MOST_NAMES = 8


def statuses(study: Study) -> dict[tuple[str, str], str]:
    """For each dataset and method that was started but has no mean, the cause in one word."""
    found = {key: "unfinished" for key, result in study.results.items() if result["n_ok"] < result["n_folds"]}
    folds = study.run.folds
    for status in ("skipped", "failed"):
        found |= dict.fromkeys(_pairs(folds.loc[folds["status"] == status]), status)
    return found


def constant_fits(study: Study) -> dict[tuple[str, str], int]:
    """How many fits on real data gave one class to a whole test fold. A baseline is meant to."""
    folds = study.run.folds
    constant = folds.reindex(columns=["constant"]).isin([True])["constant"] & (folds["n_test"] != 1)
    fits = folds.loc[constant & ~folds["method"].isin(list(study.baselines)) & ~is_scenario(folds)]
    return pd.Series(_pairs(fits), dtype=object).value_counts(sort=False).to_dict()


def trouble_grid(study: Study) -> Grid:
    """Fits that did not end well, gathered by method and reason; then those that never ran."""
    folds, rows = study.run.folds, []
    for _, fits in folds.loc[folds["status"] != "ok"].groupby(["status", "method", "dataset"], sort=True):
        status, method, dataset, reason = fits.iloc[0][["status", "method", "dataset", "reason"]]
        rows.append((status, method, reason.strip(), dataset, len(fits)))
    for (dataset, method), status in statuses(study).items():
        if status == "unfinished":
            result = study.results[dataset, method]
            rows.append(
                (status, method, "The run stopped first.", dataset, result["n_folds"] - result["n_ok"])
            )
    gathered = defaultdict(dict)
    for status, method, reason, dataset, fits in rows:
        gathered[status, method, reason][dataset] = fits
    return text_grid(
        ["Method", "Status", "Fits", "On", "Reason"],
        [
            [
                method_cell(study, method),
                status,
                str(sum(where.values())),
                _names(list(where)),
                shorten(reason, 400),
            ]
            for (status, method, reason), where in gathered.items()
        ],
    )


def cap_grid(study: Study) -> Grid:
    """Subsamples and caps, which methods record in `params` under keys that start with `cap_`."""
    folds, values, where = study.run.folds, defaultdict(dict), defaultdict(dict)
    capped = folds.loc[folds["params"].str.contains('"cap_', regex=False), ["dataset", "method", "params"]]
    for dataset, method, params in capped.drop_duplicates().to_numpy():
        for key, value in _parse(params, method).items():
            if key.startswith("cap_"):
                values[method, key][str(value)] = None
                where[method, key][dataset if dataset in study.scores else dataset.partition(":")[0]] = None
    methods = defaultdict(list)
    for (method, key), seen in sorted(values.items()):
        example = next(iter(seen)) + " (varies by fit)" * (len(seen) > 1)
        cap = key.removeprefix("cap_").replace("_", " ")
        methods[cap, example, _names(list(where[method, key]))].append(method)
    return text_grid(
        ["Cap", "Value", "On", "Methods"], [[*cap, listing(names)] for cap, names in methods.items()]
    )


def constant_grid(study: Study) -> Grid:
    where = defaultdict(list)
    for (dataset, method), fits in constant_fits(study).items():
        where[method].append(
            f"{dataset} ({fits} of {count(int(study.value(dataset, method, 'n_folds')), 'fold')})"
        )
    return text_grid(
        ["Method", "On"], [[method_cell(study, method), _names(names)] for method, names in where.items()]
    )


def dataset_grid(study: Study) -> Grid:
    rows = []
    for name in study.datasets:
        about = study.run.about(name)
        sizes = [
            f"{about[key]:,}" if about.get(key) else MISSING for key in ("bags", "instances", "features")
        ]
        credit = " ".join([about.get("credit", ""), *about.get("notes", ())])
        rows.append([name, *sizes, _classes(about), design(study, name), credit])
    return text_grid(
        ["Dataset", "Bags", "Instances", "Features", "Classes", "Tested by", "Credit and notes"], rows
    )


def method_grid(study: Study) -> Grid:
    rows = []
    for method in study.by_family(list(study.family)):
        about = study.run.info["methods"].get(method, {})
        rows.append(
            [
                method_cell(study, method),
                *(about.get(key, "") for key in ("summary", "citation", "departures")),
            ]
        )
    return text_grid(["Method", "What it does", "Source", "Departures from the source"], rows)


def departures(study: Study) -> list[str]:
    """How the run as a whole differs from the paper. Each method states its own departures."""
    found = ["The paper's Text1, Text2, Speaker and Corel2 could not be obtained. Its Corel1 is corel-2000."]
    if (protocol := study.run.info["settings"].get("protocol", "standard")) != "paper":
        where = ":" if protocol == "standard" else ". Where it is standard,"
        found.append(
            f"The protocol is {protocol}{where} vocabularies and rounds are smaller than the paper's."
        )
    for dataset, folds in zip(PAPER_DATASETS, (10, 10, 2), strict=True):
        if dataset in study.scores and design(study, dataset) != f"10 × {folds} folds":
            found.append(
                f"{dataset} was tested by {design(study, dataset)}; the paper has 10 × {folds} folds."
            )
    if added := [dataset for dataset in study.counted if dataset not in PAPER_DATASETS]:
        found.append(f"The claims are also tested on data that the paper did not use: {listing(added, 12)}.")
    return [
        *found,
        "The paper leaves search grids and the scaling of instances open. Ours are the same on all data.",
    ]


def design(study: Study, dataset: str) -> str:
    """How a dataset was split, such as "10 × 10 folds"."""
    about, fits = study.run.about(dataset), len(study.scores[dataset].values["accuracy"])
    repeats = max(about.get("repeats", 1), 1)
    if about.get("design") == "test":
        return "a separate test set"
    times, folds = f"{repeats} × " * (repeats > 1), about.get("folds", fits)
    if about.get("design") == "splits":
        return times + count(folds, "given split")
    return times + count(folds, "fold") + ", grouped by patient" * bool(about.get("groups"))


def _classes(about: dict) -> str:
    classes, positive = about.get("classes", {}), about.get("positive")
    if len(classes) != 2:
        return str(len(classes) or MISSING)
    sizes = listing([f"{label} ({size:,})" for label, size in classes.items()])
    return f"{sizes}; " + ("none named positive" if positive is None else f"positive: {positive}")


def _parse(params: str, method: str) -> dict:
    try:
        return json.loads(params)
    except ValueError:
        raise ReportError(f"In folds.csv, the params of {method} are not JSON.") from None


def _pairs(fits: pd.DataFrame) -> list[tuple[str, str]]:
    return list(zip(fits["dataset"], fits["method"], strict=True))


def _names(names: list[str]) -> str:
    return listing(names, _MOST_NAMES)
