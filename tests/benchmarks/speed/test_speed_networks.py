import sys

import pytest

from milbench.benchmarks.speed import networks
from milbench.benchmarks.speed.harness import MissingPeerError


def test_both_sides_learn(monkeypatch):
    pytest.importorskip("torchmil", reason="the peer is installed for the benchmark only")
    monkeypatch.setattr(networks, "timed", lambda work: (1.0, work()))
    rows = list(networks.compare(small=True))
    assert [row.target for row in rows] == [2, 10]
    assert all(min(row.score, row.peer_score) > 0.5 for row in rows[1:])


def test_a_missing_peer_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torchmil.models", None)
    with pytest.raises(MissingPeerError, match="pip install --no-deps torchmil"):
        next(networks.compare(small=True))
