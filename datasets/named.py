"""The built-in datasets."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from .bags import Bags
from .catalogue import register
from .dataset import Dataset
from .download import fetch

MUSK = "Dietterich, Lathrop and Lozano-Pérez 1997; UCI, CC BY 4.0"
ANDREWS = "Andrews, Tsochantaridis and Hofmann 2002"
UCSB = "Gelasca et al. 2008; features by Kandemir et al. 2014"
DIGIT_PAIR, DIGIT_BAGS, DIGIT_BAG_SIZES = (3, 8), 150, (3, 7)
BROWN_CREEPER = 1


def _numbered(bags: list[np.ndarray], labels: np.ndarray) -> Dataset:
    return Dataset("", Bags(bags), labels.astype(np.int64), np.arange(1, len(bags) + 1).astype(str))


def _bundled(name: str) -> Dataset:
    with np.load(Path(__file__).with_name("bundled") / f"{name}.npz") as archive:
        instances = np.ascontiguousarray(archive["instances"], dtype=np.float64)
        return _numbered(np.split(instances, archive["sizes"].cumsum()[:-1]), archive["labels"])


def _digit_bags() -> Dataset:
    """No image is used twice, so none can stand on both sides of a split."""
    from sklearn.datasets import load_digits

    images, digits = map(np.asarray, load_digits(return_X_y=True))
    rng = np.random.RandomState(0)  # NumPy promises this stream never changes
    first, second = (iter(rng.permutation(np.flatnonzero(digits == digit))) for digit in DIGIT_PAIR)
    others = iter(rng.permutation(np.flatnonzero(~np.isin(digits, DIGIT_PAIR))))
    # Each size serves one bag of each class, so a bag's size does not tell its class.
    sizes = rng.randint(DIGIT_BAG_SIZES[0], DIGIT_BAG_SIZES[1] + 1, DIGIT_BAGS // 2).repeat(2)
    contents = [(first, second), (first, others), (first, second), (second, others)]
    members = [
        rng.permutation([next(pool) for pool in (*contents[bag % 4], *[others] * (size - 2))])
        for bag, size in enumerate(sizes)
    ]
    labels = np.array([np.isin(DIGIT_PAIR, digits[bag]).all() for bag in members])
    witnesses = [np.isin(digits[bag], DIGIT_PAIR) & label for bag, label in zip(members, labels, strict=True)]
    data = _numbered([images[bag] for bag in members], labels)
    return replace(data, instance_labels=[bag.astype(np.int8) for bag in witnesses])


def _by_bag(owners: np.ndarray, values: np.ndarray) -> list[np.ndarray]:
    return [values[owners == owner] for owner in dict.fromkeys(owners.tolist())]


def _numeric_table(file: str, bag: int, label: int, features: slice, offline: bool) -> Dataset:
    table = np.loadtxt(fetch(file, offline), delimiter=",")
    labels = np.array([rows.max() for rows in _by_bag(table[:, bag], table[:, label])])
    ids = np.array([f"{owner:.0f}" for owner in dict.fromkeys(table[:, bag].tolist())])
    return replace(_numbered(_by_bag(table[:, bag], table[:, features]), labels), ids=ids)


def _corel(classes: int, offline: bool) -> Dataset:
    from scipy.io import loadmat

    content = loadmat(fetch("imagefeatures.mat", offline))
    labels = content["L"].ravel()
    kept = labels < classes
    return _numbered([np.ascontiguousarray(bag.T) for bag in content["D"].ravel()[kept]], labels[kept])


def _mutagenesis(offline: bool) -> Dataset:
    from scipy.io.arff import loadarff

    rows, _ = loadarff(fetch("mutagenesis3_atoms.arff", offline))
    data = _numbered([np.array(bag.tolist()) for bag in rows["bag"]], rows["class"].astype(int))
    return replace(data, ids=rows["atoms_bag_id"].astype(str))


def _birds(offline: bool) -> Dataset:
    segments, species = (
        np.loadtxt(fetch(f"hja_birdsong_{part}.txt", offline), delimiter=",", skiprows=1)
        for part in ("features", "instance_labels")
    )
    lines = fetch("hja_birdsong_bag_labels.txt", offline).read_text().splitlines()[1:]
    labels = np.array([str(BROWN_CREEPER) in line.split(",")[1:] for line in lines])
    marks = np.where(species[:, 1] < 0, -1, species[:, 1] == BROWN_CREEPER).astype(np.int8)
    data = _numbered(_by_bag(segments[:, 0], segments[:, 1:]), labels)
    return replace(data, instance_labels=_by_bag(species[:, 0], marks))


for _name, _summary, _credit in [
    ("musk1", "92 molecules as bags of conformations: musk or not", MUSK),
    ("musk2", "102 molecules, with up to 1,044 conformations each", MUSK),
    ("elephant", "200 photographs as bags of segments: elephant or not", ANDREWS),
    ("ucsb-breast", "58 breast tissue images as bags of patches: malignant or benign", UCSB),
]:
    register(_name, _summary, credit=_credit)(partial(_bundled, _name))

register(
    "digit-bags",
    "150 bags of handwritten digits: positive when both a 3 and an 8 occur",
    credit="Alpaydin and Kaynak; UCI, through scikit-learn",
)(_digit_bags)

_download = partial(register, bundled=False)

for _name in ("fox", "tiger"):
    # Column 1 is an instance id, which gives the class away.
    _download(_name, f"200 photographs as bags of segments: {_name} or not", credit=ANDREWS)(
        partial(_numeric_table, f"{_name}.data", 0, -1, slice(2, -1))
    )

_download(
    "corel-1000",
    "The first 10 categories of corel-2000",
    credit="Chen and Wang 2004",
    folds=2,
    part_of="corel-2000",
)(partial(_corel, 10))
_download(
    "corel-2000",
    "2,000 photographs as bags of segments, in 20 categories",
    credit="Chen, Bi and Wang 2006",
    folds=2,
)(partial(_corel, 20))
_download(
    "mutagenesis",
    "188 molecules as bags of atoms: mutagenic or not",
    credit='Srinivasan et al.; the "atoms" version of the University of Waikato',
)(_mutagenesis)
_download(
    "birds",
    "548 recordings as bags of spectrogram segments: Brown Creeper or not",
    credit="Briggs, Fern and Raich 2012",
)(_birds)

for _topic, _number in [("atheism", 1), ("graphics", 2), ("hockey", 11)]:
    _download(
        f"news-{_topic}",
        f"100 bags of newsgroup posts: any on {_topic} or none",
        credit="Zhou, Sun and Li 2009",
    )(partial(_numeric_table, f"Newsgroups{_number}.csv", 1, 0, slice(2, None)))
