"""One made-up slide: patches on a grid, regions of tissue, a lesion, and features made on demand."""

from dataclasses import dataclass

import numpy as np
import xxhash

from ..datasets.bags import LazyBag

TISSUE_KINDS = 4
_REGIONS = 12
_LESION_SHARES = (0.01, 0.2)
_ROWS_AT_ONCE = 1024


def section(rng: np.random.Generator, patches: int) -> np.ndarray:
    """The (patches, 2) grid cells that fill an ellipse of random shape, row by row."""
    reach = int(np.sqrt(patches)) + 1
    cells = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T[:, ::-1]
    angle, stretch = rng.uniform(0, np.pi), rng.uniform(1, 1.6)
    along, across = cells @ [np.cos(angle), np.sin(angle)], cells @ [-np.sin(angle), np.cos(angle)]
    inside = cells[np.sort(_smallest(np.hypot(along, stretch * across), patches))]
    return inside - inside.min(axis=0)


def tissue_kinds(rng: np.random.Generator, cells: np.ndarray) -> np.ndarray:
    """The kind of normal tissue at each cell, constant within the regions about a few random cells."""
    hubs = cells[rng.integers(len(cells), size=_REGIONS)]
    region = np.argmin([_squared_distances(cells, hub) for hub in hubs], axis=0)
    return (region % TISSUE_KINDS).astype(np.int8)


def lesion(rng: np.random.Generator, cells: np.ndarray) -> np.ndarray:
    """1 on the 1-20% of the cells that lie nearest to a random one, else 0."""
    fewest, most = np.multiply(_LESION_SHARES, len(cells))
    count = int(rng.integers(int(np.ceil(fewest)), int(most), endpoint=True))
    mask = np.zeros(len(cells), dtype=np.int8)
    mask[_smallest(_squared_distances(cells, cells[rng.integers(len(cells))]), count)] = 1
    return mask


@dataclass(eq=False)
class Slide(LazyBag):
    """Patch i is `palette[kinds[i]] + stain` plus unit noise, which `seed` makes the same at each load."""

    palette: np.ndarray
    kinds: np.ndarray
    stain: np.ndarray
    seed: int

    def __post_init__(self) -> None:
        self.shape = (len(self.kinds), len(self.stain))

    def load(self) -> np.ndarray:
        features = np.random.default_rng(self.seed).standard_normal(self.shape, dtype=np.float32)
        stained = (self.palette + self.stain).astype(np.float32)
        for start in range(0, len(features), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            features[rows] += stained[self.kinds[rows]]
        return features

    def checksum(self) -> str:
        # NumPy does not promise the same random stream from one version to the next.
        digest = xxhash.xxh3_128(f"{self.seed} {np.__version__}".encode())
        for part in (self.palette, self.kinds, self.stain):
            digest.update(part.tobytes())
        return digest.hexdigest()


def _squared_distances(cells: np.ndarray, point: np.ndarray) -> np.ndarray:
    return (cells[:, 0] - point[0]) ** 2 + (cells[:, 1] - point[1]) ** 2


def _smallest(values: np.ndarray, count: int) -> np.ndarray:
    return np.argsort(values, kind="stable")[:count]
