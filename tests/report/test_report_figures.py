import io
from itertools import combinations

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from PIL import Image

from milbench.report.analysis import analyse
from milbench.report.figures import bars, cost, overview, ranks, scenarios, style
from milbench.report.figures.export import export
from milbench.report.figures.labels import spread
from milbench.report.instances import sample
from milbench.report.mistakes import Mistakes
from milbench.report.run import read_run
from milbench.report.study import Study


@pytest.fixture(scope="module")
def crowded(made_up, tmp_path_factory):
    """26 methods, most of them close in accuracy and in time."""
    rng = np.random.default_rng(0)
    skill = {
        method: 0.6 if family == "IS" else rng.normal(0.8, 0.01)
        for method, family in made_up.families.items()
    }
    seconds = {method: rng.lognormal(0, 1) for method in skill}
    run = made_up().study(
        lambda _, method: skill[method], methods=skill, seconds=lambda _, method: seconds[method]
    )
    return analyse(read_run(run.sweeps().write(tmp_path_factory.mktemp("crowded"))))


FIGURES = {
    "time": lambda found: cost.accuracy_against_time(found.study),
    "ranks": lambda found: ranks.critical_difference(found.study, found.study.rankings[0]),
    "accuracy": lambda found: bars.accuracy(found.study),
    "curves": lambda found: scenarios.sweep_figure(found.study, found.sweeps["witness-rate"]),
}


@pytest.mark.parametrize("name", FIGURES)
def test_no_names_overlap_or_leave_the_figure(crowded, name):
    with style.house_style():
        figure = FIGURES[name](crowded)
        FigureCanvasAgg(figure).draw()
        texts = [
            *figure.texts,
            *figure.legends[0].findobj(Text),
            *(text for axes in figure.axes for text in axes.texts),
        ]
        boxes = [(text.get_text(), text.get_window_extent()) for text in texts if text.get_text()]
    assert len(boxes) > 8
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for _, box in boxes)
    assert [(a, b) for (a, first), (b, second) in combinations(boxes, 2) if first.overlaps(second)] == []


def test_the_palette_keeps_the_picture(crowded):
    with style.house_style():
        figure = overview.families(crowded.study)
        surface = FigureCanvasAgg(figure)
        saved = np.asarray(Image.open(io.BytesIO(export(figure)[0])).convert("RGB"), dtype=int)
        surface.draw()
    errors = np.abs(saved - np.asarray(surface.buffer_rgba())[..., :3]).max(axis=2)
    assert (errors == 0).mean() > 0.98 and errors.max() < 48


@pytest.mark.parametrize("seed", range(5))
def test_spread_names_keep_their_order_and_distance(seed):
    wanted = np.random.default_rng(seed).beta(0.3, 0.3, 12)
    placed = spread(wanted, 0.07)[np.argsort(wanted)]
    assert np.diff(placed).min() >= 0.07 - 1e-9 and placed[0] >= 0 and placed[-1] <= 1 + 1e-9


def test_the_sample_map_is_the_median_bag_not_the_best(made_up, tmp_path):
    run = made_up().predicted("d", {"clam-sb": 1}).slides("d", "clam-sb")
    assert sample(Study(read_run(run.write(tmp_path)))).bag_id == "slide1"


def test_confusions_and_curves_agree_with_the_leaderboard(made_up, tmp_path):
    run = made_up().predicted("d", {"a": 1}, classes=("x", "y", "z"), bags=60, repeats=2)
    study = Study(read_run(run.write(tmp_path)))
    mistakes = Mistakes(study, "d")
    assert mistakes.confusion("a").sum(axis=1).tolist() == [40, 40, 40]
    assert mistakes.confusion("a").trace() / 120 == pytest.approx(study.value("d", "a"))
    assert mistakes.curves["a"].mean() == pytest.approx(study.value("d", "a", "auc"), abs=0.005)
