import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from milbench.datasets import DATASETS, InputError, UnavailableError, catalogue, download, load, register
from milbench.datasets.registry import Registry

# bags, positives, instances and features, as the sources' papers give them
BUNDLED = {
    "musk1": (92, 47, 476, 166),
    "musk2": (102, 39, 6598, 166),
    "elephant": (200, 100, 1391, 230),
    "ucsb-breast": (58, 26, 2002, 708),
}
DOWNLOADED = {
    "fox": (200, 100, 1320, 230),
    "tiger": (200, 100, 1220, 230),
    "corel-1000": (1000, 100, 4306, 9),
    "corel-2000": (2000, 100, 7947, 9),
    "mutagenesis": (188, 125, 1618, 10),
    "birds": (548, 197, 10232, 38),
    "news-atheism": (100, 50, 5443, 200),
    "news-graphics": (100, 50, 3094, 200),
    "news-hockey": (100, 50, 1982, 200),
}


def counts(data):
    return len(data), (data.labels == 1).sum(), data.bags.sizes.sum(), data.bags.n_features


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_sets_need_no_network(name):
    data = load(name, offline=True)
    assert counts(data) == BUNDLED[name]
    assert (data.name, data.positive, DATASETS[name].bundled) == (name, 1, True)
    assert data.credit


@pytest.mark.parametrize("name", DOWNLOADED)
def test_downloaded_sets(name, shared):
    assert counts(load(name, offline=True)) == DOWNLOADED[name]
    assert not DATASETS[name].bundled


def test_birds_instance_labels_agree_with_bag_labels(shared):
    data = load("birds", offline=True)
    holds = np.array([(bag == 1).any() for bag in data.instance_labels])
    assert holds.any() and data.labels[holds].all()


def test_digit_bags_are_positive_when_both_digits_occur():
    from sklearn.datasets import load_digits

    digit_of = {image.tobytes(): digit for image, digit in zip(*load_digits(return_X_y=True), strict=True)}
    data = load("digit-bags")
    for bag, label, marks in zip(data.bags, data.labels, data.instance_labels, strict=True):
        digits = [digit_of[image.tobytes()] for image in bag]
        assert label == ({3, 8} <= set(digits))
        assert marks.tolist() == [label and digit in (3, 8) for digit in digits]
    assert len(np.unique(data.bags.stacked(), axis=0)) == data.bags.sizes.sum()
    assert stats.ks_2samp(*(data.bags.sizes[data.labels == label] for label in (0, 1))).statistic == 0


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(InputError, match=r"Try: musk"):
        load("musk3")


def test_a_registered_function_becomes_a_named_dataset(monkeypatch):
    monkeypatch.setattr(catalogue, "DATASETS", Registry("dataset"))

    @register("mine", credit="Us")
    def mine():
        """Two small bags."""
        return load([[[0.5]], [[2.5]]], ["a", "b"])

    entry = catalogue.DATASETS["mine"]
    assert (entry.summary, entry.load().name, entry.load().credit) == ("Two small bags.", "mine", "Us")


@pytest.fixture
def remote(tmp_path, monkeypatch):
    """A server on loopback that stands in for the host of a two-bag `news-hockey`."""
    served, content, hits = tmp_path / "served", b"1,1,0.5\n1,1,1.5\n0,2,2.5\n", []
    served.mkdir()
    (served / "news.csv").write_bytes(content)

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            hits.append(self.path)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=served))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    source = download.Source(
        hashlib.sha256(content).hexdigest(), f"http://127.0.0.1:{server.server_port}/news.csv"
    )
    monkeypatch.setattr(download, "sources", lambda: {"Newsgroups11.csv": source})
    monkeypatch.setattr(download, "_retry_at", {})
    monkeypatch.setattr("pooch.os_cache", lambda _: tmp_path / "cache")
    monkeypatch.setenv("MILBENCH_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield SimpleNamespace(server=server, file=served / "news.csv", hits=hits)
    server.shutdown()
    server.server_close()


def test_a_download_happens_once(remote, tmp_path):
    assert load("news-hockey").bags.sizes.tolist() == [2, 1]
    assert len(load("news-hockey", offline=True)) == 2
    assert len(remote.hits) == 1
    assert [file.name for file in (tmp_path / "data").iterdir()] == ["Newsgroups11.csv"]


def test_offline_asks_nobody(remote):
    with pytest.raises(UnavailableError, match="downloads are turned off"):
        load("news-hockey", offline=True)
    assert not remote.hits


def test_a_wrong_checksum_is_refused_and_not_kept(remote, tmp_path):
    remote.file.write_text("1,1,9\n0,2,9\n")
    with pytest.raises(UnavailableError, match="wrong checksum"):
        load("news-hockey")
    assert not list((tmp_path / "data").iterdir())


def test_a_missing_file_is_unavailable(remote):
    remote.file.unlink()
    with pytest.raises(UnavailableError, match="404"):
        load("news-hockey")


def test_a_silent_host_is_waited_for_once(remote, monkeypatch):
    monkeypatch.setattr(download, "READ_SECONDS", 0.05)
    remote.server.shutdown()  # it still accepts connections, but no longer answers
    with pytest.raises(UnavailableError, match="cannot be reached"):
        load("news-hockey")
    monkeypatch.setattr("pooch.retrieve", lambda *_, **__: pytest.fail("asked again"))
    with pytest.raises(UnavailableError, match="cannot be reached"):
        load("news-hockey")


def test_a_read_only_folder_sends_the_download_to_the_cache(remote, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "_writable", lambda _: False)  # permissions do not bind root
    load("news-hockey")
    assert (tmp_path / "cache/Newsgroups11.csv").exists() and not (tmp_path / "data").exists()


def test_another_file_of_the_same_name_is_neither_used_nor_replaced(remote, write):
    own = write("mine", "data/Newsgroups11.csv")
    assert len(load("news-hockey")) == 2
    assert own.read_text() == "mine"
