"""One value per patch of a slide, as a picture and as a table."""

import io
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..datasets import InputError
from .backdrop import LONG_SIDE, Backdrop

Box = tuple[float, float, float, float]  # left, top, width, height


@dataclass(frozen=True)
class PatchMap:
    """`values` at `coords`, the top-left x and y of square patches. `quantity` says what the values are."""

    title: str
    quantity: str
    coords: np.ndarray
    values: np.ndarray
    patch_size: float

    @cached_property
    def percentiles(self) -> np.ndarray:
        """The share of the slide's patches below each, in percent. Equal values count half."""
        ranks = pd.Series(self.values).rank().to_numpy()
        return 100 * (ranks - 0.5) / len(ranks)

    def top(self, count: int) -> pd.DataFrame:
        """The patches of highest value. `instance` is the patch's row in its file, from 0."""
        best = np.argsort(-self.values, kind="stable")[:count]
        return pd.DataFrame(
            {
                "rank": np.arange(1, len(best) + 1),
                "instance": best,
                "x": self.coords[best, 0],
                "y": self.coords[best, 1],
                self.quantity: self.values[best],
                "percentile": self.percentiles[best].round(3),
            }
        )

    def raster(self, box: Box) -> np.ndarray:
        """The mean percentile of the patches over each pixel of `box`; NaN where there is none."""
        left, top, width, height = box
        size = np.maximum(1, np.round(np.array([width, height]) * LONG_SIDE / max(width, height))).astype(int)
        corners, scale = self.coords - np.array([left, top], dtype=float), size / (width, height)
        low = np.clip(np.round(corners * scale), 0, size - 1).astype(int)
        high = np.clip(np.round((corners + self.patch_size) * scale), low + 1, size).astype(int)

        def summed(amounts: np.ndarray) -> np.ndarray:
            steps = np.zeros(size[::-1] + 1)
            for xs, ys, sign in ((low, low, 1), (high, low, -1), (low, high, -1), (high, high, 1)):
                np.add.at(steps, (ys[:, 1], xs[:, 0]), sign * amounts)
            return steps.cumsum(axis=0).cumsum(axis=1)[:-1, :-1]

        counts = summed(np.ones(len(low)))
        return summed(self.percentiles) / np.where(counts > 0, counts, np.nan)

    def figure(self, backdrop: Backdrop | None = None) -> Figure:
        box = left, top, width, height = self._own_box() if backdrop is None else self._box_on(backdrop)
        inches = np.maximum(8 * np.array([width, height]) / max(width, height), (5, 2.5))
        figure = Figure(figsize=(inches[0] + 1.8, inches[1] + 1.2), layout="compressed")
        axes, extent = figure.subplots(), (left, left + width, top + height, top)
        if backdrop is not None:
            axes.imshow(backdrop.pixels, extent=extent)
        colours = axes.imshow(
            self.raster(box),
            cmap="RdYlBu_r",
            vmin=0,
            vmax=100,
            extent=extent,
            interpolation="nearest",
            alpha=1 if backdrop is None else 0.55,
        )
        axes.set_title(self.title, parse_math=False, fontsize=11)
        axes.set(xlabel="x", ylabel="y", facecolor="0.93")
        figure.colorbar(colours, label=f"{self.quantity.capitalize()} percentile within the slide", aspect=30)
        return figure

    def image_bytes(self, image_format: str, backdrop: Backdrop | None = None) -> bytes:
        buffer = io.BytesIO()
        self.figure(backdrop).savefig(buffer, format=image_format, dpi=200, bbox_inches="tight")
        return buffer.getvalue()

    def _own_box(self) -> Box:
        left, top = self.coords.min(axis=0).astype(float) - self.patch_size
        right, bottom = self.coords.max(axis=0).astype(float) + 2 * self.patch_size
        return left, top, right - left, bottom - top

    def _box_on(self, backdrop: Backdrop) -> Box:
        x, y = self.coords.max(axis=0)
        if x >= backdrop.width or y >= backdrop.height or self.coords.min() <= -self.patch_size:
            raise InputError(
                f"The patches reach x={x:.0f} and y={y:.0f}, outside the image of {backdrop.width:.0f} × "
                f"{backdrop.height:.0f}. If it is a reduced copy of their slide, give --downsample."
            )
        return 0, 0, backdrop.width, backdrop.height
