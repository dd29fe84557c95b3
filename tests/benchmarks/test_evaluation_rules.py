from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, balanced_accuracy_score, roc_auc_score

from milbench.benchmarks import estimators
from milbench.benchmarks.settings import Settings
from milbench.benchmarks.trials import cross_validation, external_test
from milbench.datasets import Bags, InputError
from milbench.methods import create

REAL = ["simple-mi", "chamfer-svm", "mi-svm", "hbow-kmeans"]


@pytest.fixture
def data(toy):
    return toy.toy_data(np.random.default_rng(1))


def answers(results, dataset=None):
    rows = results.predictions
    rows = rows if dataset is None else rows[rows["dataset"] == dataset]
    return rows.set_index(["method", "bag_id"]).filter(regex="predicted|score_").sort_index()


def test_every_bag_is_tested_once_and_metrics_follow_from_the_predictions(study, toy):
    results = study(methods=["centroid", "dice"], repeats=2)
    tested = results.predictions.groupby(["method", "repeat"])["bag_id"].agg(sorted)
    assert tested.tolist() == [toy.toy().ids.tolist()] * 4
    assert results.predictions.groupby(["repeat", "bag_id"])["fold"].nunique().max() == 1
    assert results.predictions.groupby("bag_id")["fold"].nunique().max() == 2

    for fit in results.folds.itertuples():
        rows = results.predictions.query(
            "method == @fit.method and repeat == @fit.repeat and fold == @fit.fold"
        )
        assert fit.accuracy == pytest.approx(accuracy_score(rows["label"], rows["predicted"]))
        assert fit.balanced_accuracy == pytest.approx(
            balanced_accuracy_score(rows["label"], rows["predicted"])
        )
        if fit.method == "dice":
            assert np.isnan(fit.auc) and np.isnan(fit.instance_auc)
            continue
        assert fit.params == '{"bags": 16}'
        assert fit.auc == pytest.approx(roc_auc_score(rows["label"], rows["score_1"] - rows["score_0"]))
        if fit.repeat == 0:
            points = results.instances.query("fold == @fit.fold")
            assert fit.instance_auc == pytest.approx(roc_auc_score(points["label"], points["score"]))


def test_neither_test_labels_nor_other_test_bags_change_a_prediction(study, toy, data):
    test = toy.toy_data(np.random.default_rng(2))
    others = Bags([bag if number < 6 else 100 * bag + 7 for number, bag in enumerate(test.bags)])
    changed = replace(test, bags=others, labels=1 - test.labels)
    honest, tampered = (answers(study(data, REAL, test=bags, out=None)) for bags in (test, changed))
    untouched = honest.index.get_level_values("bag_id") < "006"
    assert untouched.sum() == 6 * len(REAL)
    pd.testing.assert_frame_equal(honest[untouched], tampered[untouched], rtol=1e-5)
    assert not honest.equals(tampered)


def test_workers_order_and_company_change_nothing(study, tmp_path, same_tables):
    methods = ["centroid", "dice", *REAL]
    one = study(methods=methods, out=tmp_path / "one", jobs=1)
    study(methods=methods, out=tmp_path / "two", jobs=2)
    same_tables(tmp_path / "one", tmp_path / "two")
    few = answers(study(methods=["faulty:fault=vandalise", "hbow-kmeans", "dice", "centroid"], out=None))
    few = few.drop("faulty:fault=vandalise")
    pd.testing.assert_frame_equal(few, answers(one).loc[few.index])


def test_label_spellings_give_equal_accuracy(study, data):
    spellings = [(0, 1), (-1, 1), (1, 2), (False, True), ("healthy", "tumour"), ("normal", "cancer")]
    variants = [
        replace(data, name=str(names), labels=np.array(names)[data.labels], positive=None)
        for names in spellings
    ]
    results = study(variants, REAL)
    assert (results.folds["status"] == "ok").all()
    for metric in ("accuracy", "auc"):
        assert results.summary.groupby("method")[metric].nunique().tolist() == [1] * len(REAL)
    positives = [about["positive"] for about in results.info["datasets"].values()]
    assert positives == ["1", "1", "2", "True", "tumour", "cancer"]


@pytest.mark.parametrize("seed", range(5))
def test_no_patient_is_on_both_sides(data, seed):
    groups = np.random.default_rng(seed).integers(0, 9, len(data))
    trial = cross_validation(replace(data, groups=groups), Settings(seed, folds=4, repeats=2), 10)
    for fold in trial.folds:
        assert set(groups[fold.split.train]).isdisjoint(groups[fold.split.test])
        assert sorted([*fold.split.train, *fold.split.test]) == list(range(len(data)))


def test_a_rare_class_means_fewer_folds_or_a_refusal(data):
    def with_positives(count):
        return cross_validation(replace(data, labels=(np.arange(24) < count).astype(int)), Settings(), 10)

    assert len(with_positives(3).folds) == 3
    assert with_positives(3).notes == ["3 folds instead of 10, because the class 1 has only 3 bags."]
    with pytest.raises(InputError, match="class 1 has only 1 bag,"):
        with_positives(1)
    with pytest.raises(InputError, match="only one class"):
        with_positives(0)


def test_the_paper_protocol_has_ten_repeats(data):
    assert len(cross_validation(data, Settings(protocol="paper"), 2).folds) == 20


def test_an_external_test_set_is_audited(data):
    words = replace(data, labels=np.array(["Normal", "Tumor"])[data.labels], positive=None)
    shouted = replace(words, labels=np.char.upper(words.labels))
    assert (
        external_test(words, shouted, Settings()).folds[0].cohorts.test.labels.tolist()
        == words.labels.tolist()
    )
    with pytest.raises(InputError, match="class 0, which the training data lacks"):
        external_test(words, data, Settings())
    with pytest.raises(InputError, match="24 patients are in both"):
        external_test(replace(data, groups=data.ids), replace(data, groups=data.ids), Settings())


def test_imported_validation_bags_reach_only_those_who_ask(study, data, tmp_path):
    class Plain:
        def fit(self, bags, y):
            self.params_ = {"train": len(bags)}

        def predict(self, bags):
            return np.zeros(len(bags), int)

    class Network(Plain):
        def fit(self, bags, y, validation=None):
            self.params_ = {"train": len(bags), "val": len(validation[0])}

    ids = pd.Series(data.ids)
    parts = {"train": ids[:18], "val": ids[18:23], "test": ids[23:]}
    (tmp_path / "splits").mkdir()
    table = pd.DataFrame({name: part.reset_index(drop=True) for name, part in parts.items()})
    table.to_csv(tmp_path / "splits" / "splits_0.csv")
    results = study(data, [Plain(), Network()], splits=tmp_path / "splits")
    assert results.folds["params"].tolist() == ['{"train": 18}', '{"train": 18, "val": 5}']
    assert results.predictions["bag_id"].tolist() == ["023", "023"]
    assert results.folds["balanced_accuracy"].isna().all()  # the fold lacks a class


def test_a_test_fold_is_scored_once(data, monkeypatch):
    model = create("majority").fit(data.bags, data.labels)
    calls, scores = [], type(model)._scores
    monkeypatch.setattr(type(model), "_scores", lambda self, bags: calls.append(1) or scores(self, bags))
    predicted, by_class = estimators.predict(model, data.bags)
    assert len(calls) == 1
    assert predicted.tolist() == model.predict(data.bags).tolist()
    assert by_class["1"].tolist() == model.decision_function(data.bags).tolist()


def test_typed_settings_win_over_the_runs():
    model = estimators.make("majority:random_state=5", random_state=1, protocol="paper", device="cpu")
    assert (model.random_state, model.protocol) == (5, "paper")
