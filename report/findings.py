"""The plain sentences that open the report, computed from the results."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .analysis import Analysis
from .caveats import constant_fits, design, statuses
from .claims import FAILS, HOLDS, UNDECIDED
from .families import NAMES
from .intervals import ALPHA
from .ranking import Ranking
from .study import Study
from .sweeps import FAIL, NOT_LEARNED, PASS, Sweep, first_of_kind, poison_verdict
from .wording import count, interval, listing, points, seconds

_NEARLY_AS_GOOD = 0.02
_IMBALANCE = 1.5  # the commonest class's share, as a multiple of an even one
_NO_TEST = "One split gives no test between methods."


@dataclass(frozen=True)
class Finding:
    """A headline, what backs it, and the id of the section that shows it."""

    headline: str
    detail: str
    section: str


def findings(analysis: Analysis) -> list[Finding]:
    study = analysis.study
    if study.rankings:
        opening = [_leader(study.rankings[0]), *_families(study)]
    else:
        opening = [finding for dataset in study.counted[:3] for finding in _one_dataset(study, dataset)]
    return [
        *opening,
        *_newcomers(study),
        *_bargain(study),
        *_paper(analysis),
        *_scenarios(analysis),
        *_gaps(study),
    ]


def scenario_sentence(study: Study, sweep: Sweep) -> str:
    """What one scenario shows."""
    if sweep.kind == "poison":
        scored = zip(sweep.mean("auc").T, sweep.methods, strict=True)
        verdicts = [
            set(map(poison_verdict, aucs, sweep.n_test)) for aucs, _ in scored if not np.isnan(aucs).any()
        ]
        tally = Counter(
            FAIL if FAIL in seen else PASS if seen == {PASS} else NOT_LEARNED for seen in verdicts
        )
        return (
            f"Of {count(len(verdicts), 'method')} with results, {tally[PASS]} passed at every level, "
            f"{tally[FAIL]} failed at one or more, and {tally[NOT_LEARNED]} did not learn at one or more."
        )
    means = dict(zip(sweep.methods, sweep.mean().mean(axis=0), strict=True))
    ranked = [method for method in means if not (np.isnan(means[method]) or method in study.baselines)]
    ranked.sort(key=lambda method: -means[method])
    if len(ranked) < 2:
        return ""
    best = listing([method for method in ranked if points(means[method]) == points(means[ranked[0]])], 3)
    return (
        f"Averaged over the levels, accuracy runs from {points(means[ranked[-1]])}% ({ranked[-1]}) "
        f"to {points(means[ranked[0]])}% ({best})."
    )


def _leader(ranking: Ranking) -> Finding:
    leader, *others = ranking.standings
    level = [item.method for item in ranking.standings if np.isclose(item.rank, leader.rank)]
    verb = "has" if len(level) == 1 else "share"
    headline = (
        f"{listing(level, 3)} {verb} the best mean rank over {count(len(ranking.datasets), 'dataset')}."
    )
    detail = f"{leader.method if len(level) > 1 else 'It'} ranks {leader.rank:.1f} "
    detail += f"of {len(ranking.standings)} on average, at a mean accuracy of {points(leader.mean)}%. "
    close = [item.method for item in others if item.holm_p >= ALPHA]
    if len(ranking.datasets) < ranking.needed_against_leader:
        detail += "These are too few datasets to prove a winner: with this many methods, "
        detail += f"Wilcoxon's test needs {ranking.needed_against_leader}."
    elif close:
        detail += f"It is significantly ahead of {len(others) - len(close)} of the other {len(others)}, "
        detail += f"and cannot be told from {listing(close, 4)}."
    else:
        detail += "It is significantly ahead of every other method."
    return Finding(headline, detail, "ranks")


def _families(study: Study) -> Iterator[Finding]:
    # A family of one would only repeat that method's rank.
    sizes = Counter(study.family[item.method] for item in study.rankings[0].standings)
    ranks = {NAMES[family]: rank for family, rank in study.family_ranks.items() if sizes[family] > 1}
    if len(ranks) > 1 and max(ranks.values()) > min(ranks.values()):
        first, *_, last = ranks
        order = listing([f"{name} {rank:.1f}" for name, rank in ranks.items()])
        yield Finding(
            f"By family, {first} methods rank first and {last} methods last.",
            f"Their methods' mean ranks are {order}.",
            "ranks",
        )


def _leaders(study: Study, dataset: str, metric: str) -> list[str]:
    results = study.best_first(dataset, metric)
    return [result.method for result in results if np.isclose(result[metric], results[0][metric])]


def _one_dataset(study: Study, dataset: str) -> Iterator[Finding]:
    best, *others = study.best_first(dataset)
    level = _leaders(study, dataset, "accuracy")
    verb = (
        "reaches" if not others else "is the most accurate, at" if len(level) == 1 else "share the lead, at"
    )
    headline = f"On {dataset}, {listing(level, 3)} {verb} {points(best['accuracy'])}%."
    bounds = interval(best["accuracy_low"], best["accuracy_high"])
    detail = f"The 95% interval of that accuracy is {bounds}, from {design(study, dataset)}. "
    close = [item.method for item in others if item["accuracy_p"] >= ALPHA]
    if others and np.isnan(best["accuracy_p"]):
        detail += _NO_TEST
    elif close:
        detail += f"These data cannot tell {best.method} from {listing(close, 4)}."
    elif others:
        detail += f"It is significantly ahead of {listing([item.method for item in others], 4)}."
    yield Finding(headline, detail, "leaderboard")

    sizes = list(study.run.about(dataset).get("classes", {}).values())
    if sizes and max(sizes) * len(sizes) >= _IMBALANCE * sum(sizes):
        detail = f"The commonest class holds {points(max(sizes) / sum(sizes))}% of the bags."
        if fair := _leaders(study, dataset, "balanced_accuracy"):
            verb = "leads" if len(fair) == 1 else "share the lead"
            top = points(study.value(dataset, fair[0], "balanced_accuracy"))
            detail += f" On balanced accuracy {listing(fair, 3)} {verb}, at {top}%."
        yield Finding("The classes are uneven, so accuracy flatters.", detail, "leaderboard")


def _newcomers(study: Study) -> Iterator[Finding]:
    """Where the methods that a merge brought in stand among the rest."""
    for method in [name for name in study.run.info["newcomers"] if name in study.methods][:3]:
        scored = [name for name in study.counted if not np.isnan(study.value(name, method))]
        met = [name for name in scored if len(study.best_first(name)) > 1]
        if not met:
            continue
        ranking = next((item for item in study.rankings if method in item.scores), None)
        if ranking:
            order = list(ranking.scores)
            where = f"by mean rank over {count(len(ranking.datasets), 'dataset')}"
        else:
            order, where = [result.method for result in study.best_first(met[0])], f"on {met[0]}"
        tested = [name for name in met if not np.isnan(study.value(name, method, "accuracy_p"))]
        behind = [name for name in tested if study.value(name, method, "accuracy_p") < ALPHA]
        detail = f"It is significantly behind the best method on {listing(behind, 4) or 'no dataset'}"
        yield Finding(
            f"{method}, merged in, takes place {order.index(method) + 1} of {len(order)} {where}.",
            f"{detail}, of {len(tested)} tested." if tested else _NO_TEST,
            "leaderboard",
        )


def _bargain(study: Study) -> Iterator[Finding]:
    options = study.trade_off
    if len(options) < 2:
        return
    best = max(options, key=lambda method: options[method][0])
    accuracy, time = options[best]
    near = [method for method in options if options[method][0] >= accuracy - _NEARLY_AS_GOOD]
    cheap = min(near, key=lambda method: options[method][1])
    if options[cheap][1] < time / 2:
        headline = f"{cheap} comes close to {best} and is {time / options[cheap][1]:,.0f} times as fast."
        detail = f"It reaches {points(options[cheap][0])}% against {points(accuracy)}%, "
        yield Finding(
            headline, f"{detail}in {seconds(options[cheap][1])} s a fold against {seconds(time)} s.", "time"
        )


def _paper(analysis: Analysis) -> Iterator[Finding]:
    tally = Counter(claim.evidence.verdict for claim in analysis.claims)
    if tally[HOLDS] or tally[FAILS]:
        verbs = {
            HOLDS: ("holds", "hold"),
            FAILS: ("does not hold", "do not hold"),
            UNDECIDED: ("is undecided", "are undecided"),
        }
        parts = [
            f"{tally[verdict]} {verb[tally[verdict] > 1]}"
            for verdict, verb in verbs.items()
            if tally[verdict]
        ]
        central = analysis.claims[0].evidence
        detail = (
            f"The central one, that bag-level information wins, {verbs[central.verdict][0]}. {central.answer}"
        )
        yield Finding(f"Of the four claims of Amores (2013), {listing(parts)}.", detail, "claims")
    if cells := analysis.against_paper:
        difference = float(np.mean([item.difference for item in cells]))
        side = "below" if difference < 0 else "above"
        headline = f"Our accuracy averages {points(abs(difference))} points {side} Amores' own."
        typical = float(np.median([abs(item.difference) for item in cells]))
        higher = Counter(item.difference > 0 for item in cells if item.beyond)
        detail = f"Over {count(len(cells), 'result')}, the median difference is {points(typical)} points. "
        beyond = f"Beyond the intervals, {higher[True]} came out higher and {higher[False]} lower."
        detail += beyond if higher else "None differs by more than the intervals allow."
        yield Finding(headline, detail, "paper")


def _scenarios(analysis: Analysis) -> Iterator[Finding]:
    study, beach = analysis.study, first_of_kind(analysis.sweeps, "beach")
    if beach:
        scored = [
            (mean, method) for mean, method in zip(beach.mean()[0], beach.methods, strict=True) if mean >= 0
        ]
        sides = [
            [item for item in scored if study.family[item[1]] in side] for side in (["IS"], ["BS", "ES"])
        ]
        if all(sides):
            (instance, method), (bag, _) = map(max, sides)
            headline = f"Where no one instance tells the class, IS methods stop at {points(instance)}%."
            detail = f"That is the best of them, {method}, on the synthetic beach ({beach.titles[0]}). "
            detail += f"Bag-level methods reach {points(bag)}%."
            yield Finding(headline, detail, "scenarios")
    if not study.counted:
        for sweep in analysis.sweeps.values():
            if sentence := scenario_sentence(study, sweep):
                yield Finding(f"{sweep.name}.", sentence, "scenarios")


def _gaps(study: Study) -> Iterator[Finding]:
    folds, unavailable = study.run.folds, list(study.run.info["unavailable"])
    tally = folds.loc[folds["status"] != "ok", "status"].value_counts()
    parts = [f"{count(int(number), 'fit')} {status}" for status, number in tally.items()]
    if unfinished := list(statuses(study).values()).count("unfinished"):
        parts.append(f"{count(unfinished, 'cell')} unfinished")
    if unavailable:
        parts.append(f"{listing(unavailable, 3)} unavailable")
    if parts:
        yield Finding(
            "Some results are missing.", f"{'; '.join(parts)}. No mean hides a missing fold.", "caveats"
        )
    if len(study.datasets) == 1 and (constant := [method for _, method in constant_fits(study)]):
        detail = f"In at least one fold, {listing(constant, 4)} predicted the same class for every bag."
        yield Finding("Some predictions are constant.", detail, "caveats")
