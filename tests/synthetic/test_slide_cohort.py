import pickle
import tracemalloc

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import pdist

from milbench.synthetic import generate, slides


def count_regions(cells):
    image = np.zeros(cells.max(axis=0) + 1, dtype=bool)
    image[tuple(cells.T)] = True
    return ndimage.label(image, structure=np.ones((3, 3)))[1]


@pytest.mark.parametrize("classes", [2, 3])
def test_patients_have_several_slides_of_one_class_and_stay_on_one_side(classes):
    train, test = generate("slides", classes=classes, slides=36, patients=12)
    assert len(set(train.labels)) == len(set(test.labels)) == classes
    assert np.unique(train.groups, return_counts=True)[1].tolist() == [3] * 12
    assert len(set(zip(train.groups, train.labels, strict=True))) == 12
    assert not set(train.groups) & set(test.groups)


@pytest.mark.parametrize("patches", [10, 150, 2000])
def test_lesions_are_contiguous_and_cover_their_share_of_tumour_slides(patches):
    train, _ = generate("slides", patches=patches, features=2)
    assert train.positive == "tumour"
    for bag, label, mask, coords in zip(
        train.bags, train.labels, train.instance_labels, train.coords, strict=True
    ):
        cells, remainder = np.divmod(coords, train.notes["patch_size"])
        assert not remainder.any()
        assert len(np.unique(cells, axis=0)) == len(mask) == len(bag)
        assert count_regions(cells) == 1
        if label == "normal":
            assert not mask.any()
        else:
            assert 0.01 <= mask.mean() <= 0.2
            assert count_regions(cells[mask == 1]) == 1


def test_each_of_three_classes_has_a_lesion_of_its_own():
    def lesion_shifts(data):
        pairs = zip(data.bags, data.instance_labels, strict=True)
        return np.array([bag[mask == 1].mean(axis=0) - bag[mask == 0].mean(axis=0) for bag, mask in pairs])

    train, test = generate("slides", classes=3)
    classes = np.unique(train.labels)
    signatures = np.array([lesion_shifts(train)[train.labels == label].mean(axis=0) for label in classes])
    assert (classes[(lesion_shifts(test) @ signatures.T).argmax(axis=1)] == test.labels).all()


def test_slides_of_one_patient_share_a_stain():
    train, _ = generate("slides", contrast=0, features=256)
    distances = pdist([bag.mean(axis=0) for bag in train.bags])
    same_patient = pdist(np.unique(train.groups, return_inverse=True)[1][:, None]) == 0
    assert distances[same_patient].mean() < 0.7 * distances[~same_patient].mean()


def test_lazy_slides_equal_those_in_memory(monkeypatch):
    eager, _ = generate("slides", slides=6)
    monkeypatch.setattr(slides, "_VALUES_IN_MEMORY", 0)
    lazy = pickle.loads(pickle.dumps(generate("slides", slides=6)[0]))
    assert lazy.bags.is_lazy
    assert not eager.bags.is_lazy
    assert len(set(lazy.bags.checksums)) == 6
    for position in (4, 0, 4):
        np.testing.assert_array_equal(lazy.bags[position], eager.bags[position])


def test_an_eight_gigabyte_cohort_holds_one_slide_at_a_time():
    tracemalloc.start()
    try:
        train, _ = generate("slides", slides=200, test_slides=4, patches=10_000, features=1024)
        assert train.bags[7].shape == (train.bags.sizes[7], 1024)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert train.bags.sizes.sum() * 1024 * 4 > 7.5e9
    assert peak < 200e6
