"""The steps for a model on finitely many points."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from sympy import Expr, S

from marginsym.decision.rows import Points
from marginsym.exact.forms.tidy import tidy
from marginsym.narration.wording import margin_definition
from marginsym.probability.cut import Cut
from marginsym.probability.distribution import Region
from marginsym.probability.margin_law import MarginLaw
from marginsym.steps import Block, Evaluated, Maths, Table, joined, maths, step
from marginsym.steps.letters import level_letter
from marginsym.steps.phrases import added, chain

# A longer sum does not fit on a line, so only its value is shown.
_MOST_TERMS = 12

NO_CONTACT = step(
    "Each point of the support is an atom, and an atom at the threshold is a tie, so there is no contact."
)
NO_BOUNDARY = step("The points of a finite support have no sides, so the decision boundary is empty.")


def threshold_set(cut: Cut, found: Region) -> Iterator[Block]:
    text = "The threshold set $S$ consists of the points of the support at which $η = {level}$."
    yield step(text + " Here $S = {found}$.", level=cut.threshold, found=found)


def bayes_region(cut: Cut, found: Region) -> Iterator[Block]:
    text = "The Bayes rule $g^*$ predicts $⊕$ where $η ≥ {level}$, and $⊖$ elsewhere."
    result = "Here $g^*$ predicts $⊕$ on ${found}$." if found else "Here $g^*$ always predicts $⊖$."
    yield step(f"{text} {result}", level=cut.threshold, found=found)


def tie_mass(cut: Cut, masses: Sequence[Expr], mass: Expr) -> Block:
    margin = margin_definition(cut)
    if not masses:
        return step("The margin ${margin}$ is never $0$, so there are no ties: $P(M = 0) = 0$.", margin=margin)
    terms = added(masses) if 1 < len(masses) <= _MOST_TERMS else None
    value = chain(maths("P(M = 0)"), terms, mass)
    return step(
        "The ties, where the margin ${margin}$ is $0$, are the points of $S$, so",
        "{value}.",
        margin=margin,
        value=value,
    )


def margins(points: Points, cut: Cut, found: Sequence[Expr]) -> Iterator[Block]:
    yield step("At each point, the margin is ${definition}$.", definition=margin_definition(cut, points.name))
    yield Table(
        ["point", "$η$", "$M$"], [[row.value, row.eta, margin] for row, margin in zip(points.rows, found, strict=True)]
    )


def gap(least: Expr) -> Block:
    if least is S.Infinity:
        return step("Every point is a tie, so there is no positive margin, and the gap is $Δ = ∞$.")
    return step("The least positive margin is the gap $Δ = {gap}$.", gap=Evaluated(least))


def margin_law(law: MarginLaw, t: Expr) -> Iterator[Block]:
    t = level_letter(t)
    yield step("So $P(M ≤ {t})$ is a step function, which rises at each margin by the probability of that margin.", t=t)
    before = [S.Zero, *(case.formula for case in law.cases)]
    yield Table(
        ["margin $m$", "$P(M = m)$", "$P(M ≤ m)$"],
        [
            [case.start, tidy(case.formula - below), case.formula]
            for case, below in zip(law.cases, before, strict=False)
            if case.formula is not S.Zero
        ],
    )


def expectation(name: Maths, paid: Iterable[tuple[Expr, Expr]], value: Expr) -> Block:
    """`paid` has the probability of each point and the loss there."""
    owed = list(islice(((mass, price) for mass, price in paid if price is not S.Zero), _MOST_TERMS + 1))
    if not owed:
        return step("Nothing is paid anywhere, so", "{value}.", value=chain(name, value))
    terms = [mass if price is S.One else maths("{a}·{b}", a=mass, b=tidy(price)) for mass, price in owed]
    written = joined(" + ", terms) if len(terms) <= _MOST_TERMS and terms != [value] else None
    counts = len(owed) <= _MOST_TERMS and all(price is S.One for _, price in owed)
    lead = "Adding up the probabilities gives" if counts else "Weighting each point by its probability gives"
    return step(lead, "{value}.", value=chain(name, written, value))


def comparison(chosen: Region, differing: Region) -> Iterator[Block]:
    if chosen:
        yield step("Within the support, the rule $g$ predicts $⊕$ on ${chosen}$.", chosen=chosen)
    else:
        yield step("The rule $g$ predicts $⊖$ on the whole support.")
    if differing:
        yield step("It disagrees with $g^*$ on", "D = {{g ≠ g^*}} = {found}.", found=differing)
    else:
        yield step("It agrees with $g^*$ everywhere.")
