"""From one row per fit to one row per dataset and method, or per replicate of a scenario."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .intervals import ALPHA, estimate, wilson
from .metrics import METRICS

TIMES = ("fit_seconds", "predict_seconds")
MEASURES = (*METRICS, *TIMES)
SUMMARY_COLUMNS = (
    *("dataset", "method", "family"),
    *(f"{metric}{suffix}" for metric in METRICS for suffix in ("", "_low", "_high", "_p")),
    *(*TIMES, "n_folds", "n_ok", "tied_with_best"),
)


@dataclass(frozen=True)
class Scores:
    """Every fit on one dataset. Each array of `values` is (folds, methods), NaN where no fit ended well.

    Repeats on a single test set are averaged into one row: they vary with the seed, not with the bags.
    """

    methods: list[str]
    families: list[str]
    values: dict[str, np.ndarray]
    n_fits: int
    n_ok: np.ndarray
    overlap: float
    bags_tested: float


def is_scenario(folds: pd.DataFrame) -> np.ndarray:
    return folds.reindex(columns=["scenario"]).fillna("").to_numpy()[:, 0] != ""


def scores_by_dataset(folds: pd.DataFrame) -> dict[str, Scores]:
    """The real datasets' fits, arranged so that a row is one fold under every method."""
    real = folds.loc[~is_scenario(folds)]
    return {str(name): _arrange(rows) for name, rows in real.groupby("dataset", sort=False)}


def summarise(folds: pd.DataFrame) -> pd.DataFrame:
    """The table `summary.csv`. A mean is empty unless every fold of the dataset has a value.

    `<metric>_low` and `<metric>_high` bound a 95% interval. `<metric>_p` is the paired test against the
    method with the highest mean, and `tied_with_best` says that it does not reject on accuracy.
    """
    parts = [_summarise_dataset(name, scores) for name, scores in scores_by_dataset(folds).items()]
    if not parts:
        return pd.DataFrame(columns=list(SUMMARY_COLUMNS))
    summary = pd.concat(parts, ignore_index=True)
    p_values = summary["accuracy_p"]
    summary["tied_with_best"] = (p_values >= ALPHA).astype("boolean").mask(p_values.isna())
    return summary.reindex(columns=SUMMARY_COLUMNS)


def scenario_table(folds: pd.DataFrame) -> pd.DataFrame:
    """The table `scenarios.csv`: one row per scenario, level, method and replicate."""
    columns = ["scenario", "parameter", "level", "method", "family", "repeat", "status", *MEASURES]
    return folds.loc[is_scenario(folds)].reindex(columns=columns).reset_index(drop=True)


def derived_tables(folds: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The tables that follow from folds.csv, by file name."""
    return {"summary.csv": summarise(folds), "scenarios.csv": scenario_table(folds)}


def _arrange(rows: pd.DataFrame) -> Scores:
    fold = rows.groupby(["repeat", "fold"]).ngroup().to_numpy()
    method, methods = pd.factorize(rows["method"])
    ok = rows["status"].to_numpy() == "ok"
    values = np.full((fold.max() + 1, len(methods), len(MEASURES)), np.nan)
    values[fold[ok], method[ok]] = rows.reindex(columns=MEASURES).astype(float).to_numpy()[ok]
    n_train, n_test = rows.reindex(columns=["n_train", "n_test"]).astype(float).mean().to_numpy()
    n_folds = len(rows["fold"].unique())
    if n_folds == 1:
        values = values.mean(axis=0, keepdims=True)
    return Scores(
        methods=methods.tolist(),
        families=rows.drop_duplicates("method")["family"].tolist(),
        values={measure: values[..., position] for position, measure in enumerate(MEASURES)},
        n_fits=int(fold.max()) + 1,
        n_ok=np.bincount(method[ok], minlength=len(methods)),
        overlap=n_test / n_train if n_train > 0 else 1 / max(n_folds - 1, 1),
        bags_tested=n_test * n_folds,
    )


def _summarise_dataset(name: str, scores: Scores) -> pd.DataFrame:
    columns = {"dataset": name, "method": scores.methods, "family": scores.families, "n_ok": scores.n_ok}
    columns["n_folds"] = scores.n_fits
    columns |= {measure: values.mean(axis=0) for measure, values in scores.values.items()}
    for metric in METRICS:
        values, means = scores.values[metric], columns[metric]
        if np.isnan(means).all():
            continue
        bounds = estimate(values, scores.overlap).interval()
        if metric == "accuracy":
            # One fold, or folds that all agree, have no spread to go by. The number of bags still limits.
            bounds = np.where(np.ptp(values, axis=0) > 1e-12, bounds, wilson(means, scores.bags_tested))
        columns[f"{metric}_low"], columns[f"{metric}_high"] = np.clip(bounds, 0, 1)
        behind = values[:, [np.nanargmax(means)]] - values
        columns[f"{metric}_p"] = _paired_p(behind, scores)
    return pd.DataFrame({"accuracy_p": np.nan} | columns)


def _paired_p(behind: np.ndarray, scores: Scores) -> np.ndarray:
    """Student's test takes a gap that is equal in every fold for certain, even one of a single bag.

    There, the sign test on the bags that make up the gap sets a floor.
    """
    p_values = estimate(behind, scores.overlap).p_value()
    floor = np.minimum(1, 2 * 0.5 ** (behind.mean(axis=0) * scores.bags_tested))
    return np.where((np.ptp(behind, axis=0) < 1e-12) & (p_values < floor), floor, p_values)
