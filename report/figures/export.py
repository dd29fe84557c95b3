"""A figure's PNG and PDF. Both are small, and have the same bytes every time."""

import io

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

_WHITE = 0xFFFFFFFF
_FILLS = 48  # the commonest colours fill areas, and are kept exactly
_SHADE = 0xF8F8F8F8  # other colours that agree in these bits compete for one place in the palette


def export(figure: Figure) -> tuple[bytes, bytes]:
    surface, png, pdf = FigureCanvasAgg(figure), io.BytesIO(), io.BytesIO()
    for text in figure.findobj(Text):
        text.set_fontfeatures(["-liga"])  # a ligature costs the PDF a font subset of its own
    surface.draw()
    _with_palette(np.asarray(surface.buffer_rgba())).save(png, "PNG", dpi=(figure.dpi, figure.dpi))
    metadata = {"CreationDate": None, "Creator": "milbench", "Producer": None}
    figure.savefig(pdf, format="pdf", metadata=metadata)
    return png.getvalue(), pdf.getvalue()


def _with_palette(rgba: np.ndarray) -> Image.Image:
    """The image in its 256 commonest shades, which takes a third of the bytes.

    Pillow's fast quantiser merges light tints with the background, and its others take longer than drawing.
    """
    pixels = rgba.view(np.uint32)[..., 0]
    inked = pixels != _WHITE
    colours, counts = np.unique(pixels[inked], return_counts=True)
    by_use = colours[np.argsort(-counts, kind="stable")]
    firsts = np.unique(by_use & _SHADE, return_index=True)[1]
    chosen = np.union1d(firsts, np.arange(len(by_use))[:_FILLS])
    palette = _channels(np.append(np.uint32(_WHITE), by_use[chosen[:255]]))
    distances = (palette**2).sum(axis=1) - 2 * _channels(colours) @ palette.T
    indices = np.zeros(pixels.shape, dtype=np.uint8)
    indices[inked] = distances.argmin(axis=1)[np.searchsorted(colours, pixels[inked])]
    image = Image.fromarray(indices)
    image.putpalette(palette.astype(np.uint8).tobytes())
    return image


def _channels(colours: np.ndarray) -> np.ndarray:
    return colours.view(np.uint8).reshape(-1, 4)[:, :3].astype(np.float32)
