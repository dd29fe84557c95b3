"""The page, the Markdown summary and the LaTeX table. Each escapes users' text in its own way."""

import base64
import io
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
from PIL import Image

from . import caveats, exhibits, leaderboard, wording
from .analysis import Analysis
from .families import COLOURS, NAMES
from .figures.gallery import scenario_figure_name
from .figures.style import DPI
from .findings import findings, scenario_sentence

_PIXELS_PER_INCH = 108
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "[": "{[}",
        "]": "{]}",
    },
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "*": "{*}", "–": "--"},
    **{leaderboard.CONSTANT: r"\textsuperscript{\dag}", leaderboard.PART: r"\textsuperscript{\ddag}"},
}


def render_all(analysis: Analysis, images: dict[str, bytes]) -> dict[str, str]:
    """The text of each document, by file name. `images` are the figures' PNG bytes."""
    context = _context(analysis) | {"images": {name: _embed(png) for name, png in images.items()}}
    documents = {
        "report.html": _environment(autoescape=True),
        "report.md": _environment(finalize=escape_markdown),
    }
    if context["boards"]:
        documents["table.tex"] = _environment(finalize=escape_latex)
    return {name: environment.get_template(name).render(context) for name, environment in documents.items()}


def escape_markdown(value: Any) -> str:
    r"""One line in which nothing is markup, mathematics or HTML.

    >>> print(escape_markdown("<b> $x$ a|b"))
    &lt;b&gt; \$x\$ a\|b
    """
    text = re.sub(r"([\\`*_\[\]|$~#])", r"\\\1", re.sub(r"\s+", " ", str(value)))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def escape_latex(value: Any) -> str:
    return re.sub(r"\s+", " ", str(value)).translate(str.maketrans(_LATEX))


def _environment(
    autoescape: bool = False, finalize: Callable[[Any], str] | None = None
) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        autoescape=autoescape,
        finalize=finalize,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    filters = (wording.count, wording.listing, wording.p_value, wording.points)
    environment.filters |= {function.__name__: function for function in filters}
    return environment


def _context(analysis: Analysis) -> dict[str, Any]:
    study = analysis.study
    return {
        **vars(analysis),
        "info": study.run.info,
        "title": _title(analysis),
        "findings": findings(analysis),
        "boards": leaderboard.Leaderboard(study).grids(),
        "family_grid": leaderboard.family_grid(study),
        "rank_grid": partial(leaderboard.rank_grid, study),
        "paper_grid": exhibits.paper_grid(analysis),
        "others_grid": exhibits.others_grid(analysis),
        "hard_bags": exhibits.hard_bag_grid(analysis),
        "sweep_grid": partial(exhibits.sweep_grid, study),
        "sweep_figure": partial(scenario_figure_name, analysis),
        "sweep_sentence": partial(scenario_sentence, study),
        "departures": caveats.departures(study),
        "trouble": caveats.trouble_grid(study),
        "caps": caveats.cap_grid(study),
        "constant": caveats.constant_grid(study),
        "dataset_grid": caveats.dataset_grid(study),
        "method_grid": caveats.method_grid(study),
        "family_names": NAMES,
        "colours": COLOURS,
    }


def _title(analysis: Analysis) -> str:
    study = analysis.study
    subjects = (
        [wording.count(len(study.datasets), "dataset")] if len(study.datasets) > 1 else [*study.datasets]
    )
    if analysis.sweeps:
        subjects.append(wording.count(len(analysis.sweeps), "scenario"))
    methods = len(study.methods) or len(study.family)
    return f"{wording.count(methods, 'method')} on {wording.listing(subjects) or 'no data'}"


def _embed(png: bytes) -> dict[str, Any]:
    width, height = (side * _PIXELS_PER_INCH // DPI for side in Image.open(io.BytesIO(png)).size)
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return {"source": source, "width": width, "height": height}
