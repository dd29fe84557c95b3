"""Everything that the report says about a run, gathered in one place."""

from dataclasses import dataclass

from . import instances
from .claims import Claim, judge
from .mistakes import Mistakes
from .published import Comparison, compare
from .run import Run
from .study import Study
from .sweeps import Sweep, sweeps


@dataclass(frozen=True)
class Analysis:
    """A part that the run has no data for is empty or None, and its section is left out."""

    study: Study
    claims: list[Claim]
    against_paper: list[Comparison]
    against_others: list[Comparison]
    sweeps: dict[str, Sweep]
    auc_pairs: dict[str, dict[str, tuple[float, float]]]
    sample: instances.Sample | None
    mistakes: Mistakes | None


def analyse(run: Run) -> Analysis:
    study = Study(run)
    comparisons, scenarios = compare(study), sweeps(study)
    mistakes = Mistakes(study, study.counted[0]) if len(study.counted) == 1 else None
    return Analysis(
        study=study,
        claims=judge(study),
        against_paper=[item for item in comparisons if item.from_paper],
        against_others=[item for item in comparisons if not item.from_paper],
        sweeps=scenarios,
        auc_pairs=instances.auc_pairs(study, scenarios),
        sample=instances.sample(study),
        mistakes=mistakes if mistakes and mistakes.methods else None,
    )
