"""Which figures a run gets, and under which file names."""

import re
from collections.abc import Iterator

from matplotlib.figure import Figure

from ..analysis import Analysis
from ..run import EXAMPLES
from ..sweeps import first_of_kind
from . import bars, closer_look, cost, evidence, overview, ranks, scenarios, style
from .export import export

# The figures that a folder can lose as runs add to it.
PASSING_FIGURES = (
    *("ranks", "ranks-shared", "time", "paper", "claim-1", "claim-2", "claim-3", "claim-4"),
    *("instance-auc", "attention", "confusion", "roc"),
)


def draw_all(analysis: Analysis) -> dict[str, tuple[bytes, bytes]]:
    """Each figure's PNG and PDF, by name."""
    with style.house_style():
        parts = (_leaders(analysis), _paper(analysis), _scenarios(analysis), _closer_look(analysis))
        return {name: export(figure) for part in parts for name, figure in part}


def scenario_figure_name(analysis: Analysis, scenario: str) -> str:
    """A scenario's name is the user's, so it is made safe for a file and kept distinct."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,60}", scenario):
        return f"scenario-{scenario}"
    return f"scenario--{list(analysis.sweeps).index(scenario) + 1}"


def _leaders(analysis: Analysis) -> Iterator[tuple[str, Figure]]:
    study = analysis.study
    if study.counted:
        yield "families", overview.families(study)
        yield "accuracy", bars.accuracy(study)
    for name, ranking in zip(("ranks", "ranks-shared"), study.rankings, strict=False):
        yield name, ranks.critical_difference(study, ranking)
    if len(study.trade_off) > 1:
        yield "time", cost.accuracy_against_time(study)


def _paper(analysis: Analysis) -> Iterator[tuple[str, Figure]]:
    if analysis.against_paper:
        yield "paper", bars.paper_bars(analysis.study, analysis.against_paper)
    for claim in analysis.claims:
        if claim.evidence.gaps:
            yield f"claim-{claim.number}", evidence.gaps(claim)
        elif claim.evidence.growth:
            yield f"claim-{claim.number}", cost.time_against_size(claim.evidence.growth)


def _scenarios(analysis: Analysis) -> Iterator[tuple[str, Figure]]:
    for name, sweep in analysis.sweeps.items():
        yield scenario_figure_name(analysis, name), scenarios.sweep_figure(analysis.study, sweep)
    if beach := first_of_kind(analysis.sweeps, "beach"):
        examples = analysis.study.run.table(EXAMPLES)
        for dataset in beach.datasets:
            if len(shown := examples.loc[examples["dataset"] == dataset]):
                yield "beach", scenarios.beach(shown)
                break


def _closer_look(analysis: Analysis) -> Iterator[tuple[str, Figure]]:
    if analysis.auc_pairs:
        yield "instance-auc", bars.bag_and_instance_auc(analysis.study, analysis.auc_pairs)
    if analysis.sample:
        yield "attention", closer_look.attention_map(analysis.sample)
    if analysis.mistakes:
        yield "confusion", closer_look.confusion_matrices(analysis.mistakes)
        if analysis.mistakes.curves:
            yield "roc", closer_look.roc_curves(analysis.mistakes)
