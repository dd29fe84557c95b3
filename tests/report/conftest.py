"""Made-up result folders, written as the runner writes them."""

import json

import numpy as np
import pandas as pd
import pytest

from milbench.report import published
from milbench.report.metrics import fold_metrics
from milbench.report.tables import write_csv

FAMILY = {
    **dict.fromkeys(published.INSTANCE_SPACE, "IS"),
    **dict.fromkeys(published.BAG_SPACE, "BS"),
    **dict.fromkeys(published.EMBEDDED_SPACE, "ES"),
    **{"mi-svm-instance": "IS", "migraph": "BS", "auto": "ensemble", "majority": "baseline"},
    **dict.fromkeys(("min-max", "miles", "mind", "mifv"), "ES"),
    **dict.fromkeys(("clam-sb", "clam-mb", "abmil", "max-pool"), "deep"),
}
SIZES = {
    **{"musk1": 476, "musk2": 6598, "elephant": 1391, "fox": 1320, "tiger": 1220, "ucsb-breast": 2002},
    **{"corel-2000": 7947, "corel-1000": 4306, "mutagenesis": 1618, "birds": 10232},
    **{"news-atheism": 5443, "news-graphics": 3094},
}
SWEEPS = {
    "beach": ("concepts", ["2", "3", "4"], list(FAMILY)),
    "poison": ("witnesses", ["1", "2"], list(FAMILY)),
    "witness-rate": ("rate", ["0.125", "0.25", "0.5", "1.0"], ["mi-svm", "em-dd", "emd-svm", "dbow", "auto"]),
}


class MadeUp:
    """Collects fits and predictions, then writes them as a result folder."""

    families, sizes = FAMILY, SIZES

    def __init__(self, seed=0):
        self.seed, self.rng = seed, np.random.default_rng(seed)
        self.fits, self.predictions, self.tables = [], [], {}
        self.info = {
            "format": 1,
            "commands": ["milbench run"],
            "settings": {"seed": seed, "protocol": "standard"},
        }
        self.info |= {"versions": {"numpy": "2.0"}, "machine": {"cores": 2}, "datasets": {}, "methods": {}}

    def fit(self, dataset, method, repeat=0, fold=0, **columns):
        family = FAMILY.get(method.partition(":")[0], "ES")
        self.info["methods"][method] = {"family": family, "summary": "A made-up method.", "departures": ""}
        row = {"dataset": dataset, "method": method, "family": family, "repeat": repeat, "fold": fold}
        row |= {"status": "ok", "reason": "", "params": "{}", "n_train": 90, "n_test": 10, "constant": False}
        self.fits.append(row | {"fit_seconds": 1.0, "predict_seconds": 0.0, "scenario": ""} | columns)

    def describe(self, dataset, folds, repeats, **more):
        self.info["datasets"][dataset] = {
            **{"checksum": dataset, "split_checksums": [f"{self.seed}/{folds}/{n}" for n in range(repeats)]},
            **{"folds": folds, "repeats": repeats, "design": "cv", "instances": SIZES.get(dataset, 500)},
            **{"part_of": "corel-2000" if dataset == "corel-1000" else None, "credit": "Made up."},
            **more,
        }

    def study(self, accuracy, datasets=SIZES, methods=published.FOURTEEN, seconds=None, noise=0.01):
        """`accuracy` and `seconds` are functions of the dataset and the method."""
        for dataset in datasets:
            self.describe(dataset, 10, 1)
            for method in methods:
                time = seconds(dataset, method) * self.rng.lognormal(0, 0.1) if seconds else 1.0
                for fold in range(10):
                    score = np.clip(accuracy(dataset, method) + self.rng.normal(0, noise), 0, 1)
                    self.fit(dataset, method, 0, fold, accuracy=score, auc=1 - score / 2, fit_seconds=time)
        return self

    def predicted(self, dataset, skills, classes=("normal", "tumour"), bags=40, repeats=1, ids="{:03}"):
        """Fits with predictions. Skill is the lead of the true class's score. Bag 0 fools every method."""
        codes, names = np.arange(bags) % len(classes), np.array(classes)
        sizes = {label: int((codes == code).sum()) for code, label in enumerate(classes)}
        self.describe(
            dataset, 4, repeats, bags=bags, classes=sizes, positive=classes[1] if len(sizes) == 2 else None
        )
        for (method, skill), repeat in ((item, n) for item in skills.items() for n in range(repeats)):
            scores = np.random.default_rng([repeat, int(100 * skill)]).normal(size=(bags, len(classes)))
            scores[np.arange(bags), codes] += skill
            scores[0, 0] = -20
            for fold, test in enumerate(np.array_split(np.arange(bags), 4)):
                labels, guesses = names[codes[test]], names[scores[test].argmax(axis=1)]
                columns = dict(zip(classes, scores[test].T.round(4), strict=True))
                self.fit(dataset, method, repeat, fold, **fold_metrics(labels, guesses, columns))
                table = {"dataset": dataset, "method": method, "repeat": repeat, "fold": fold}
                table |= {"bag_id": list(map(ids.format, test)), "label": labels, "predicted": guesses}
                self.predictions.append(pd.DataFrame(table | {f"score_{k}": v for k, v in columns.items()}))
        return self

    def sweeps(self, sweeps=SWEEPS):
        for name, (parameter, levels, methods) in sweeps.items():
            for step, level in enumerate(levels):
                where = {"scenario": name, "parameter": parameter, "level": level, "n_test": 100}
                for method, repeat in ((method, repeat) for method in methods for repeat in range(3)):
                    weak = FAMILY.get(method) == "IS"
                    score = (0.75 if weak else 0.99) - 0.04 * step - self.rng.uniform(0, 0.1)
                    auc = 0.5 if method == "majority" else score if weak else 1 - score
                    self.fit(f"{name}:{parameter}={level}", method, repeat, accuracy=score, auc=auc, **where)
        kinds = np.concatenate([[0, 1] * 5, [0] * 10, [0, 1] * 5, [1] * 10])
        x, y = self.rng.normal(6 * kinds, size=(2, 40))
        examples = {
            "dataset": "beach:concepts=2",
            "bag_id": np.arange(40) // 10,
            "x": x,
            "y": y,
            "kind": kinds,
        }
        self.tables["examples.csv.gz"] = pd.DataFrame(examples | {"label": np.repeat([1, 0, 1, 0], 10)})
        return self

    def slides(self, dataset, method, bag="slide"):
        """Three bags of patches whose scores find the lesion worse, better and best."""
        x, y = np.mgrid[:14, :12].reshape(2, -1)
        lesion = (np.hypot(x - 4, y - 5) < 3).astype(int)
        table = {"dataset": dataset, "method": method, "repeat": 0, "fold": 0, "x": 256 * x, "y": 256 * y}
        self.tables["instances.csv.gz"] = pd.concat(
            pd.DataFrame(
                table
                | {"bag_id": f"{bag}{n}", "label": lesion, "score": self.rng.normal(2 * n * lesion - n / 9)}
            )
            for n in range(3)
        )
        for fit in self.fits:
            if fit["dataset"] == dataset and fit["family"] in ("IS", "deep"):
                fit["instance_auc"] = self.rng.uniform(0.6, 0.9)
        return self

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "run.json").write_text(json.dumps(self.info))
        tables = {"folds.csv": pd.DataFrame(self.fits), **self.tables}
        if self.predictions:
            tables["predictions.csv.gz"] = pd.concat(self.predictions)
        for name, table in tables.items():
            write_csv(table, folder / name)
        return folder


@pytest.fixture(scope="session")
def made_up():
    return MadeUp
