"""Saved networks, and checkpoints of the original CLAM."""

import json
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
import safetensors.torch
import torch
from safetensors import safe_open
from scipy import sparse
from scipy.special import expit, softmax

from milbench.datasets import InputError, read_bag
from milbench.methods import create
from milbench.methods.deep.storage import load_model, save_model

# Written by the first release. Never regenerate it: every later release has to open it.
FORMAT_1 = Path(__file__).with_name("format-1.safetensors")
BAG = np.arange(12.0).reshape(4, 3) / 4


def fitted(name, labels, **settings):
    bags = list(np.random.default_rng(0).normal(size=(12, 5, 3)))
    return create(name, random_state=0, max_epochs=2, **settings).fit(bags, labels * (12 // len(labels)))


@pytest.mark.parametrize(
    ("name", "labels", "settings"),
    [
        ("clam-sb", ["tumour", "normal"], {"positive": "tumour"}),
        ("clam-mb", ["001", "=x", "1"], {"subtyping": False}),
        ("abmil", [True, False], {"positive": np.False_}),
        ("mean-pool", [2, -1], {"class_weight": {2: 3.0}}),
        ("max-pool", [0.5, 1.5], {"scaling": None}),
    ],
)
def test_a_saved_network_answers_exactly_as_before(tmp_path, name, labels, settings):
    model = fitted(name, labels, **settings)
    save_model(model, tmp_path / "any.name")
    loaded = load_model(tmp_path / "any.name")
    assert type(loaded) is type(model) and loaded.get_params() == model.get_params()
    assert loaded.classes_.dtype == model.classes_.dtype
    for answer in ("predict", "predict_proba", "instance_scores"):
        np.testing.assert_array_equal(getattr(loaded, answer)([BAG]), getattr(model, answer)([BAG]))


def test_the_reduction_for_text_is_saved(tmp_path):
    bags = [sparse.random_array((3, 3500), density=0.01, format="csr", rng=seed) for seed in range(6)]
    model = create("abmil:max_epochs=1").fit(bags, [0, 1] * 3)
    save_model(model, tmp_path / "m")
    np.testing.assert_allclose(
        load_model(tmp_path / "m").predict_proba(bags), model.predict_proba(bags), 1e-6
    )


def test_format_1_opens():
    model = load_model(FORMAT_1)
    assert model.classes_.tolist() == ["a", "b", "c"]
    np.testing.assert_allclose(model.predict_proba([BAG])[0], [0.065949, 0.437977, 0.496074], atol=1e-5)
    np.testing.assert_allclose(
        model.attention([BAG], "b")[0], [0.289429, 0.227446, 0.174407, 0.149673], atol=1e-5
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"format": 2}, "Upgrade"), ({"method": "mine"}, "--plugin"), ({"classes": ["a"]}, "damaged")],
)
def test_a_header_that_cannot_be_followed_is_refused(tmp_path, change, cause):
    with safe_open(FORMAT_1, "pt") as file:
        header = json.loads(file.metadata()["milbench"]) | change
    tensors = safetensors.torch.load_file(FORMAT_1)
    safetensors.torch.save_file(tensors, tmp_path / "m", {"milbench": json.dumps(header)})
    with pytest.raises(InputError, match=cause):
        load_model(tmp_path / "m")


def test_a_truncated_file_is_refused(tmp_path):
    content = FORMAT_1.read_bytes()
    for length in range(0, len(content), 97):
        (tmp_path / "m").write_bytes(content[:length])
        with pytest.raises(InputError, match="damaged"):
            load_model(tmp_path / "m")


def test_a_saved_network_keeps_its_own_classes():
    with pytest.raises(InputError, match="own classes"):
        load_model(FORMAT_1, ["x", "y", "z"])


def checkpoint(classes=2, multi=False, index=3, prefix="attention_net."):
    """Weights under the original's names, and the attention and probabilities that they define for BAG."""
    rng, state = np.random.default_rng(0), {"instance_loss_fn.labels": torch.arange(2)}

    def layer(name, inputs, outputs):
        weight, bias = rng.normal(0, 0.5, (outputs, inputs.shape[-1])), rng.normal(size=outputs)
        state[f"{name}.weight"], state[f"{name}.bias"] = (
            torch.tensor(weight).float(),
            torch.tensor(bias).float(),
        )
        return inputs @ weight.T + bias

    hidden = np.maximum(layer(f"{prefix}0", BAG, 6), 0)
    gate = expit(layer(f"{prefix}{index}.attention_b.0", hidden, 4))
    gated = np.tanh(layer(f"{prefix}{index}.attention_a.0", hidden, 4)) * gate
    attention = layer(f"{prefix}{index}.attention_c", gated, classes if multi else 1)
    slides = softmax(attention, axis=0).T @ hidden
    if multi:
        logits = np.concatenate([layer(f"classifiers.{c}", slides[c], 1) for c in range(classes)])
    else:
        logits = layer("classifiers", slides[0], classes)
    for c in range(classes):
        layer(f"instance_classifiers.{c}", hidden, 2)
    return state, attention[:, logits.argmax() if multi else 0], softmax(logits)


@pytest.mark.parametrize("prefix", ["attention_net.", "attention_net.module."])
@pytest.mark.parametrize("index", [2, 3])
@pytest.mark.parametrize(("classes", "multi"), [(2, False), (3, False), (2, True), (12, True)])
def test_every_variant_of_checkpoint_loads(tmp_path, classes, multi, index, prefix):
    state, attention, chances = checkpoint(classes, multi, index, prefix)
    torch.save(state, tmp_path / "c.pt")
    model = load_model(tmp_path / "c.pt")
    np.testing.assert_allclose(model.attention([BAG])[0], attention, atol=1e-5)
    np.testing.assert_allclose(model.predict_proba([BAG])[0], chances, atol=1e-5)


def test_a_checkpoint_from_a_gpu_loads_and_its_classes_keep_their_order(tmp_path):
    state, _, chances = checkpoint()
    torch.save(state, tmp_path / "cpu.pt")
    with zipfile.ZipFile(tmp_path / "cpu.pt") as source, zipfile.ZipFile(tmp_path / "gpu.pt", "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"X\x03\0\0\0cpu", b"X\x06\0\0\0cuda:0"))
    assert b"cuda:0" in (tmp_path / "gpu.pt").read_bytes()
    model = load_model(tmp_path / "gpu.pt", ["z", "a"])
    np.testing.assert_allclose(model.predict_proba([BAG])[0], chances[::-1], atol=1e-5)


def test_what_is_not_a_checkpoint_is_refused(tmp_path):
    class Toucher:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    state = checkpoint()[0]
    for content, classes, cause in [
        (Toucher(), None, "never run"),
        (torch.zeros(3, 3), None, "holds a Tensor"),
        ({name: value for name, value in state.items() if "attention_c" not in name}, None, "gated"),
        (state | {"classifiers.bias": torch.zeros(5)}, None, "size mismatch"),
        (state | {"classifiers.bias": torch.full((2,), torch.nan)}, None, "NaN"),
        (state, ["a", "b", "c"], "2 distinct classes"),
        (state, ["a", "a"], "2 distinct classes"),
    ]:
        torch.save(content, tmp_path / "c.pt")
        with pytest.raises(InputError, match=cause):
            load_model(tmp_path / "c.pt", classes)
    assert not (tmp_path / "ran").exists()


def test_the_published_checkpoint_gives_the_published_scores(shared):
    folder = shared / "slides" / "cptac"
    model = load_model(folder / "clam_sb_lung_demo.pt", ["LUAD", "LSCC"])
    for slide in ("C3L-01663-21", "C3L-03262-22"):
        bag = read_bag(folder / "h5_files" / f"{slide}.h5").features
        with h5py.File(folder / "attention" / f"{slide}_blockmap.h5") as stored:
            np.testing.assert_allclose(model.attention([bag])[0], stored["attention_scores"][:, 0], 0, 1e-4)
    assert model.predict_proba([bag])[0, model.classes_ == "LUAD"] == pytest.approx(0.9961814, abs=1e-6)
