"""The least excess risk at a given disagreement: the integral of the quantile function of the margin."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from sympy import Add, Dummy, Expr, Integral, S, Symbol, ceiling, floor

from marginsym.cells import intervals
from marginsym.errors import Unsupported, brief
from marginsym.exact.balls.implicit import Inverse
from marginsym.exact.balls.supremum import ConcaveSupremum, Supremum
from marginsym.exact.calculus import depends, derivative, size, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.integrals import integral_between, summation, worked_integral
from marginsym.exact.signs.scope import Contradiction
from marginsym.exact.signs.sign import compare, is_infinite, known_sign
from marginsym.exact.solving.monotone import Branch, inverses
from marginsym.narration.calculation import Addend, evaluation
from marginsym.probability.distribution import Summand
from marginsym.probability.margin_law import LEVEL, MarginLaw, has_a_value
from marginsym.problems.instance import Instance
from marginsym.questions.bands import Band, bands
from marginsym.questions.margins import margin_cdf
from marginsym.questions.paths import Path, is_closed, path_of, paths
from marginsym.questions.question import question
from marginsym.questions.worst_case import mean_of_small_margins
from marginsym.steps import Approximately, Block, Maths, Worked, maths, step
from marginsym.steps.letters import LEVEL_LETTER, Letter
from marginsym.steps.phrases import chain

_P = Dummy("p", positive=True)
_QUANTILE = Letter("s", "quantile")
_LONGEST_INVERTED = 40
# The size of all the copies of an implicit quantile in an answer. More would fill a page.
_LONGEST_REPEATED = 200
_LONGEST_SHOWN = 14
_MOST_LISTED_ATOMS = 120


class QuantilePiece(NamedTuple):
    """For p up to `stop`: the quantile, and its integral from 0, as formulas in p."""

    stop: Expr
    quantile: Expr
    integral: Expr
    # The integral at `stop`, in case the formula has no value there.
    at_stop: Callable[[], Expr] | None = None


@question("the least excess risk", of_the_margin=True, supremum="least_excess_risk")
def least_excess_risk(instance: Instance, p: Expr) -> Worked[Expr]:
    """For a number, or a formula in the parameters."""
    law = instance.margin.margin_law(LEVEL_LETTER).result
    quantile, value = _over_the_features(instance, law, p) if _is_hard(instance, law) else _at(list(bands(law)), p)
    value /= instance.margin_scale

    def steps() -> Iterator[Block]:
        yield from _principle(instance)
        if quantile is None:
            area = _in_regret(instance, maths("sup_(t > 0) (p·t − ∫_0^t P(M ≤ v) dv)"))
            text = "That integral is a supremum, which is reached at $t = Q(p)$. For $p = {p}$ the least excess risk is"
            yield step(text, "{value}.", p=p, value=_in_short(area, value, value))
            return
        if (formula := _first_quantile(instance, law, p)) is not None:
            yield from _by_its_integral(instance, formula, p, value)
            return
        yield step(
            "At the probability $p = {p}$, the rule disagrees wherever $M < {s}$, and with the rest of $p$ where "
            "$M = {s}$, for the quantile ${quantile}$. So the least excess risk is",
            "{value}.",
            p=p,
            s=_QUANTILE,
            quantile=_in_short(maths("{s} = Q(p)", s=_QUANTILE), quantile, value),
            value=_in_short(
                _in_regret(instance, maths("E[M·𝟙{{M < {s}}}] + {s}·(p − P(M < {s}))", s=_QUANTILE)), value, value
            ),
        )

    return Worked(value, steps)


@question("the least excess risk", of_the_margin=True, supremum="least_excess_risk", variable="p")
def least_excess_risk_formula(instance: Instance, p: Symbol) -> Worked[Expr]:
    """For every p from 0 to 1."""
    law = instance.margin.margin_law(LEVEL_LETTER).result
    if _is_hard(instance, law):
        raise Unsupported("cannot invert P(M <= t) for every p; give p a value")
    parts = list(_parts(list(bands(law))))

    def by_cases(formulas: list[Expr], ends: list[Expr]) -> Expr:
        rows = [(substitute(f, _P, p), build.relation(p, "<=", end)) for f, end in zip(formulas, ends, strict=True)]
        return build.cases([row for row, after in pairwise([*rows, (None,)]) if row[0] != after[0]])

    stops = [part.stop for part in parts]
    value = _with_its_ends(by_cases([part.integral for part in parts], stops), parts, p)
    if (scale := instance.margin_scale) is not S.One:
        value = build.cases([(f / scale, holds) for f, holds in value.args]) if value.is_Piecewise else value / scale

    def steps() -> Iterator[Block]:
        yield from _principle(instance)
        quantile = by_cases([part.quantile for part in parts], stops)
        yield step("Inverting $P(M ≤ t)$ gives, for $0 < {p} < 1$,", "Q({p}) = {quantile},", p=p, quantile=quantile)
        yield step(
            "and so the least excess risk is",
            "{area} = {value}.",
            area=_in_regret(instance, maths("∫_0^{p} Q(u) du", p=p)),
            value=value,
        )

    return Worked(value, steps)


def _first_quantile(instance: Instance, law: MarginLaw, p: Expr) -> Expr | None:
    """The quantile function up to p, if one short formula gives it there."""
    if _is_hard(instance, law) or p is S.Zero or any(band.runs for band in bands(law)):
        return None
    first = next(_parts(list(bands(law))))
    is_short = depends(first.quantile, _P) and is_closed(first.integral, _P) and size(first.quantile) <= _LONGEST_SHOWN
    is_short = is_short and has_a_value(first.quantile, _P, S.Zero)
    return first.quantile if is_short and known_sign(first.stop - p) in (0, 1) else None


def _by_its_integral(instance: Instance, quantile: Expr, p: Expr, value: Expr) -> Iterator[Block]:
    u = Letter("u", positive=True)
    formula = substitute(quantile, _P, u)
    area = Summand(tidy(formula / instance.margin_scale), ((u, S.Zero, p),))
    area = area._replace(record=(area.formula, worked_integral(area.formula, u, S.Zero, p)))
    yield step(
        "Inverting $P(M ≤ t)$ gives $Q({u}) = {formula}$ for $0 < {u} < {p}$. So at $p = {p}$ the least excess risk is",
        "{value}.",
        u=u, formula=formula, p=p,
        value=chain(Integral(area.formula, *area.limits), *evaluation([Addend(area)], value), value),
    )  # fmt: skip


def _in_short(name: Maths, own: Expr, answer: Expr) -> Maths:
    """Where the answer is too long to be written out, digits say more."""
    return maths("{name} {digits}", name=name, digits=Approximately(own)) if answer.has(Supremum) else chain(name, own)


def _is_hard(instance: Instance, law: MarginLaw) -> bool:
    """Whether the law is known only by long formulas, which are neither inverted nor differentiated with profit."""
    branches = (part.branch for _, _, parts in law.makeup for part in parts if part.branch)
    # No integral of a density without a formula has digits.
    if law.shortfall is not None or any(branch.thinner and branch.moment_integral is None for branch in branches):
        return True
    formulas = (case.formula for case in law.cases if depends(case.formula, LEVEL))
    is_long = any(size(f) > _LONGEST_INVERTED or not is_closed(f, LEVEL) for f in formulas)
    return is_long and not law.makeup and instance.costs is not None and not any(case.stairs for case in law.cases)


def _over_the_features(instance: Instance, law: MarginLaw, p: Expr) -> tuple[Expr | None, Expr]:
    """As `_at`, with E[M; M <= t] from an integral over the features. A double integral gives no quantile."""
    if any(symbols_of(part) - {LEVEL} for case in law.cases for part in (case.formula, case.start, p)):
        raise Unsupported("cannot invert P(M <= t) with parameters; give them values")
    cut = instance.geometry.cut

    def moment(level: Expr) -> Expr:
        return instance.margin_scale * mean_of_small_margins(instance, level / cut.slope).value

    if compare(p, law.cases[0].at_start()) <= 0:
        return S.Zero, S.Zero
    if law.shortfall is not None:
        whole, full = law.cases
        return None, ConcaveSupremum(p * LEVEL - law.shortfall(), LEVEL, S.Zero, full.start, p - whole.formula)
    case, after = next((case, after) for case, after in pairwise(law.cases) if compare(p, after.at_start()) <= 0)
    if not depends(case.formula, LEVEL) or compare(p, after.at_start()) == 0:
        return after.start, tidy(moment(after.start) + after.start * (p - after.at_start()))
    *inner, last = intervals(LEVEL, case.start, after.start, lambda _: moment(LEVEL))
    low, high, paid = next((part for part in inner if compare(p, law.at(part[1])) <= 0), last)
    t = Dummy("s", positive=True)
    quantile = Inverse(
        substitute(case.formula, LEVEL, t), t, case.start, after.start, p, case.at_start(), after.at_start()
    )
    return quantile, _at_the_quantile(case.formula, paid, low, high, p)


def _at_the_quantile(mass: Expr, moment: Expr, low: Expr, high: Expr, p: Expr) -> Expr:
    """From P(M <= t) and E[M; M <= t]: the latter at the quantile, written so that no long root need be repeated.

    The function below has the falling slope p - P(M <= t), so it is largest at the quantile.
    """
    if symbols_of(mass + moment + low + high) - {LEVEL}:
        raise Unsupported("the quantile has no short formula in the parameters; give them values")
    return ConcaveSupremum(LEVEL * (p - mass) + moment, LEVEL, low, high, p - mass)


def _principle(instance: Instance) -> Iterator[Block]:
    yield from margin_cdf(instance, LEVEL_LETTER, True).steps()
    pays = ("pays" if instance.costs else "pays at least") + " twice" * (instance.margin_scale is not S.One)
    yield step(
        f"A rule {pays} the margin $M$ wherever it disagrees with the Bayes rule, so it pays least by disagreeing "
        f"where "
        "$M$ is smallest, if need be at random. With the quantile function $Q(u) = inf{{t : P(M ≤ t) ≥ u}}$, a "
        "disagreement of probability $p$ therefore costs at least ${area}$, and some rule pays no more.",
        area=_in_regret(instance, maths("∫_0^p Q(u) du")),
    )


def _in_regret(instance: Instance, margins: Maths) -> Maths:
    return margins if instance.margin_scale is S.One else maths("2({margins})", margins=margins)


def _at(law: list[Band], p: Expr) -> tuple[Expr, Expr]:
    """The quantile at a number, and its integral."""
    paid: list[Expr] = []
    reached, waiting = S.Zero, law[::-1]
    while waiting:
        band = waiting.pop()
        if compare(p, band.at_low) <= 0:
            return band.low, tidy(Add(*paid, band.low * (p - reached)))
        side = 1 if band.is_flat else compare(p, band.top)
        if side < 0 and band.runs:
            waiting += band.halves()[::-1]
            continue
        paid.append(band.low * (band.at_low - reached))
        if side < 0:
            *inner, last = _smooth_parts(band, Add(*paid))
            part = next((part for part in inner if compare(p, part.stop) <= 0), last)
            quantile, value = (substitute(formula, _P, p) for formula in (part.quantile, part.integral))
            return (tidy(quantile), tidy(value)) if is_closed(part.quantile, _P) else (quantile, value)
        paid.append(band.moment(band.high))
        reached = band.top
        if side == 0:
            return band.high, tidy(Add(*paid))
    raise Contradiction(f"cannot find the quantile at {brief(p)}; narrow the parameters with assume=")


def _parts(law: list[Band]) -> Iterator[QuantilePiece]:
    """From p = 0 upwards. Atoms that have no common formula are taken one by one."""
    paid = reached = S.Zero
    waiting = law[::-1]
    while waiting:
        band = waiting.pop()
        stairs = _stairs(band) if band.runs else None
        if band.runs and stairs is None:
            if sum(run.count for run in band.runs) > _MOST_LISTED_ATOMS:
                raise Unsupported("cannot write the quantiles of so many atoms as a formula in p; give p a value")
            waiting += band.halves()[::-1]
            continue
        if band.at_low != reached and compare(band.at_low, reached):
            yield QuantilePiece(band.at_low, band.low, tidy(paid - band.low * reached) + band.low * _P)
            paid += band.low * (band.at_low - reached)
        if not band.is_flat:
            *inner, last = [stairs._replace(integral=paid + stairs.integral)] if stairs else _smooth_parts(band, paid)
            at_top = partial(_paid_at_the_top, band, paid)
            yield from (*inner, last._replace(at_stop=at_top))
            paid = at_top() if compare(band.top, S.One) else paid
        reached = band.top


def _paid_at_the_top(band: Band, paid: Expr) -> Expr:
    return tidy(paid + band.moment(band.high))


def _smooth_parts(band: Band, paid: Expr) -> list[QuantilePiece]:
    """For a band without atoms, below which `paid` has been paid."""
    start, stop = tidy(band.at_low), tidy(band.top)
    inverted = []
    for path in (path for path in paths(band) if size(path.mass) <= _LONGEST_INVERTED):
        solved = _inverted(path, start, stop)
        is_explicit = all(is_closed(point, _P) for _, point in solved)
        if is_explicit and len(solved) == 1 and (part := _integrated_in_p(path, *solved[0], paid)):
            return [part]
        inverted.append((path, solved, is_explicit))
    if inverted:
        # The integral of M is plainest along the feature, unless F then holds the inverse of another curve.
        path, solved, is_explicit = max(inverted, key=lambda choice: (choice[2], choice[0].x != LEVEL))
        x, (moment, end_point) = path.x, _moment_along(path, band)
        if x == LEVEL or len(band.curves) == 1 or is_explicit or size(moment) <= size(band.moment(LEVEL)):
            ends = [(branch.stop if path.way > 0 else branch.start, point) for branch, point in solved]
            return [
                QuantilePiece(end, tidy(substitute(path.level, x, at)), paid + substitute(moment, end_point, at))
                for end, at in ends
            ]
    t = Dummy("s", positive=True)
    quantile = Inverse(substitute(band.formula, LEVEL, t), t, band.low, band.high, _P, start, stop)
    moment = band.moment(LEVEL)
    if size(band.formula) * moment.count(LEVEL) > _LONGEST_REPEATED:
        return [QuantilePiece(stop, quantile, paid + _at_the_quantile(band.formula, moment, band.low, band.high, _P))]
    return [QuantilePiece(stop, quantile, paid + substitute(moment, LEVEL, quantile))]


def _integrated_in_p(path: Path, branch: Branch, point: Expr, paid: Expr) -> QuantilePiece | None:
    """None unless the explicit quantile has an antiderivative in closed form."""
    low, high = (branch.start, branch.stop)[:: path.way]
    quantile = tidy(substitute(path.level, path.x, point))
    if not is_closed(quantile, _P) or not is_closed(area := integral_between(quantile, _P, low, high, low, _P), _P):
        return None
    return QuantilePiece(high, quantile, tidy(paid + area))


def _moment_along(path: Path, band: Band) -> tuple[Expr, Symbol]:
    """E[M; low < M < level] at the level of a point of the path, and the symbol for that point."""
    if path.x == LEVEL:
        return band.moment(LEVEL), LEVEL
    # The path's own variable may be the one that an integral binds.
    end = Dummy(path.x.name, **path.x.assumptions0)
    moment = tidy(path.way * path.level * derivative(path.mass, path.x))
    limits = (path.low, end) if path.way > 0 else (end, path.high)
    return integral_between(moment, path.x, path.low, path.high, *limits), end


def _inverted(path: Path, start: Expr, stop: Expr) -> list[tuple[Branch, Expr]]:
    """The point of a path at which F is p, in pieces from `start` up to `stop`."""
    first, last = (start, stop)[:: path.way]
    branch = Branch(path.mass, path.x, path.low, path.high, first, last, path.way)
    return list(inverses(branch, _P))[:: path.way]


def _stairs(band: Band) -> QuantilePiece | None:
    """One formula for a single run, through the first atom at which F reaches p. The integral starts at the band."""
    if (path := path_of(band)) is None or path.low == path.high:
        return None
    (run,), x = band.runs, path.x
    branch, way = run.branch, run.branch.way
    before = way * (run.first - 1)
    if not is_infinite(before) and compare(run.first, way * branch.near) == 0:
        return None
    (low, start), (high, stop) = ((before, tidy(band.at_low)), (way * run.last, tidy(band.top)))[::way]
    (_, point), *others = inverses(Branch(path.mass, x, low, high, start, stop, way), _P)
    if others or isinstance(point, Inverse):
        return None
    j, index = Dummy("j", integer=True), (ceiling if way > 0 else floor)(point, evaluate=False)
    moment = summation(branch.moment, x, *(way * run.first, j)[::way])
    integral = tidy(moment + substitute(branch.margin * (_P - path.mass), x, j))
    return QuantilePiece(tidy(band.top), substitute(branch.margin, x, index), substitute(integral, j, index))


def _with_its_ends(value: Expr, parts: list[QuantilePiece], p: Symbol) -> Expr:
    """The formula, with a case of its own for p = 0 or p = 1 if it has no value there."""
    rows = []
    if not has_a_value(parts[0].integral, _P, S.Zero):
        rows.append((S.Zero, build.relation(p, "==", S.Zero)))
    for part in parts:
        if part.at_stop is not None and not has_a_value(part.integral, _P, part.stop):
            rows.append((part.at_stop(), build.relation(p, "==", part.stop)))
    cases = [pair.args for pair in value.args] if value.is_Piecewise else [(value, S.true)]
    return build.cases([*rows, *cases])
