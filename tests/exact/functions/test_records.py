"""Each record has all that its treatment needs, and each of its claims agrees with mpmath."""

from fractions import Fraction
from itertools import pairwise

import mpmath
import numpy
import pytest
import sympy as sp
from flint import acb, arb, ctx
from sampled import BITS, ball, function, holds, number, real_value, value
from scipy import special
from sympy import Rational, S, oo

from marginsym import plain_text
from marginsym.exact.balls.enclose import enclose, taylor
from marginsym.exact.balls.intervals import bounds
from marginsym.exact.functions import RECORDS
from marginsym.exact.functions.error_functions import GaussianTail
from marginsym.exact.functions.record import EVEN, Treatment
from marginsym.exact.integrals.enclosures.evaluator import Evaluator
from marginsym.exact.integrals.enclosures.growth import Growth
from marginsym.exact.series import expansion, limit
from marginsym.exact.solving.pieces import pieces
from marginsym.reading import read

x, theta = sp.symbols("x theta")
THIRD = Rational(1, 3)
# The gamma function's poles and the edges of most domains are multiples of 1/2, which these avoid.
POINTS = [Fraction(n, 16) for n in (-117, -37, -13, -5, -1, 1, 5, 13, 19, 37, 117)]
# `lambdify` gives them no value of their own in mpmath.
WRAPPERS = (sp.UnevaluatedExpr, sp.Contains, sp.betainc_regularized, GaussianTail)


@pytest.fixture(autouse=True)
def high_precision():
    with mpmath.workprec(BITS):
        yield


def calls(record):
    """The function of x, with a few choices of its other arguments."""
    head, (least, most) = record.head, record.arity
    if head is sp.polygamma:
        return [head(order, x, evaluate=False) for order in (0, 1, 2)]
    if least == 4:
        return [head(3 * S.Half, THIRD, 0, x)]
    if head in (sp.Mod, sp.binomial, sp.Min, sp.Max):
        return [head(x, THIRD, evaluate=False)]
    if least == 2 or head is sp.zeta:
        return [head(order, x, evaluate=False) for order in (THIRD, Rational(7, 3))]
    return [head(x, evaluate=False), *([head(x, -1)] if most == 2 and head is sp.LambertW else [])]


def having(claim):
    records = [record for record in RECORDS.values() if claim(record) and record.head not in WRAPPERS]
    return pytest.mark.parametrize(
        ("record", "call"), [pytest.param(record, call, id=str(call)) for record in records for call in calls(record)]
    )


def is_inside(record, call, point):
    if record.domain is None:
        return 0 < point < 1
    tests = record.domain.tests(*call.args)
    return all(mpmath.sign(real_value(test + 0 * x, {x: point})) in record.domain.signs for test in tests)


def samples(record, call):
    """Points of the domain, with the function's values."""
    found = [(point, real_value(call, {x: point})) for point in POINTS if is_inside(record, call, point)]
    assert len(found) >= 2
    return found


def agree(left, right):
    return abs(left - right) <= 1e-40 * (1 + abs(right))


def is_analytic(record):
    return record.treatment is Treatment.ANALYTIC


@pytest.mark.parametrize("record", RECORDS.values(), ids=lambda record: record.name)
def test_a_record_has_what_its_treatment_needs(record):
    if record.treatment is Treatment.ANALYTIC:
        assert record.domain
        assert record.ball
        assert record.complex_ball
        assert record.local_form or record.head in (sp.exp, sp.log)
    elif record.treatment is Treatment.ABBREVIATION:
        assert record.definition
    elif record.treatment is Treatment.IN_ANSWERS:
        assert record.ball or record.definition
        assert record.local_form or record.definition or record.in_one_variable
    else:
        assert not any(piece.value.has(record.head) for piece in pieces(calls(record)[0], x, S(-2), S(2)))
    assert record.definition or not record.unfolds_in_proofs
    assert not record.parity or record.arity == (1, 1)
    assert not record.names.inverse or record.names.inverse in {other.name for other in RECORDS.values()}


@having(lambda record: record.on_arrays)
def test_the_values_on_arrays_are_right_or_left_open(record, call):
    for point, expected in samples(record, call):
        arguments = [numpy.float64(float(argument.subs(x, point))) for argument in call.args]
        with numpy.errstate(all="ignore"):
            found = float(record.on_arrays(numpy, special, *arguments))
        assert numpy.isnan(found) or found == pytest.approx(float(expected), rel=1e-10)


@having(is_analytic)
def test_an_analytic_function_has_tight_enclosures_of_every_kind(record, call):
    for point, expected in samples(record, call)[-2:]:
        with ctx.workprec(64):
            terms = taylor(call, x, ball(point), 3)
            span = bounds(call, x, *(Rational(point + shift) for shift in (0, Fraction(1, 2**30))))
            box = Evaluator(call, [x], {}, analytic=True)(acb(ball(point), arb(0, 2**-30)))
        with mpmath.workprec(100):
            coefficients = mpmath.taylor(function(call, x), number(point), 2)
        assert all(
            holds(term, c) and term.rel_accuracy_bits() > 20 for term, c in zip(terms, coefficients, strict=True)
        )
        assert holds(span.low.union(span.high), expected)
        assert span.high - span.low < 2**-16 * (1 + abs(terms[0]))
        assert holds(box, expected)
        assert box.rad() < 2**-16 * (1 + abs(terms[0]))


@having(lambda record: record.domain and (record.domain.signs != {1} or not record.is_positive_on_positives))
def test_a_function_is_real_in_its_domain(record, call):
    assert all(found is not None for _, found in samples(record, call))


@having(lambda record: record.values != (-oo, oo))
def test_the_values_lie_within_their_bounds(record, call):
    low, high = map(number, record.values)
    found = [real_value(call, {x: point}) for point in POINTS]
    assert all(low - 1e-15 <= own <= high + 1e-15 for own in found if own is not None)


@having(lambda record: record.monotone)
def test_a_monotone_function_is_undone_by_its_inverse_and_tends_to_its_limits(record, call):
    direction, inverse, ends = record.monotone
    found = [(point, own) for point, own in samples(record, call) if record.parity != EVEN or point > 0]
    assert all(mpmath.sign(right - left) == direction for (_, left), (_, right) in pairwise(found))
    for point, own in found[1:-1] if inverse else ():
        assert agree(real_value(inverse(x), {x: own}), number(point))
    for end, side, expected in zip(ends, (1, -1), record.limits, strict=True):
        close = -side * 10**4 if end.is_infinite else Fraction(int(end)) + side * Fraction(1, 10**30)
        own = real_value(call, {x: close})
        assert own * int(sp.sign(expected)) > 8 if expected.is_infinite else abs(own - number(expected)) < 1e-3


@having(lambda record: record.parity or record.has_no_zero or record.is_positive_on_positives)
def test_parities_and_signs(record, call):
    for point, own in samples(record, call):
        assert not record.parity or agree(real_value(call, {x: -point}), record.parity * own)
        assert not record.has_no_zero or own != 0
        assert not record.is_positive_on_positives or point < 0 or own > 0


@having(lambda record: record.definition or record.by_sign or record.at_infinity)
def test_equal_formulas_are_equal(record, call):
    for point in POINTS:
        if record.domain and not is_inside(record, call, point):
            continue
        side = 1 if point > 0 else -1
        formulas = [record.definition(*call.args)] if record.definition else []
        formulas += [form(side, *call.args) for form in (record.by_sign, record.at_infinity) if form]
        for formula in formulas if record.domain or record.by_sign or 0 < point < 1 else ():
            found = value(formula.replace(GaussianTail, sp.erfc), {x: point})
            assert agree(found.real, value(call, {x: point}).real)


@having(lambda record: record.envelope)
def test_an_envelope_holds_the_function(record, call):
    if any(order.is_negative for order in call.args):
        return
    for envelope in (form(theta, *call.args) for form in (record.envelope, record.envelope_at_zero) if form):
        for point in (Fraction(1, 100), Fraction(1, 3), 1, 2, Fraction(15, 2), 40):
            low, high = sorted(real_value(envelope, {x: point, theta: end}) for end in (0, 1))
            assert low <= real_value(call, {x: point}) <= high


@having(lambda record: is_analytic(record) and record.head is not sp.tan)
def test_the_growth_on_each_tail_of_the_domain_is_bounded(record, call):
    for side in (side for side in (1, -1) if is_inside(record, call, side * 100)):
        growth = Growth(x, arb(20), {}, {})
        germ = growth.germ(call.func(*(part.subs(x, side * x) for part in call.args), evaluate=False))
        assert germ.ball.is_finite()
        for w in (arb(20), arb(57)):
            sizes = (
                enclose(c, growth.at) * w ** enclose(p) * w.log() ** enclose(k)
                if (p, k) != (0, 0)
                else enclose(c, growth.at) * w.log().log()
                for (p, k), c in germ.scale.items()
            )
            assert holds(germ.ball * sum(sizes, arb(0)).exp(), real_value(call, {x: side * int(float(w))}))


@having(is_analytic)
def test_an_analytic_function_expands_at_zero_and_at_a_regular_point(record, call):
    step = Fraction(1, 10**4)
    for point in {0, samples(record, call)[-1][0]}:
        if not is_inside(record, call, point + step):
            continue
        terms = expansion(call, x, Rational(point), 1, 2)
        first, found = (sp.N(sum(term.at(Rational(step)) for term in terms[:count]), 40) for count in (1, 2))
        expected = real_value(call, {x: point + step})
        # The second term takes away most of what the first has left.
        assert abs(found - expected) <= abs(first - expected) / 2 or abs(found - expected) < 1e-35


@having(lambda record: is_analytic(record) and record.monotone and record.monotone.interval[1] is oo)
def test_the_local_form_at_infinity_gives_the_limit(record, call):
    assert limit(call + 0 * x, x, oo, -1) == record.limits[1]
    (term,) = expansion(call, x, oo, -1, 1)
    assert abs(sp.N(term.at(Rational(1, 1000)), 20) / real_value(call, {x: 1000}) - 1) < 0.2


@having(lambda record: record.names.can_be_typed)
def test_a_function_is_read_under_each_of_its_names(record, call):
    arguments = ", ".join(map(str, call.args[:1] if record.head is sp.Heaviside else call.args))
    point = {x: Fraction(-1, 4) if call == sp.LambertW(x, -1) else Fraction(5, 16)}
    for name in (record.name, *record.names.synonyms):
        assert agree(value(read(f"{name}({arguments})").value, point), value(call, point))
    for shown in filter(None, (record.names.printed, record.names.printed_letter)):
        assert shown in plain_text(call)
