"""The slide or picture under a heatmap."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from ..datasets import InputError

LONG_SIDE = 2000
_PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp")
_MOST_PIXELS = 2**28
_Reduced = tuple[Image.Image, tuple[int, int], float | None]  # with the full size, and micrometres a pixel


@dataclass(frozen=True)
class Backdrop:
    """A small RGB copy of an image, and the image's size in the units of the patch coordinates."""

    pixels: np.ndarray
    width: float
    height: float


def read_backdrop(path: Path, downsample: float | None = None, in_micrometres: bool = False) -> Backdrop:
    """The image at `path`, one pixel of which spans `downsample` units of the coordinates.

    By default that is one, or the slide's own pixel size if the coordinates are in micrometres.
    """
    if not path.is_file():
        raise InputError(f"There is no image {path}.")
    try:
        small, (width, height), micrometres = (
            _picture(path) if path.suffix.lower() in _PICTURES else _slide(path)
        )
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"Cannot read the image {path}: {error}") from None
    downsample = downsample or (micrometres if in_micrometres else 1)
    if not downsample:
        raise InputError(
            f"The coordinates are in micrometres, and {path.name} does not say how many a pixel spans. "
            "Give that as --downsample."
        )
    on_white = Image.alpha_composite(Image.new("RGBA", small.size, "white"), small.convert("RGBA"))
    return Backdrop(np.asarray(on_white)[..., :3], width * downsample, height * downsample)


def _picture(path: Path) -> _Reduced:
    with Image.open(path) as picture:
        size = picture.size
        picture.thumbnail((LONG_SIDE, LONG_SIDE))
        return picture.copy(), size, None


def _slide(path: Path) -> _Reduced:
    try:
        import openslide
    except ImportError:
        raise InputError(
            f"Reading {path.name} needs OpenSlide: pip install openslide-python openslide-bin"
        ) from None
    try:
        with openslide.open_slide(path) as slide:
            level = slide.get_best_level_for_downsample(max(slide.dimensions) / LONG_SIDE)
            if np.prod(slide.level_dimensions[level]) > _MOST_PIXELS:
                raise InputError(f"{path} has no level under {_MOST_PIXELS:,} pixels. Give a smaller copy.")
            micrometres = float(slide.properties.get(openslide.PROPERTY_NAME_MPP_X, 0))
            return slide.get_thumbnail((LONG_SIDE, LONG_SIDE)), slide.dimensions, micrometres
    except openslide.OpenSlideError as error:
        raise OSError(error) from None
