import subprocess
import sys

import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from milbench.benchmarks.contenders import contender
from milbench.benchmarks.plugins import load_plugins
from milbench.benchmarks.sources import dependencies, source_of
from milbench.datasets import InputError
from milbench.methods import METHODS, DistanceSVM, create
from milbench.report.run import read_run
from milbench.report.study import Study

VARIANT = """
from milbench.methods import register
from toy_plugin import Centroid
{imports}

@register("{name}", family="ES")
class {name}(Centroid):
    pass
"""


def test_editing_a_plugin_or_its_helper_recomputes_it_alone(study, fits, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "inner.py").write_text("SCALE = 1")
    (tmp_path / "helper.py").write_text("from parts.inner import SCALE")
    files = [tmp_path / "first.py", tmp_path / "second.py"]
    files[0].write_text(VARIANT.format(name="First", imports="import helper"))
    files[1].write_text(VARIANT.format(name="Second", imports=""))

    def refitted():
        assert not study(methods=["First", "Second"], plugins=files).errors
        return set(fits())

    assert refitted() == {"First", "Second"}
    assert refitted() == set()
    files[1].write_text(VARIANT.format(name="Second", imports="import math"))
    assert refitted() == {"Second"}
    (tmp_path / "parts" / "inner.py").write_text("SCALE = 2")
    assert refitted() == {"First"}


def test_a_method_depends_on_its_blocks_and_on_no_other_method():
    def modules(name):
        return {source.module for source in dependencies(source_of(METHODS[name].module))}

    assert {"milbench.methods.base", "milbench.methods.blocks.distances"} <= modules("chamfer-svm")
    assert modules("chamfer-svm").isdisjoint(
        METHODS[name].module for name in METHODS if name != "chamfer-svm"
    )
    assert not any("readers" in module for module in modules("chamfer-svm"))


def test_lazy_names_and_methods_used_by_name_are_dependencies(registries, tmp_path):
    path = tmp_path / "wrapper.py"
    path.write_text(
        "from milbench.methods import DistanceSVM, create\ndef inner(): return create('dbow:words=8')"
    )
    load_plugins([path])
    used = {source.module for source in dependencies(source_of("wrapper"))}
    assert {METHODS["dbow"].module, "milbench.methods.bag_space.base"} <= used
    assert METHODS["imk"].module not in used


def test_a_plugin_named_like_a_library_hides_nothing(study, tmp_path):
    (tmp_path / "json.py").write_text(VARIANT.format(name="Mine", imports="import json; json.dumps(1)"))
    assert set(study(methods="Mine", plugins=tmp_path / "json.py").folds["status"]) == {"ok"}


def test_a_broken_plugin_is_reported_while_the_rest_runs(study, tmp_path):
    (tmp_path / "broken.py").write_text("import math\nmath.sqrt(-1)\n")
    with pytest.warns(UserWarning, match="broken.py"):
        results = study(methods=["centroid", "its-method"], plugins=tmp_path / "broken.py")
    assert "math.sqrt(-1)" in results.errors["broken.py"]
    assert results.summary["method"].tolist() == ["centroid"]
    assert not study().errors


def test_an_entry_point_reaches_the_workers(processes, tmp_path, monkeypatch, toy):
    site = tmp_path / "site"
    (site / "lab-1.0.dist-info").mkdir(parents=True)
    (site / "lab-1.0.dist-info" / "METADATA").write_text("Name: lab\nVersion: 1.0\n")
    (site / "lab-1.0.dist-info" / "entry_points.txt").write_text("[milbench.plugins]\nlab = lab\n")
    (site / "lab.py").write_text(
        "from milbench.methods import register\n"
        "@register('first-label', family='baseline')\n"
        "class First:\n"
        "    def fit(self, bags, y): self.label = y[0]\n"
        "    def predict(self, bags): return [self.label] * len(bags)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(site))
    run = processes.run("--method", "first-label", "--jobs", 1)
    assert "first-label" in run.communicate(timeout=60)[0]
    assert run.returncode == 0


SCRIPT = """
import sys
import numpy as np
from milbench import report
from milbench.benchmarks import run
from milbench.methods import EmbeddingSVM, register

report.write_report = lambda folder: None
POWER = int(sys.argv[1])

@register("powers", family="ES")
class Powers(EmbeddingSVM):
    def embed(self, bag):
        return (bag**POWER).mean(axis=0)

results = run("musk1", {"by name": "powers", "object": Powers(scaling="range")}, folds=2, jobs=1, out="out")
assert list(results.folds["status"]) == ["ok"] * 4, results.errors
"""


def test_classes_from_a_script_run_resume_and_notice_their_globals(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)

    def log(power):
        done = subprocess.run(
            [sys.executable, "script.py", power], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stderr

    assert "Running 4 fits" in log("1")
    assert "All 4 fits are saved already" in log("1")
    assert "Running 4 fits" in log("2")


def test_any_scikit_learn_estimator_will_do(study):
    means = FunctionTransformer(lambda bags: [bag.mean(axis=0) for bag in bags])
    search = GridSearchCV(make_pipeline(means, LogisticRegression()), {"logisticregression__C": [2]}, cv=2)
    results = study(methods={"mine": search}, out=None)
    assert set(results.folds["params"]) == {'{"logisticregression__C": 2}'}
    assert (results.predictions["score_0"] + results.predictions["score_1"]).round(5).eq(1).all()
    assert results.folder is None and not hasattr(search, "best_params_")


def test_an_objects_settings_are_part_of_its_fingerprint():
    first, same, other = (contender(LogisticRegression(C=C)).fingerprint for C in (1.0, 1.0, 2.0))
    assert first == same != other


def test_objects_need_distinct_names(study):
    with pytest.raises(InputError, match="Two methods are named 'LogisticRegression'"):
        study(methods=[LogisticRegression(), LogisticRegression(C=2)])
    with pytest.raises(InputError, match="estimator object"):
        study(methods=LogisticRegression)


def test_objects_are_named_and_placed_by_what_they_are():
    class Mine(DistanceSVM):
        pass

    assert contender(create("dbow", words=8)).name == "dbow:words=8"
    assert [contender(model).about.family for model in (Mine(), LogisticRegression())] == ["BS", "baseline"]


def test_a_file_imported_inside_a_method_is_part_of_the_fingerprint(tmp_path, monkeypatch):
    class Late(LogisticRegression):
        def predict(self, bags):
            from late_parts import helper

            return helper.predict(bags)

    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "late_parts").mkdir()
    (tmp_path / "late_parts" / "helper.py").write_text("import late_inner")
    seen = []
    for scale in (1, 1, 2):
        (tmp_path / "late_inner.py").write_text(f"SCALE = {scale}")
        seen.append(contender(Late()).fingerprint)
    assert seen[0] == seen[1] != seen[2]


def test_an_object_without_get_params_gets_the_folds_seed():
    class Plain:
        def __init__(self, random_state=None):
            self.random_state = random_state

        fit = predict = None

    assert contender(Plain()).build(random_state=7).random_state == 7
    assert contender(Plain(1)).build(random_state=7).random_state == 1


def test_an_unregistered_estimator_is_not_taken_for_a_guess(study, tmp_path):
    means = FunctionTransformer(lambda bags: [bag.mean(axis=0) for bag in bags])
    study(methods={"mine": make_pipeline(means, LogisticRegression()), "guess": "majority"})
    assert Study(read_run(tmp_path / "out")).baselines == {"guess"}


def test_the_first_fit_is_not_charged_for_starting_numba(study):
    class Witness(METHODS["simple-mi"].load()):
        def fit(self, bags, y):
            assert "numba.np.arraymath" in sys.modules  # imported by numba's first call
            return super().fit(bags, y)

    assert not study(methods=Witness()).errors
