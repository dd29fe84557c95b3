"""Citation-kNN, EM-DD and MI-SVM at one setting each, beside Weka's."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...datasets import Bags, Dataset
from ...methods import create
from ...methods.blocks.pairs import typical_squared_distance
from ...methods.blocks.preparation import prepare
from ...methods.blocks.stack import Stack
from .files import write_relational_arff
from .harness import Comparison, MissingPeerError, timed
from .workloads import Fold, cross_validate, folds, real_data

_FOLDS = 5
_COST, _WIDTH = 10, 0.25

# Weka is timed inside its own process, so its start-up, reading and just-in-time compiling are left out.
_DRIVER = """
import weka.classifiers.Classifier;
import weka.core.*;

public class Folds {
    public static void main(String[] arguments) throws Exception {
        Instances bags = new Instances(new java.io.FileReader(arguments[0]));
        bags.setClassIndex(2);
        String[] foldOf = arguments[1].split(",");
        String[] options = java.util.Arrays.copyOfRange(arguments, 3, arguments.length);
        run(bags, foldOf, "0", Classifier.forName(arguments[2], options.clone()));
        long start = System.nanoTime();
        int correct = 0;
        for (String fold : new java.util.TreeSet<>(java.util.Arrays.asList(foldOf)))
            correct += run(bags, foldOf, fold, Classifier.forName(arguments[2], options.clone()));
        System.out.println((System.nanoTime() - start) / 1e9 + " " + (double) correct / foldOf.length);
    }

    static int run(Instances bags, String[] foldOf, String fold, Classifier model) throws Exception {
        Instances train = new Instances(bags, 0);
        for (int i = 0; i < foldOf.length; i++)
            if (!foldOf[i].equals(fold)) train.add(bags.instance(i));
        model.buildClassifier(train);
        int correct = 0;
        for (int i = 0; i < foldOf.length; i++) {
            Instance bag = bags.instance(i);
            if (foldOf[i].equals(fold) && model.classifyInstance(bag) == bag.classValue()) correct++;
        }
        return correct;
    }
}
"""


def compare(small: bool) -> Iterator[Comparison]:
    weka = find_weka()
    musk, elephant = real_data("musk1", small), _without_constants(real_data("elephant", small))
    starts = round(3 * musk.bags.sizes[musk.labels == 1].mean())
    gamma = 1 / (_WIDTH * typical_squared_distance(prepare(musk.bags, "range", None)[1]))
    svm = f"C={_COST},width={_WIDTH},scaling=range"
    rbf = f"weka.classifiers.functions.supportVector.RBFKernel -G {gamma}"
    for data, specs, arguments, note in (
        (
            elephant,
            ["citation-knn:references=2,citers=4,scaling=range"],
            ["CitationKNN", "-R", "2", "-C", "4", "-H", "1"],
            "Citation-kNN has 2 references and 4 citers, on features scaled by their range.",
        ),
        (
            musk,
            [f"em-dd:starts={starts}"],
            ["MIEMDD", "-N", "1"],
            f"Weka's EM-DD starts from each instance of 3 positive bags; ours has {starts} starts.",
        ),
        (
            musk,
            [f"mi-svm:{svm}", f"mi-svm-instance:{svm}"],
            ["MISVM", "-N", "0", "-C", str(_COST), "-I", "10", "-K", rbf],
            "Weka's MISVM relabels instances, as mi-svm-instance does. The SVMs share the scaling, C, the "
            "Gaussian kernel and a limit of 10 rounds.",
        ),
    ):
        splits = folds(data, 2 if small else _FOLDS)
        peer_seconds, peer_score = _time_weka(weka, data, splits, arguments)
        for spec in specs:
            seconds, score = _time_ours(spec, data, splits)
            work, peer = f"{spec.partition(':')[0]}, {data.name}, {len(splits)} folds", f"Weka {arguments[0]}"
            yield Comparison(
                work, peer, 10, seconds, peer_seconds, score=score, peer_score=peer_score, note=note
            )


def find_weka() -> Path:
    """The jar of Weka 3.6: where WEKA_JAR says, or where Debian puts it."""
    jar = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
    if not (jar.is_file() and shutil.which("javac")):
        raise MissingPeerError(
            "Weka 3.6 with a JDK", "apt install weka default-jdk-headless (or set WEKA_JAR)"
        )
    return jar


def _without_constants(data: Dataset) -> Dataset:
    """With constant features, Weka's Citation-kNN is no better than chance."""
    varies = np.ptp(Stack.of(data.bags).instances, axis=0) > 0
    return replace(data, bags=Bags(bag[:, varies] for bag in data.bags))


def _time_ours(spec: str, data: Dataset, splits: list[Fold]) -> tuple[float, float]:
    def predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        return create(spec, random_state=0).fit(data.bags[train], data.labels[train]).predict(data.bags[test])

    predict(*splits[0])
    return timed(lambda: cross_validate(predict, data.labels, splits))


def _time_weka(jar: Path, data: Dataset, splits: list[Fold], arguments: list[str]) -> tuple[float, float]:
    fold_of = np.empty(len(data), dtype=int)
    for fold, (_, test) in enumerate(splits):
        fold_of[test] = fold
    with tempfile.TemporaryDirectory() as folder:
        driver, bags = Path(folder, "Folds.java"), Path(folder, "bags.arff")
        driver.write_text(_DRIVER)
        write_relational_arff(data, bags)
        classifier, *options = arguments
        command = ["java", "-cp", jar, driver, bags, ",".join(map(str, fold_of))]
        printed = subprocess.check_output(
            [*command, f"weka.classifiers.mi.{classifier}", *options], text=True
        )
    seconds, accuracy = printed.split()[-2:]
    return float(seconds), float(accuracy)
