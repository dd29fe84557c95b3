import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from milbench.benchmarks import patch_map
from milbench.benchmarks.backdrop import Backdrop, read_backdrop
from milbench.benchmarks.patch_map import PatchMap
from milbench.datasets import InputError, load, write_cohort
from milbench.methods.deep.storage import load_model
from milbench.report.tables import read_csv
from milbench.synthetic import generate

MODEL = Path(__file__).parents[1] / "methods" / "deep" / "format-1.safetensors"
FEATURES = np.random.default_rng(0).normal(size=(30, 3)).astype(np.float32)
COORDS = 10 * np.column_stack(np.divmod(np.arange(30), 5))


@pytest.fixture
def slide(tmp_path):
    for name, attributes in (("slide", {"patch_size": 10}), ("bare", {}), ("stamp", {"tile_size_um": 10})):
        with h5py.File(tmp_path / f"{name}.h5", "w") as file:
            file["features"], file["coords"] = FEATURES, COORDS
            file["coords"].attrs.update(attributes)
    np.save(tmp_path / "slide.npy", FEATURES)
    Image.new("RGB", (30, 25), "green").save(tmp_path / "half.png")


def test_percentiles_count_ties_half():
    patches = PatchMap("", "score", COORDS[:4], np.array([5.0, -1, 5, 9]), 10)
    assert patches.percentiles.tolist() == [50, 12.5, 50, 87.5]
    assert patches.top(3).instance.tolist() == [3, 0, 2]


@pytest.mark.parametrize("seed", range(5))
def test_overlapping_patches_are_averaged_pixel_by_pixel(monkeypatch, seed):
    monkeypatch.setattr(patch_map, "LONG_SIDE", 60)
    rng = np.random.default_rng(seed)
    patches = PatchMap("", "score", rng.integers(-5, (60, 40), (50, 2)), rng.normal(size=50), 7)
    total, count = np.zeros((2, 40, 60))
    for (x, y), percentile in zip(patches.coords, patches.percentiles, strict=True):
        square = np.s_[max(y, 0) : y + 7, max(x, 0) : x + 7]
        total[square] += percentile
        count[square] += 1
    np.testing.assert_allclose(patches.raster((0, 0, 60, 40)), total / np.where(count, count, np.nan))


def test_the_top_patch_is_red_at_its_place_on_the_image():
    patches = PatchMap(r"$\bad{$ <b>", "attention", np.array([[0, 0], [60, 20]]), np.array([0.0, 1.0]), 20)
    canvas = FigureCanvasAgg(patches.figure(Backdrop(np.full((6, 10, 3), 255, np.uint8), 100, 60)))
    canvas.draw()
    pixels, axes = np.asarray(canvas.buffer_rgba()).astype(int), canvas.figure.axes[0]

    def redness(x, y):
        column, row = axes.transData.transform((x, y)).astype(int)
        return pixels[-row, column, 0] - pixels[-row, column, 2]

    assert redness(78, 38) > 40 > -20 > redness(10, 10) and redness(58, 30) == redness(70, 42) == 0
    assert axes.yaxis_inverted()


@pytest.mark.parametrize(
    ("arguments", "quantity", "branch"),
    [
        ("slide.h5", "attention", None),
        ("bare.h5 --patch-size 10 --branch b --image half.png --downsample 2", "attention", "b"),
        ("slide.h5 --show score", "score", None),
    ],
)
def test_a_file_is_drawn_and_its_top_patches_listed(command, slide, arguments, quantity, branch):
    assert command("heatmap", *arguments.split(), "--model", MODEL, "--top", 4, "--out", "to/map.png")[0] == 0
    model, table = load_model(MODEL), read_csv("to/map-top-patches.csv")
    (values,) = (
        model.instance_scores([FEATURES]) if quantity == "score" else model.attention([FEATURES], branch)
    )
    best = np.argsort(-values)[:4]
    np.testing.assert_array_equal(table[["x", "y"]], COORDS[best])
    np.testing.assert_allclose(table[quantity], values[best], rtol=1e-6)
    with Image.open("to/map.png") as picture:
        assert picture.format == "PNG"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("bare.h5", "--patch-size"),
        ("slide.npy", "no patch coordinates"),
        ("missing.h5", "missing.h5"),
        ("slide.h5 --branch z", "not among the classes"),
        ("slide.h5 --branch a --show score", "--branch"),
        ("slide.h5 --run folder", "Give either"),
        ("slide.h5 --image half.png", "--downsample"),
        ("stamp.h5 --image half.png", "micrometres"),
        ("slide.h5 --image bare.h5", "bare.h5"),
        ("slide.h5 --out map.doc", "--out must end"),
        ("slide.h5 --image half.png --downsample 2 --out half.png", "overwritten"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(command, slide, tmp_path, arguments, cause):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, _, errors = command("heatmap", *arguments.split(), "--model", MODEL)
    assert status == 2 and cause in errors and len(errors.splitlines()) == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_run_gives_the_held_out_attention_of_any_bag(command, study, tmp_path):
    write_cohort(generate("slides", slides=12, patches=20)[0], tmp_path / "cohort")
    data = load(tmp_path / "cohort")
    study(tmp_path / "cohort", ["mean-pool:max_epochs=2", "clam-sb:max_epochs=2"], folds=2)
    (tmp_path / "out" / "instances.csv.gz").write_bytes(b"")  # the capped table plays no part
    folds = read_csv("out/predictions.csv.gz").set_index("bag_id").fold

    bag = data.ids[-1]
    status, output, _ = command("heatmap", "--run", "out", "--bag", bag, "--top", 1000)
    assert status == 0 and f"clam-sb:max_epochs=2, held out in fold {folds[bag].iloc[0]}" in output
    table = read_csv(f"{bag}-heatmap-top-patches.csv").sort_values("instance")
    np.testing.assert_array_equal(table[["x", "y"]], data.coords[-1])
    assert "attention" in table

    pooled = ("--method", "mean-pool:max_epochs=2", "--show", "attention")
    assert "no attention" in command("heatmap", "--run", "out", "--bag", bag, *pooled)[2]


def test_a_slide_is_read_through_openslide(shared):
    pytest.importorskip("openslide")
    path = shared / "slides" / "CMU-1-Small-Region.svs"
    backdrop = read_backdrop(path)
    assert (backdrop.width, backdrop.height, len(backdrop.pixels)) == (2220, 2967, 2000)
    assert read_backdrop(path, in_micrometres=True).width == pytest.approx(2220 * 0.499)


def test_without_openslide_the_message_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "openslide", None)
    (tmp_path / "slide.svs").touch()
    with pytest.raises(InputError, match="pip install openslide"):
        read_backdrop(tmp_path / "slide.svs")
