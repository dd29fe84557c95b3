import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"

# Tests run side by side; threads on top of that only compete.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")


@pytest.fixture(autouse=True)
def seeded():
    """An estimator left without a seed draws from NumPy's global generator, and must not vary by run."""
    import numpy as np  # only after the thread counts are set

    np.random.seed(0)


@pytest.fixture
def shared(monkeypatch):
    """Real data that is not ours to distribute, kept in a folder beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the real data in a folder named shared beside the checkout")
    monkeypatch.setenv("MILBENCH_DATA", str(SHARED / "data"))
    return SHARED
