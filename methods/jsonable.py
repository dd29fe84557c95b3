"""Settings and chosen parameters as JSON."""

from typing import Any

import numpy as np


def jsonable(value: Any) -> Any:
    """A `default` for `json.dumps`: NumPy values as Python's own, and anything else as text."""
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)
