"""The four claims of Amores (2013), each judged by a fixed rule on the paper's methods alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from . import published as paper
from .gaps import ENOUGH_DATASETS, ENOUGH_SPAN, Gap, Growth, growth, overall_gap, paired_gap
from .study import Study
from .wording import count, interval, listing, points

HOLDS, FAILS, UNDECIDED = "holds", "does not hold", "undecided"
_NEGLIGIBLE = 0.01
_CLEAR = 0.05
_COLLAPSE = 0.10
_RULES = {
    "bag level": "The lead is the mean accuracy of the ten BS and ES methods less that of the four IS ones. "
    "The claim holds if the interval of the mean lead is above zero and most datasets agree, and does not "
    "hold in the mirror case.",
    "assumptions": "Under the standard assumption one positive instance makes a bag positive (mi-svm, em-dd, "
    "sbmil); under the collective one all instances count alike (wrapper-mi). The claim does not hold if the "
    f"interval of the mean lead stays over {100 * _NEGLIGIBLE:g} point from zero. Otherwise it holds if the "
    f"interval lies within {100 * _CLEAR:g} points of zero.",
    "collapse": "Each of citation-knn, hausdorff-svm and simple-mi is set against the mean of the other "
    f"seven BS and ES methods. The claim holds if all three intervals lie more than {100 * _COLLAPSE:g} "
    "points behind, and does not hold if one of them lies wholly short of that.",
    "scaling": "Seconds per fold are fitted as a power of the number of training instances, over at least "
    f"{ENOUGH_DATASETS} datasets that span {ENOUGH_SPAN} times in size. The claim holds if the vocabulary "
    "methods have a significantly smaller exponent than both the BS and the IS methods, and does not hold if "
    "it is significantly larger than either. The times are this implementation's, and datasets differ in "
    "more than size.",
}


@dataclass(frozen=True)
class Evidence:
    """A verdict with its grounds. `gaps` are differences in accuracy; `growth` is about time."""

    verdict: str
    answer: str
    gaps: list[Gap] = field(default_factory=list)
    overall: Gap | None = None
    growth: Growth | None = None


@dataclass(frozen=True)
class Claim:
    """`measure` names what the gaps are, and `margins` are the values that the rule holds them against."""

    number: int
    statement: str
    rule: str
    evidence: Evidence
    measure: str = ""
    margins: tuple[float, ...] = ()


def judge(study: Study) -> list[Claim]:
    """All four claims, or none where the run has no bearing on the paper."""
    about_paper = len(study.counted) > 1 or set(study.counted) & {*paper.PAPER_DATASETS, "corel-1000"}
    if not (about_paper and set(study.methods) & set(paper.FOURTEEN)):
        return []
    return [
        Claim(
            number=1,
            statement="Methods that use bag-level information beat instance-level ones",
            rule=_RULES["bag level"],
            evidence=_bag_level_wins(study),
            measure="Lead of bag-level over instance-level methods, in points",
        ),
        Claim(
            number=2,
            statement="The standard and the collective assumption make no clear difference",
            rule=_RULES["assumptions"],
            evidence=_assumptions_tie(study),
            measure="Lead of the standard over the collective assumption, in points",
            margins=(-_CLEAR, _CLEAR),
        ),
        Claim(
            number=3,
            statement="Minimal Hausdorff and Simple MI discard too much, and collapse on Corel",
            rule=_RULES["collapse"],
            evidence=_collapse_on_corel(study),
            measure="Points behind the other bag-level methods on Corel",
            margins=(_COLLAPSE,),
        ),
        Claim(4, "Vocabulary methods scale best", _RULES["scaling"], _vocabularies_scale(study)),
    ]


def _bag_level_wins(study: Study) -> Evidence:
    gaps, overall = _across_datasets(study, (*paper.BAG_SPACE, *paper.EMBEDDED_SPACE), paper.INSTANCE_SPACE)
    if overall is None:
        return Evidence(UNDECIDED, "No dataset has results for half of the paper's methods on each side.")
    ahead, behind = (sum(sign * gap.mean > 0 for gap in gaps) for sign in (1, -1))
    verdict = _verdict(overall.low > 0 and 2 * ahead > len(gaps), overall.high < 0 and 2 * behind > len(gaps))
    answer = f"Bag-level methods are {_lead(overall)}, and ahead on {ahead} of {count(len(gaps), 'dataset')}."
    if len(gaps) > 1 and ahead and any(gap.label.startswith("corel") for gap in gaps):
        widest = max(gaps, key=lambda gap: gap.mean)
        agreement = "as in the paper" if widest.label.startswith("corel") else "where the paper has Corel"
        answer += f" Their lead is widest on {widest.label} ({points(widest.mean)} points), {agreement}."
    return Evidence(verdict, answer, gaps, overall)


def _assumptions_tie(study: Study) -> Evidence:
    gaps, overall = _across_datasets(study, paper.STANDARD, paper.COLLECTIVE)
    if overall is None:
        return Evidence(
            UNDECIDED, "No dataset has results for wrapper-mi and two of mi-svm, em-dd and sbmil."
        )
    verdict = _verdict(
        overall.low > -_CLEAR and overall.high < _CLEAR,
        overall.low > _NEGLIGIBLE or overall.high < -_NEGLIGIBLE,
    )
    ahead = sum(gap.mean > 0 for gap in gaps)
    answer = (
        f"The standard assumption is {_lead(overall)}, and ahead on {ahead} of {count(len(gaps), 'dataset')}."
    )
    return Evidence(verdict, answer, gaps, overall)


def _collapse_on_corel(study: Study) -> Evidence:
    corel = next((name for name in ("corel-2000", "corel-1000") if name in study.counted), None)
    if corel is None:
        return Evidence(UNDECIDED, "The run has no results on Corel.")
    accused, others = (*paper.MINIMAL_HAUSDORFF, "simple-mi"), (*paper.WHOLE_BAG, *paper.VOCABULARY)
    gaps = [Gap.of(name, gap) for name in accused if (gap := paired_gap(study, corel, others, [name]))]
    if not gaps:
        return Evidence(UNDECIDED, f"Too few of the paper's bag-level methods have results on {corel}.")
    verdict = _verdict(
        len(gaps) == len(accused) and all(gap.low > _COLLAPSE for gap in gaps),
        any(gap.high < _COLLAPSE for gap in gaps),
    )
    distances = listing([f"{gap.label} is {_points_ahead(-gap.mean)}" for gap in gaps])
    answer = f"Against the other bag-level methods on {corel}, {distances}."
    if verdict == UNDECIDED and any(not gap.low > _COLLAPSE for gap in gaps):
        answer += f" The intervals leave open whether each is {100 * _COLLAPSE:g} points behind."
    if absent := [name for name in accused if name not in {gap.label for gap in gaps}]:
        answer += f" There is no result for {listing(absent)}."
    return Evidence(verdict, answer, gaps)


def _vocabularies_scale(study: Study) -> Evidence:
    groups = {"vocabulary": paper.VOCABULARY, "BS": paper.BAG_SPACE, "IS": paper.INSTANCE_SPACE}
    times = growth(study, dict(groups))
    if len(times.seconds) < len(groups):
        return Evidence(UNDECIDED, "Too few of the paper's methods were timed on every dataset.")
    if not times.sufficient:
        needed = f"{ENOUGH_DATASETS} datasets, the largest {ENOUGH_SPAN} times the smallest"
        return Evidence(UNDECIDED, f"Growth cannot be measured from this run. That takes {needed}.")
    excess = [Gap.of(rival, times.exponent("vocabulary", less=rival)) for rival in ("BS", "IS")]
    verdict = _verdict(all(gap.high < 0 for gap in excess), any(gap.low > 0 for gap in excess))
    exponents = listing([f"{times.exponent(name).mean:.2f} for {name} methods" for name in groups])
    bounds = listing([f"{gap.low:+.2f} to {gap.high:+.2f} against {gap.label}" for gap in excess])
    answer = f"Time grows with exponent {exponents}. The 90% interval of the difference is {bounds}."
    return Evidence(verdict, answer.replace("-", "−"), growth=times)


def _across_datasets(
    study: Study, first: Sequence[str], second: Sequence[str]
) -> tuple[list[Gap], Gap | None]:
    found = {name: gap for name in study.counted if (gap := paired_gap(study, name, first, second))}
    overall = Gap.of("mean", overall_gap(list(found.values()))) if found else None
    return [Gap.of(name, gap) for name, gap in found.items()], overall


def _verdict(confirmed: bool, refuted: bool) -> str:
    return FAILS if refuted else HOLDS if confirmed else UNDECIDED


def _lead(gap: Gap) -> str:
    bounds = "" if np.isnan(gap.low) else f" (90% interval {interval(gap.low, gap.high, signed=True)})"
    return f"{_points_ahead(gap.mean)} on average{bounds}"


def _points_ahead(gap: float) -> str:
    return f"{points(abs(gap))} points {'behind' if gap < 0 else 'ahead'}"
