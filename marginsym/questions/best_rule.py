"""The best rule of a family. Its excess risk is the approximation error."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, product
from math import prod
from typing import TYPE_CHECKING

from sympy import And, Basic, Dummy, Expr, Integral, S, Symbol, Tuple, denom, linsolve
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from marginsym.cells.ranges import ValueRange, own_range
from marginsym.decision.thresholds import Thresholds, worthwhile_thresholds
from marginsym.errors import InvalidInput, OutOfTime, Unsupported, brief
from marginsym.exact.algebra.factoring import linear
from marginsym.exact.calculus import depends, derivative, involves, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.forms.tidy import shortest, tidy
from marginsym.exact.signs.identity import vanishes
from marginsym.exact.signs.sign import RELATIONS, inside, is_infinite, sign
from marginsym.exact.solving.monotone import Branch
from marginsym.exact.solving.pieces import Piece, coalesced
from marginsym.laws.data import LineLaw
from marginsym.probability.margin_law import has_a_value
from marginsym.problems.instance import Instance
from marginsym.problems.problem import ByClasses, ByPosteriors
from marginsym.questions import risks
from marginsym.questions.minimum import Candidate, least, local_infima
from marginsym.questions.question import question
from marginsym.steps import Block, Cases, Evaluated, Fields, Maths, Table, Worked, joined, maths, step
from marginsym.steps.letters import in_random_variables
from marginsym.steps.phrases import between, chain, times

if TYPE_CHECKING:
    from marginsym.probability.space.regions.domains import Domain

# Each choice of thresholds costs one risk.
MAX_CHOICES = 1000
# With more rows, a reader skips the table.
_MOST_SHOWN = 10
_BY_CLASSES = "Adding up what its actions cost in each class gives the risk"

Ranges = Mapping[Symbol, ValueRange]


@dataclass(frozen=True, repr=False)
class BestRule(Fields):
    """The least `risk` in a family of rules, and values `at` which it is attained, or None if there are none."""

    risk: Expr
    at: dict[Symbol, Expr] | None


@question("the best rule of the family", None, variable="over", needs_eta=False)
def best_rule(instance: Instance, rule: Basic, over: Tuple, allowed: Boolean = S.true) -> Worked[BestRule]:
    """`allowed` may narrow the range of each symbol."""
    ranges = {symbol: _range(symbol, allowed) for symbol in over}
    found = _search(instance, rule, ranges)
    best = found.result

    def steps() -> Iterator[Block]:
        yield from _the_family(instance, rule, ranges)
        yield from found.steps()
        text = "So the best rule has ${at}$, and the risk"
        if not best.is_attained:
            text = "So no rule of the family is best. As ${at}$, the risk falls to its infimum"
        name = maths("R(g)" if best.is_attained else "inf R(g)")
        yield step(text, "{risk}.", at=_place(best), risk=chain(name, best.value))

    return Worked(BestRule(best.value, dict(best.at) if best.is_attained else None), steps)


def _search(instance: Instance, rule: Basic, ranges: Ranges) -> Worked[Candidate]:
    found = worthwhile_thresholds(instance.actions, rule, ranges)
    if found is None:
        return _as_the_bayes_rule(instance, rule, ranges) or _by_calculus(instance, rule, ranges)
    # One real threshold on a density is the textbook's exercise in calculus, if the risk has a closed form.
    if len(ranges) == 1 and not found.is_discrete and not any(symbol.is_integer for symbol in ranges):
        try:
            return _by_calculus(instance, rule, ranges)
        except OutOfTime:
            raise
        except Unsupported:
            pass
    return _by_thresholds(instance, rule, ranges, found)


def _range(symbol: Symbol, allowed: Boolean) -> ValueRange:
    span = own_range(symbol)
    for bound in (part for part in And.make_args(allowed) if depends(part, symbol)):
        line = linear(bound.lhs - bound.rhs, symbol) if bound.is_Relational and bound.rel_op[0] in "<>" else None
        if line is None or involves(Tuple(*line), symbols_of(allowed)):
            raise Unsupported(f"the range of {symbol} must have numbers as its ends, but it is given by {brief(bound)}")
        end, signs = tidy(-line[0] / line[1]), frozenset(way * sign(line[1]) for way in RELATIONS[bound.rel_op])
        if not span.signs_against(end) & signs:
            raise InvalidInput(f"no value of {symbol} satisfies {brief(allowed)}")
        span = span if span.signs_against(end) <= signs else span.cut(end, signs)
    return span.for_integers(None) if symbol.is_integer else span


def _risk(instance: Instance, rule: Basic, values: Mapping[Symbol, Expr]) -> Expr:
    return risks.risk(instance, _with_values(rule, values)).result


def _with_values(rule: Basic, values: Mapping[Symbol, Expr]) -> Basic:
    """An infinite threshold decides its comparison."""
    relations = (own for own in rule.atoms(Relational) if involves(own, values))
    return rule.xreplace({**values, **{own: _relation_at(own, values) for own in relations}})


def _relation_at(relation: Relational, values: Mapping[Symbol, Expr]) -> Boolean:
    for symbol, value in values.items():
        if is_infinite(value) and (line := linear(relation.lhs - relation.rhs, symbol)) and line[1] != 0:
            return S(sign(line[1]) * sign(value) in RELATIONS[relation.rel_op])
    return build.relation(relation.lhs.xreplace(values), relation.rel_op, relation.rhs.xreplace(values))


def _by_thresholds(instance: Instance, rule: Basic, ranges: Ranges, found: Thresholds) -> Worked[Candidate]:
    """Where the symbols are thresholds on the one feature, finitely many choices are worth trying."""
    options = [found.within(span) for span in ranges.values()]
    if prod(map(len, options)) > MAX_CHOICES:
        raise Unsupported(f"the thresholds can be chosen in more ways than the limit of {MAX_CHOICES}")
    choices = [dict(zip(ranges, choice, strict=True)) for choice in product(*options)]
    tried = [Candidate(_risk(instance, rule, at), at, all(ranges[x].holds(at[x]) for x in at)) for at in choices]
    bayes = risks.bayes_risk(instance).result
    best = next((own for own in tried if own.is_attained and vanishes(own.value - bayes)), None) or least(tried)

    def steps() -> Iterator[Block]:
        yield step(
            "Moving a threshold hands the points that it passes from one action to another. That keeps paying, or "
            "keeps costing, until the two change places in conditional risk. So a best threshold is at such a point, "
            "or at an end."
        )
        if len(ranges) == 1 and (errors := _two_errors(instance, rule)) is not None:
            yield step("The risk adds up the two kinds of error,", "R({x}) = {errors}.", x=[*ranges], errors=errors)
        distinct = {own.value: own for own in reversed([best, *tried])}
        shown = sorted(distinct.values(), key=tried.index)
        if len(shown) <= _MOST_SHOWN:
            yield from _compared(shown)
        else:
            yield step("We compare the risks of all ${count}$ such choices.", count=len(tried))

    return Worked(best, steps)


def _as_the_bayes_rule(instance: Instance, rule: Basic, ranges: Ranges) -> Worked[Candidate] | None:
    """A polynomial inequality in several features, whose coefficients can be made those of the Bayes rule."""
    features, distribution = instance.problem.features, instance.population.distribution
    if len(ranges) < 2 or not (rule.is_Relational and hasattr(distribution, "in_features")):
        return None
    bayes = distribution.in_features(instance.actions.bayes_rule[1])
    if not all(own.is_Relational and own.rel_op[0] in "<>" for own in (bayes, rule)):
        return None
    scale = Dummy("scale")
    gap = (rule.gts - rule.lts - scale * (bayes.gts - bayes.lts)).as_poly(*features)
    unknown = [*ranges, scale]
    if gap is None or not all((own := c.as_poly(*unknown)) is not None and own.is_linear for c in gap.coeffs()):
        return None
    solution = next(iter(linsolve(gap.coeffs(), unknown)), None)
    if solution is None or not all(sign(denom(own)) for own in solution):
        return None
    *values, factor = solution.xreplace(dict.fromkeys(unknown, S.One))
    at = dict(zip(ranges, map(tidy, values), strict=True))
    if sign(factor) <= 0 or not all(ranges[x].holds(at[x]) and (at[x].is_integer or not x.is_integer) for x in at):
        return None
    found, told = risks.bayes_risk(instance), step("No rule does better than the Bayes rule, and the family holds it.")
    return Worked(Candidate(found.result, at), lambda: (*found.steps(), told))


def _by_calculus(instance: Instance, rule: Basic, ranges: Ranges) -> Worked[Candidate]:
    """One symbol at a time: the infimum over the later ones is a formula in the first."""
    if whole := [symbol for symbol in ranges if symbol.is_integer]:
        raise Unsupported(
            f"{whole[0]} is an integer, so it must be a threshold on the one feature, as in x >= {whole[0]}"
        )
    (x, span), *others = ranges.items()

    def quantity(value: Expr) -> Candidate:
        own = rule if value == x else _with_values(rule, {x: value})
        return _by_calculus(instance, own, dict(others)).result if others else Candidate(_risk(instance, own, {}), {})

    search = local_infima(quantity, x, span)

    def steps() -> Iterator[Block]:
        rows = coalesced(search.formulas)
        name = maths("R({x})", x=x)
        shown = rows[0].value if len(rows) == 1 else _in_cases(rows, x, lambda end: quantity(end).value)
        lead = "With the best ${others}$ for each ${x}$, the risk is" if others else _BY_CLASSES
        if not others and (errors := _two_errors(instance, rule)) is not None:
            yield step("Its risk adds up the two kinds of error,", "{name} = {errors}.", name=name, errors=errors)
            yield from _as_integrals(instance, rule, x)
            lead = "Working these out gives"
        yield step(lead, "{name} = {shown}.", name=name, shown=shown, x=x, others=[y for y, _ in others])
        moving = [(shortest(tidy(derivative(f, x))), between(x, a, b)) for a, b, f in rows if depends(f, x)]
        if moving:
            turns = [
                a.high for a, b in zip(search.branches, search.branches[1:], strict=False) if a.function == b.function
            ]
            slope = moving[0][0] if len(moving) == 1 else Cases(moving)
            where = " For ${span}$, its" if len(moving) == 1 < len(rows) else "Its"
            yield step(f"{where.strip()} slope is", "R′({x}) = {slope},", x=x, slope=slope, span=moving[0][1])
            zero = "which is $0$ at ${turns}$." if turns else "which keeps its sign."
            yield step(zero, turns=joined(' " and " ', [chain(x, turn) for turn in turns]))
        if (len(search.candidates) == 1 or _has_one_valley(search.branches)) and (ways := _trend(search.branches)):
            yield step(f"The risk {ways} as ${{x}}$ grows.", x=x)
        elif 1 < len(search.candidates) <= _MOST_SHOWN:
            yield step("That leaves the following local minima and limits.")
            level = {inside(b.low, b.high): between(x, b.low, b.high) for b in search.branches if not b.direction}
            places = (level.get(own.at[x]) if not others else None for own in search.candidates)
            pairs = zip(places, search.candidates, strict=True)
            # The end of a level stretch has its risk, and needs no row of its own.
            ends = {(end, b.start) for b in search.branches if not (b.direction or others) for end in (b.low, b.high)}
            kept = [(place, own) for place, own in pairs if (own.at[x], own.value) not in ends]
            yield Table(["rule", "risk"], [[place or _place(own), Evaluated(own.value)] for place, own in kept])

    return Worked(least(search.candidates), steps)


def _two_errors(instance: Instance, rule: Basic) -> Maths | None:
    """The risk of one comparison, if the right label costs nothing: by the class laws, or else by eta."""
    features, costs, priors = instance.problem.features, instance.costs, instance.population.known_priors
    if costs is None or not instance.losses.prices_errors_only or not rule.is_Relational:
        return None
    taken, left = (in_random_variables(own, features) for own in (rule, rule.negated))
    if priors is None:
        terms = maths("E[(1 − η)·𝟙{{{event}}}]", event=taken), maths("E[η·𝟙{{{event}}}]", event=left)
    else:
        terms = maths("P({event} | Y = ⊖)", event=taken), maths("P({event} | Y = ⊕)", event=left)
    weights = zip((costs.at_zero, costs.at_one), priors or (S.One, S.One), terms, strict=True)
    return joined(" + ", [times(tidy(cost * prior), term) for cost, prior, term in weights])


def _as_integrals(instance: Instance, rule: Basic, cut: Symbol) -> Iterator[Block]:
    """The two errors of a threshold on a feature, if each density has one formula on one box and is no bell."""
    population, costs = instance.population, instance.costs
    x = next((own for own in instance.problem.features if {rule.lhs, rule.rhs} == {own, cut}), None)
    if costs is None or x is None or rule.rel_op[0] not in "<>" or (boxes := _boxes(instance)) is None:
        return
    (low, high), others = boxes[0].ranges[x], [(y, *span) for y, span in boxes[0].ranges.items() if y != x]
    if population.formulas:
        parts = [(S.One, share * boxes[0].density) for share in population.formulas]
    else:
        parts = [(prior, own.density) for prior, own in zip(population.priors, boxes, strict=True)]
    spans = [(cut, high), (low, cut)][:: 1 if rule.gts == x else -1]
    terms = zip((costs.at_zero, costs.at_one), parts, spans, strict=True)
    total = joined(" + ", [times(tidy(c * prior), Integral(f, *others, (x, *span))) for c, (prior, f), span in terms])
    where = "" if is_infinite(low) and is_infinite(high) else "For ${span}$, "
    yield step(
        f"{where}{'these' if where else 'These'} are the integrals", "R({cut}) = {total}.",
        span=between(cut, low, high, "≤≤"), cut=cut, total=total,
    )  # fmt: skip


def _boxes(instance: Instance) -> list[Domain] | None:
    """The support and the density of each class, or of the features, if they are plain and share one box."""
    if not isinstance(instance.problem, ByClasses | ByPosteriors):
        return None
    # The code for several features takes a while to load, which a plain answer need not wait for.
    from marginsym.probability.space.joint import as_gaussian, domains

    sources = instance.structure.sources
    blocks = [block for source in sources for block in source.blocks]
    if any(as_gaussian(own) or (isinstance(own, LineLaw) and (own.atoms or own.lattices)) for own in blocks):
        return None
    found = [own for source in sources for own in domains(source.blocks)]
    is_plain = len(found) == (1 if instance.population.formulas else 2) and not any(own.conditions for own in found)
    return found if is_plain and found[0].ranges == found[-1].ranges else None


def _in_cases(rows: Sequence[Piece[Expr]], x: Symbol, value: Callable[[Expr], Expr]) -> Cases:
    """Each row with its upper end, if its formula has the `value` there."""

    def signs(row: Piece[Expr]) -> str:
        if row is rows[-1] or len(rows) > _MOST_SHOWN or not has_a_value(row.value, x, row.high):
            return "<<"
        return "<≤" if vanishes(substitute(row.value, x, row.high) - value(row.high)) else "<<"

    return Cases([(row.value, between(x, row.low, row.high, signs(row))) for row in rows])


def _has_one_valley(found: Sequence[Branch]) -> bool:
    """Whether the risk falls and then rises without a jump, apart from level stretches."""
    ways = [way for way, _ in groupby(branch.direction for branch in found if branch.direction)]
    return ways == [-1, 1] and all(vanishes(left.stop - right.start) for left, right in pairwise(found))


def _trend(found: Sequence[Branch]) -> str:
    """Such as "falls and then rises". Empty for a longer story."""
    ways = [("stays level", "rises", "falls")[way] for way, _ in groupby(branch.direction for branch in found)]
    return " and then ".join(filter(None, [", then ".join(ways[:-1]), ways[-1]])) if len(ways) <= 4 else ""


def _the_family(instance: Instance, rule: Basic, ranges: Ranges) -> Iterator[Block]:
    spans = [
        between(x, span.low, span.high, "<≤"[span.holds_low] + "<≤"[span.holds_high]) for x, span in ranges.items()
    ]
    if isinstance(rule, Tuple):
        yield step(
            "The rule $g$ depends on ${spans}$, and takes each action under the following condition.",
            spans=joined(", ", spans),
        )
        yield Table(["action", "condition"], list(zip(instance.losses.actions, rule, strict=False)))
    else:
        text = "is $g = {rule}$" if isinstance(rule, Expr) else "$g$ predicts ${one}$ where ${rule}$"
        yield step(
            f"The rule {text}, with ${{spans}}$.", rule=rule, one=instance.action_name(1), spans=joined(", ", spans)
        )


def _place(candidate: Candidate) -> Maths:
    rows = (
        chain(x, value) if candidate.is_attained else maths("{x} → {value}", x=x, value=value)
        for x, value in candidate.at.items()
    )
    return joined(",  ", rows)


def _compared(candidates: Sequence[Candidate]) -> Iterator[Block]:
    yield step("These choices have the following risks.")
    yield Table(["rule", "risk"], [[_place(own), Evaluated(own.value)] for own in candidates])
