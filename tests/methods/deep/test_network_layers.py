"""The networks against their definitions, written out one bag at a time."""

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy, linear

from milbench.datasets import Bags
from milbench.methods import create
from milbench.methods.deep import passes
from milbench.methods.deep.adam import Adam
from milbench.methods.deep.dropout import Dropout
from milbench.methods.deep.feed import Feed
from milbench.methods.deep.inputs import Inputs
from milbench.methods.deep.network import Shape, log_odds
from milbench.methods.deep.passes import backward, instance_values

SIZES = (1, 2, 3, 7, 15, 16, 17, 40)


def make(spec, classes, sizes=SIZES, dtype=torch.float32):
    rng = np.random.default_rng(0)
    bags = Bags(rng.normal(0, 2, (size, 5)).astype(np.float32) for size in sizes)
    y = np.arange(len(bags)) % classes
    network = create(spec).build(Shape(5, 12, 6, classes, 1 if classes == 2 else None), seed=1)
    batch = Feed(bags, y, Inputs.unscaled(5), torch.device("cpu"), dtype, 0).batch(np.arange(len(bags)))
    return network, [torch.from_numpy(bag) for bag in bags], batch


def smooth_svm(outputs, target):
    wrong = torch.tensor([float(target), 1.0 - target])
    return cross_entropy(outputs + wrong, torch.full((len(outputs),), target))


def clam_loss(network, bag, label, subtyping):
    classes = network.shape.classes
    hidden = network.encoder(bag).relu()
    (v, u), (v_bias, u_bias) = network.gates.weight.chunk(2), network.gates.bias.chunk(2)
    attention = network.scorer(linear(hidden, v, v_bias).tanh() * linear(hidden, u, u_bias).sigmoid())
    k, logits, clustering = min(8, len(bag) // 2), [], 0
    for c in range(classes):
        branch = attention[:, c if attention.shape[1] > 1 else 0]
        logits.append(network.classifier(branch.softmax(0) @ hidden)[c])
        outputs = network.clusters(hidden)[:, 2 * c : 2 * c + 2]
        top, bottom = outputs[branch.topk(k).indices], outputs[(-branch).topk(k).indices]
        if k and c == label:
            clustering += (smooth_svm(top, 1) + smooth_svm(bottom, 0)) / 2
        elif k and subtyping:
            clustering += smooth_svm(top, 0)
    return 0.7 * cross_entropy(torch.stack(logits), label) + 0.3 * clustering / (classes if subtyping else 1)


def gradient(network):
    flat = torch.cat([weight.grad.ravel() for weight in network.parameters()])
    network.zero_grad()
    return flat


def replayable(batch, seed=0):
    return Dropout(0.25, len(batch.instances), torch.Generator().manual_seed(seed))


@pytest.mark.parametrize("subtyping", [False, True])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", ["clam-sb", "clam-mb"])
def test_a_shared_step_has_the_loss_and_gradient_of_clams_definition(name, classes, subtyping):
    network, bags, batch = make(f"{name}:subtyping={subtyping}", classes)
    losses = [clam_loss(network, bag, label, subtyping) for bag, label in zip(bags, batch.y, strict=True)]
    expected = torch.stack(losses).mean()
    expected.backward()
    expected_gradient = gradient(network)

    loss = network.loss(batch.padded(network(batch.instances)), batch.padding, batch.y)
    backward(network, batch, Dropout())
    torch.testing.assert_close(loss, expected)
    torch.testing.assert_close(gradient(network), expected_gradient)


def test_the_clustered_ends_never_overlap_even_when_attention_ties():
    network, _, batch = make("clam-sb", 2)
    ends, shares = network._ends(torch.zeros(batch.padding.shape), batch.padding)
    for size, positions, used in zip(SIZES, ends[..., 0], shares[..., 0].repeat(1, 2) > 0, strict=True):
        assert len(set(positions[used].tolist()) & set(range(size))) == 2 * min(8, size // 2)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", ["mean-pool", "max-pool"])
def test_the_pooling_baselines(name, classes):
    network, bags, batch = make(name, classes)
    pooled = network.logits(batch.padded(network(batch.instances)), batch.padding)
    for bag, logits in zip(bags, pooled, strict=True):
        hidden = network.encoder(bag).relu()
        chances = network.classifier(hidden).softmax(1)
        strongest = (chances[:, 1] if classes == 2 else chances.amax(1)).argmax()
        vector = hidden.mean(0) if name == "mean-pool" else hidden[strongest]
        torch.testing.assert_close(logits, network.classifier(vector))


@pytest.mark.parametrize("scale", [0, 1, 300])
@pytest.mark.parametrize("classes", [2, 5])
def test_log_odds_hold_far_past_saturation(classes, scale):
    logits = scale * np.random.default_rng(0).normal(size=(50, classes))
    rest = [np.logaddexp.reduce(np.delete(logits, c, axis=1), axis=1) for c in range(classes)]
    np.testing.assert_allclose(log_odds(torch.tensor(logits).float()), logits - np.transpose(rest), atol=2e-4)


def test_the_papers_network_has_the_papers_layers():
    bags = [np.eye(4, 1024), -np.eye(4, 1024)]
    model = create("clam-sb:protocol=paper,max_epochs=1").fit(bags, [0, 1])
    expected = 1025 * 512 + 2 * 513 * 256 + 257 + 513 * 2 + 2 * 513 * 2
    assert sum(weight.numel() for weight in model.network_.parameters()) == expected


@pytest.mark.parametrize(("times", "kept"), [(1, 0.75), (2, 0.75**2)])
def test_dropout_keeps_the_right_share_and_the_mean(times, kept):
    dropout = Dropout(0.25, 4000, torch.Generator().manual_seed(0))
    units = dropout(torch.ones(4000, 21), "layer", times)
    np.testing.assert_allclose((units > 0).float().mean(0), kept, atol=0.03)
    assert units.mean().item() == pytest.approx(1, abs=0.01)
    rows = torch.tensor([7, 3])
    assert torch.equal(dropout.of(rows)(torch.ones(2, 21), "layer", times), units[rows])


def test_chunks_change_nothing(monkeypatch):
    network, _, batch = make("clam-mb", 3)
    whole = instance_values(network, batch.instances, replayable(batch))
    monkeypatch.setattr(passes, "CHUNK_ROWS", 16)
    torch.testing.assert_close(instance_values(network, batch.instances, replayable(batch)), whole)


@pytest.mark.parametrize("name", ["clam-sb", "mean-pool", "max-pool"])
def test_the_sampled_gradient_is_unbiased(name):
    network, _, batch = make(name, 2, sizes=(200, 120))
    dropout = replayable(batch)
    backward(network, batch, dropout)
    exact, samples = gradient(network), []
    for _ in range(400):
        backward(network, batch, dropout, share=0.4)
        samples.append(gradient(network))
    samples = torch.stack(samples)
    error = samples.std(0).norm() / len(samples) ** 0.5
    assert (samples.mean(0) - exact).norm() <= 2 * error + 1e-5 < 0.15 * exact.norm()


def test_bfloat16_gives_nearly_the_same_gradient():
    gradients = []
    for dtype in (torch.float32, torch.bfloat16):
        network, _, batch = make("abmil", 2, dtype=dtype)
        backward(network, batch, replayable(batch))
        gradients.append(gradient(network))
    assert 0 < (gradients[0] - gradients[1]).norm() < 0.05 * gradients[0].norm()


def test_adam_equals_pytorchs():
    (ours, _, batch), (theirs, _, _) = make("abmil", 2), make("abmil", 2)
    adam, reference = Adam(ours, 0.01), torch.optim.Adam(theirs.parameters(), 1e-2, weight_decay=0.01)
    for _ in range(5):
        for network in (ours, theirs):
            backward(network, batch, Dropout())
        adam.step(1e-2)
        reference.step()
        reference.zero_grad()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())
