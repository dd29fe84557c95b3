import numpy as np
import pytest


class Sample:
    """Eight bags of four patients, as arrays and as the rows of a table."""

    header = ("bag_id", "patient", "size", "area", "count", "label")

    def __init__(self):
        rng = np.random.default_rng(0)
        self.ids = [f"mol-{number}" for number in range(8)]
        self.patients = [name for name in ("Müller", "Søren", "Ann Lee", "Zoë") for _ in range(2)]
        self.labels = ["tumör", "tumör", "normal", "normal"] * 2
        self.bags = [
            np.column_stack(
                [
                    rng.normal(size=size).round(3),
                    rng.uniform(500, 9000, size).round(2),
                    rng.integers(0, 3000, size),
                ]
            )
            for size in [2, 3] * 4
        ]
        self.rows = [
            [name, patient, f"{size:.3f}", f"{area:.2f}", f"{count:.0f}", label]
            for name, patient, label, bag in zip(self.ids, self.patients, self.labels, self.bags, strict=True)
            for size, area, count in bag
        ]

    def text(self, separator=",", header=True):
        return "".join(separator.join(row) + "\n" for row in [self.header] * header + self.rows)

    def assert_bags(self, data):
        assert [bag.tolist() for bag in data.bags] == [bag.tolist() for bag in self.bags]

    def assert_read(self, data):
        self.assert_bags(data)
        assert data.ids.tolist() == self.ids
        assert data.labels.tolist() == self.labels
        assert data.groups.tolist() == self.patients


@pytest.fixture
def sample():
    return Sample()


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def cohort(tmp_path):
    """Makes a folder of .npy files whose values tell which slide they belong to."""

    def cohort(ids):
        folder = tmp_path / "cohort"
        folder.mkdir()
        for number, name in enumerate(ids):
            np.save(folder / f"{name}.npy", np.full((number + 1, 3), number, np.float32))
        return folder

    return cohort
