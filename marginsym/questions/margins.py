"""P(M <= t), its leading terms and its exponent, with ties or without."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from sympy import Add, Expr, S

from marginsym.decision.contact import Contact
from marginsym.errors import InvalidInput, Unsupported
from marginsym.exact.calculus import size, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.series import Term
from marginsym.exact.signs.sign import sign
from marginsym.narration.wording import BY_TOTAL_PROBABILITY, probability
from marginsym.probability.distribution import Region
from marginsym.problems.instance import Instance
from marginsym.questions.question import question
from marginsym.steps import Block, Evaluated, Letter, Maths, Role, Step, Worked, maths, plays, step
from marginsym.steps.blocks import given_in
from marginsym.steps.letters import LEVEL_LETTER, level_letter
from marginsym.steps.phrases import chain

# In operations.
_LONGEST_CONSTANT = 8


class NoLeadingTerm(Unsupported):
    """Only the order of P(M <= t) can be given."""


@question("the threshold set", "S = {result}", has_routes=True)
def threshold_set(instance: Instance) -> Worked[Region]:
    worked = instance.margin.threshold_set()
    return Worked(instance.as_on_route(worked.result, lambda route, found: route.written_set(found)), worked.steps)


@question("the orders of the contacts", has_routes=True)
def contacts(instance: Instance) -> Worked[list[Contact]]:
    return instance.by_route(instance.geometry.contacts(), lambda route, found: route.contacts(found))


@question("the tie mass", "P(M = 0) = {result}", of_the_margin=True, has_routes=True)
def tie_mass(instance: Instance) -> Worked[Expr]:
    return instance.margin.tie_mass()


@question("the gap", "Δ = {result}", of_the_margin=True, has_routes=True)
def margin_gap(instance: Instance) -> Worked[Expr]:
    return instance.margin.margin_gap()


def _distribution(result: Expr, _: Instance, t: Expr, ties: bool) -> Maths:
    return maths("{left} = {result}", left=probability(t, ties), result=result)


@question("the distribution function of the margin", _distribution, of_the_margin=True, variable="t", has_routes=True)
def margin_cdf(instance: Instance, t: Expr, ties: bool) -> Worked[Expr]:
    whole = instance.margin.margin_law(t)
    tied = None if ties else instance.margin.tie_mass()
    law = whole.result if tied is None else whole.result.less(tied.result)
    if symbols_of(t):
        rows = law.rows(t)
        # A symbol holds all that follows from its assumptions, and a query would only search them again.
        is_nonnegative = t.assumptions0.get("nonnegative") if t.is_Symbol else t.is_nonnegative
        value = build.cases(
            rows[1:] if is_nonnegative and len(rows) > 1 and rows[0][1] == build.relation(t, "<", S.Zero) else rows
        )
    else:
        value = law.at(t)

    def steps() -> Iterator[Block]:
        working = [*whole.steps(), *(() if tied is None else tied.steps())]
        yield from working
        opening = "Altogether," if symbols_of(t) else "At the given level,"
        if tied is not None and tied.result is not S.Zero:
            opening = "Taking the tie mass from every value leaves"
        summary = _after(working, step(opening, "{value}.", value=chain(probability(t, ties), value)))
        is_told = (
            (symbols_of(t) or instance.route is not None)
            and tied is None
            and plays(working[-1], Role.CONCLUDES)
            and not _is_conditional(working)
        )
        yield replace(summary, is_restatement=bool(is_told))

    return Worked(value, steps)


def _leading_terms(result: Expr, _: Instance, t: Expr, ties: bool, terms: int) -> Maths:
    return maths("{left} ~ {result}" if t.is_Symbol else "{result}", left=probability(t, ties), result=result)


@question("the leading term for small margins", _leading_terms, of_the_margin=True, variable="t", has_routes=True)
def margin_asymptotic(instance: Instance, t: Expr, ties: bool, terms: int) -> Worked[Expr]:
    if not symbols_of(t) and sign(t) <= 0:
        raise InvalidInput(f"the leading terms are those for t > 0, but t is {t}")
    tied = instance.margin.tie_mass()
    constant = tied.result if ties and sign(tied.result) else S.Zero
    wanted = terms - (constant is not S.Zero)
    level = level_letter(t)
    small = instance.margin.small_margins(level, wanted) if wanted else None
    if small is not None and not small.result.sharp:
        raise _only_the_order(small.result.terms[0].order, t, is_with_ties=ties and constant is S.Zero)

    def leading(t: Expr) -> Expr:
        return Add(constant, *(term.at(t) for term in (small.result.terms if small else ())))

    def steps() -> Iterator[Block]:
        if tied.result is not S.Zero:
            yield from tied.steps()
        working = [] if small is None else list(small.steps())
        yield from working
        values = {"left": probability(level, ties), "value": leading(level), "t": level}
        if small is None:
            yield step("The ties are counted at every level, so ${left} → {value}$ as ${t} ↓ 0$.", **values)
        elif not small.result.terms:
            yield step("For all ${t} > 0$ below the gap, ${left} = {value}$.", **values)
        elif terms > 1 or _is_conditional(working) or not any(plays(last, Role.CONCLUDES) for last in working[-1:]):
            told = _with_its_constant(values["left"], small.result.terms[0], level) if terms == 1 else None
            yield _after(working, told or step("Hence", '{left} ~ {value} " as " {t} ↓ 0.', **values))
        if level != t and small is not None and small.result.terms:
            yield step("At ${t} = {given}$ the right side is ${value}$.", t=level, given=t, value=Evaluated(leading(t)))

    return Worked(leading(t), steps)


def _with_its_constant(left: object, term: Term, t: Expr) -> Step | None:
    """A leading term whose constant is a long number, which then stands apart with its decimal."""
    if symbols_of(term.coefficient) or size(term.coefficient) <= _LONGEST_CONSTANT:
        return None
    c = Letter("c", "leading constant")
    display = '{left} ~ {term} " as " {t} ↓ 0,  "with" {constant}.'
    shown = replace(term, coefficient=c).at(t)
    return step("Hence", display, left=left, term=shown, t=t, constant=chain(c, term.coefficient))


def _only_the_order(order: Expr, t: Expr, is_with_ties: bool) -> NoLeadingTerm:
    size = {
        S.Infinity: f"it falls faster than any power of {t}",
        S.Zero: f"it falls more slowly than any power of {t}",
    }
    return NoLeadingTerm(
        f"P(M <= {t}) has no leading term that can be given as {t} falls to 0, as with a step function or a "
        f"surface that cannot be parametrised; {size.get(order, f'its order is {t}**({order})')}, "
        f"so margin_exponent({'' if is_with_ties else 'ties=False'}) is {order}"
    )


def _is_conditional(working: list[Block]) -> bool:
    return bool(working) and given_in(working[-1]) is not None


def _after(working: list[Block], result: Step) -> Step:
    """The result of some steps, which may have been about each value of the finite features in turn."""
    return replace(result, text=BY_TOTAL_PROBABILITY) if _is_conditional(working) else result


@question("the margin exponent", "α = {result}", of_the_margin=True, has_routes=True)
def margin_exponent(instance: Instance, ties: bool) -> Worked[Expr]:
    t, tied = LEVEL_LETTER, instance.margin.tie_mass()
    if ties and sign(tied.result):
        return Worked(
            S.Zero,
            lambda: (*tied.steps(), condition(ties), ties_rule_it_out(tied.result), step("The exponent is $0$.")),
        )
    small = instance.margin.leading_power(t)
    value = small.result.terms[0].order if small.result.terms else S.Infinity

    def steps() -> Iterator[Block]:
        try:
            whole = instance.margin.small_margins(t, 1)
        except Unsupported:  # the exponent is known, but not whether a logarithm comes with it
            yield from (*small.steps(), condition(ties))
            yield step(
                "The condition holds for every $α < {a}$ and for no $α > {a}$, so the exponent is ${a}$.", a=value
            )
            return
        first = whole.result.terms[0] if whole.result.terms else None
        if first is not None and whole.result.sharp:
            yield from margin_asymptotic(instance, t, ties, 1).steps()
        else:
            yield from whole.steps()
        yield from (condition(ties), _the_exponent(first, value))

    return Worked(value, steps)


def _the_exponent(first: Term | None, value: Expr) -> Block:
    """The conclusion from the leading term, which is None if there is a gap."""
    if first is None:
        return step(
            "The left side is $0$ below the gap and at most $1$ from there on, so for every $α$ a large enough $C$ "
            "will do: the exponent is $∞$."
        )
    if value is S.Infinity:
        return step(
            "The probability falls faster than any power of $t$, so the condition holds for every $α$: the exponent "
            "is $∞$."
        )
    if value is S.Zero:
        return step(
            "The probability falls more slowly than any power of $t$, so the condition holds for no $α$: the exponent "
            "is $0$."
        )
    reach, aside = ("<", " It is not attained.") if first.drift > 0 else ("≤", "")
    return step(
        f"By the behaviour as $t ↓ 0$, the condition holds exactly for $α {reach} {{a}}$, so the exponent is "
        f"${{a}}$.{aside}",
        a=value,
    )


def condition(ties: bool, up_to: Expr | None = None) -> Block:
    form = "which counts ties" if ties else "which leaves ties out"
    return step(
        f"Tsybakov's condition with the exponent $α$, in the form {form}, asks for a constant $C$ with "
        "${left} ≤ C t^α$ for all " + ("$t > 0$." if up_to is None else "$0 < t ≤ {up_to}$."),
        left=probability(LEVEL_LETTER, ties),
        up_to=up_to,
    )


def ties_rule_it_out(mass: Expr) -> Block:
    return step(
        "As $t ↓ 0$ the right side tends to $0$, while the ties keep the left side at ${mass}$ or more, so no "
        "$C$ and $α$ will do.",
        mass=mass,
    )
