"""The steps for a model on finitely many points."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence

from sympy import Expr, S, Symbol

from marginsym.cells import Cell
from marginsym.decision.rows import FiniteSupport
from marginsym.exact.calculus import symbols_of
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs import scope
from marginsym.narration.wording import margin_definition
from marginsym.probability.cut import Cut
from marginsym.probability.distribution import Region
from marginsym.probability.margin_law import MarginLaw
from marginsym.steps import Block, Evaluated, Letter, Maths, Role, Step, Table, joined, maths, step
from marginsym.steps.letters import level_letter, random
from marginsym.steps.phrases import added, chain

# A longer sum does not fit on a line, so only its value is shown.
MOST_TERMS = 12

COUNT_OF_ONES = Letter("K", "count of ones")

NO_CONTACT = step(
    "Each point of the support is an atom, and an atom at the threshold is a tie, so there is no contact."
).that(Role.ASIDE)
NO_BOUNDARY = step("The points of a finite support have no sides, so the decision boundary is empty.").that(Role.ASIDE)


def feature_names(features: Sequence[Symbol]) -> dict[str, object]:
    """The value `x` and the variable `X`: a table of labels has no feature of its own."""
    return {"x": features[0], "X": random(features[0])} if features else {"x": maths("x"), "X": maths("X")}


def threshold_set(cut: Cut, found: Region) -> Iterator[Block]:
    text = "The threshold set $S$ consists of the points of the support at which $η = {level}$."
    yield step(text + " Here $S = {found}$.", level=cut.threshold, found=found)


def bayes_region(cut: Cut, found: Region) -> Iterator[Block]:
    text = "The Bayes rule $g^*$ predicts $⊕$ exactly where $η ≥ {level}$."
    result = "Here $g^*$ predicts $⊕$ on ${found}$." if found else "Here $g^*$ always predicts $⊖$."
    yield step(f"{text} {result}", level=cut.threshold, found=found)


def bayes_values(cut: Cut, z: object, found: Region) -> Step:
    """The Bayes region by the values of a statistic."""
    text = "The Bayes rule $g^*$ predicts $⊕$ exactly where $η ≥ {level}$, that is, where ${z} ∈ {found}$."
    return step(text, level=cut.threshold, z=z, found=found).that(Role.CONCLUDES)


def tie_mass(cut: Cut, masses: Sequence[Expr], mass: Expr) -> Block:
    margin = margin_definition(cut)
    if not masses:
        return step("The margin ${margin}$ is never $0$, so there are no ties: $P(M = 0) = 0$.", margin=margin)
    terms = added(masses) if 1 < len(masses) <= MOST_TERMS else None
    value = chain(maths("P(M = 0)"), terms, mass)
    return step(
        "The ties, where the margin ${margin}$ is $0$, are the points of $S$, so",
        "{value}.",
        margin=margin,
        value=value,
    )


def margins(points: FiniteSupport, cut: Cut, found: Sequence[Expr]) -> Iterator[Block]:
    text = "At each point, the margin is " + ("${definition}$." if cut.bound is None else "as follows.")
    yield step(text, definition=margin_definition(cut, points.name))
    rows = [[row.value, row.mass, row.eta, margin] for row, margin in zip(points.rows, found, strict=True)]
    yield Table([*_first_columns(points), "$M$"], rows)


def _first_columns(points: FiniteSupport) -> list[object]:
    if isinstance(x := points.name, Letter) and x.meaning:
        return [x, "probability", "$η$"]
    if isinstance(x, Symbol):
        return [x, maths("P({X} = {x})", X=maths("X") if isinstance(x, Letter) else random(x), x=x), "$η$"]
    return ["point", "probability", "$η$"]


def gap(least: Expr) -> Block:
    if least is S.Infinity:
        return step("Every point is a tie, so there is no positive margin, and the gap is $Δ = ∞$.")
    return step("The least positive margin is the gap $Δ = {gap}$.", gap=Evaluated(least))


def margin_law(law: MarginLaw, t: Expr, points: int) -> Iterator[Block]:
    is_a_formula, t = bool(symbols_of(t)), level_letter(t)
    yield step("So $P(M ≤ {t})$ is a step function, which rises at each margin by the probability of that margin.", t=t)
    # The formula that follows has the same numbers, if each of its steps is one point and none is a tie.
    # The cases of parameters all keep the table, so that they can share the words over it.
    if (
        is_a_formula
        and not isinstance(scope.current.get(), Cell)
        and sum(S.Zero not in (case.start, case.formula) for case in law.cases) == points
    ):
        return
    before = [S.Zero, *(case.formula for case in law.cases)]
    yield Table(
        ["margin $m$", "$P(M = m)$", "$P(M ≤ m)$"],
        [
            [case.start, tidy(case.formula - below), case.formula]
            for case, below in zip(law.cases, before, strict=False)
            if case.formula is not S.Zero
        ],
    )


def row_by_row(name: object, rows: Sequence[Sequence[object]], level: Expr) -> Iterator[Block]:
    """Each row has a point, its mass and its margin."""
    yield step("Each point adds its probability if its margin $M$ is at most ${level}$:", level=level)
    yield Table([maths("{x}", x=name), "probability", "$M$"], rows)


def expectation(name: Maths, paid: Iterable[tuple[Expr, Expr]], value: Expr) -> Block:
    """`paid` has the probability of each point and the loss there."""
    rest = ((mass, price) for mass, price in paid if price is not S.Zero)
    owed = list(itertools.islice(rest, MOST_TERMS + 1))
    if len(owed) > MOST_TERMS and (groups := _by_price(itertools.chain(owed, rest))) is not None:
        terms = [maths("{a}·{b}", a=mass, b=price) for price, mass in groups.items()]
        text = "We take together the points with the same loss, and weight that by their probability:"
        return step(text, "{value}.", value=chain(name, joined(" + ", terms), value))
    if not owed:
        return step("Nothing is paid anywhere, so", "{value}.", value=chain(name, value))
    counts = len(owed) <= MOST_TERMS and all(price is S.One for _, price in owed)
    terms = [mass if counts else maths("{a}·{b}", a=mass, b=tidy(price)) for mass, price in owed]
    written = joined(" + ", terms) if len(terms) <= MOST_TERMS and terms != [value] else None
    lead = "Adding up the probabilities gives" if counts else "Weighting each point by its probability gives"
    return step(lead, "{value}.", value=chain(name, written, value))


def _by_price(owed: Iterable[tuple[Expr, Expr]]) -> dict[Expr, Expr] | None:
    """The probability of each loss. None if they are many, or all the same."""
    groups: dict[Expr, Expr] = {}
    for mass, price in owed:
        groups[price] = groups.get(price, S.Zero) + mass
        if len(groups) > MOST_TERMS or not (mass.is_Rational and price.is_Rational):
            return None
    return groups if len(groups) > 1 else None


def shares(
    points: FiniteSupport,
    name: Maths,
    columns: Mapping[str, Sequence[object]],
    prices: Sequence[Expr | None],
    value: Expr,
) -> Iterator[Block]:
    """One row for each point, with some more `columns` and what the point adds to the mean of the `prices`.

    A point that does not count has the price None.
    """
    parts = [tidy(row.mass * (price or 0)) for row, price in zip(points.rows, prices, strict=True)]
    rows = zip(points.rows, *columns.values(), parts, strict=True)
    yield Table([*_first_columns(points), *columns, "share"], [[r.value, r.mass, r.eta, *rest] for r, *rest in rows])
    counted = [part for part, price in zip(parts, prices, strict=True) if price is not None]
    yield step("The shares add up to", "{value}.", value=chain(name, added(counted) if counted[1:] else None, value))


RISK_BY_ROWS = step("A point's share of the risk is its probability times the expected cost of the prediction there.")


def regret_by_rows(is_halved: bool) -> Block:
    return step(
        f"A point's share of it is its probability times ${'2M' if is_halved else 'M'}$ if the rules disagree there, "
        "and otherwise $0$."
    )


def rule_region(chosen: Region) -> Block:
    if chosen:
        return step("Within the support, the rule $g$ predicts $⊕$ on ${chosen}$.", chosen=chosen)
    return step("The rule $g$ predicts $⊖$ on the whole support.")


def disagreement(differing: Region) -> Block:
    if differing:
        return step("The rules $g$ and $g^*$ disagree on", "D = {{g ≠ g^*}} = {found}.", found=differing)
    return step("The rules $g$ and $g^*$ agree on the whole support.")
