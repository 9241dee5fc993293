"""Shorter ways to write a formula in the level t.

`tidy` knows nothing of the range of t, so it cannot open |t - 1| or split the root of (1 + t)/(1 - t).
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations

from sympy import Abs, Add, Expr, Mul, S, Symbol, atanh, exp, log
from sympy import sign as signum

from marginsym.errors import Unsupported
from marginsym.exact.algebra.factoring import factors
from marginsym.exact.algebra.kinds import is_in_radicals
from marginsym.exact.algebra.polynomials import polynomial, rational_function
from marginsym.exact.algebra.rewrite import Orientation, is_radical, nodes, split_products, transformed
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import depends, has_parameters, separate, size, substitute
from marginsym.exact.forms.tidy import tidy
from marginsym.exact.signs.sign import known_sign
from marginsym.exact.solving.pieces import pieces
from marginsym.limits import within_budget
from marginsym.probability.arcs import with_arcs_joined

# A larger formula is only tidied.
_LARGEST = 300
# In the steps of `limits.spend`, for the sign of what stands between bars.
_CHART_STEPS = 1000


def in_artanh(formula: Expr, t: Symbol) -> Expr:
    """With log(c (1 + t)/(1 - t)) as log(c) + 2 artanh(t), in which the log odds at M = t are written."""

    def rule(node: Expr) -> Expr:
        if not (isinstance(node, (log, atanh)) and depends(node, t)) or node.args[0] == t:
            return node
        u = node.args[0]
        odds, scale = (u, S.One) if isinstance(node, log) else ((1 + u) / (1 - u), S.Half)
        powers = {factor: power for factor, power in factors(odds)[1] if depends(factor, t)}
        power = powers.get(t + 1, 0)
        if len(powers) != 2 or not power or powers.get(t - 1, powers.get(1 - t)) != -power:
            return node
        constant = substitute(odds, t, S.Zero)
        return scale * (tidy(log(constant)) + 2 * power * atanh(t)) if known_sign(constant) == 1 else node

    rewritten = transformed(formula, rule)
    return formula if rewritten == formula else tidy(rewritten)


def with_artanh_undone(formula: Expr, t: Symbol) -> Expr:
    """With exp(2a artanh(t)) as (1 + t)**a / (1 - t)**a, for a rational a."""

    def rule(node: Expr) -> Expr:
        if not (isinstance(node, exp) and node.has(atanh(t))):
            return node
        constant, rest = separate(expand(node.args[0]), t, Add)
        power, inner = rest.as_coeff_Mul(rational=True)
        return exp(constant) * (1 + t) ** (power / 2) * (1 - t) ** (-power / 2) if inner == atanh(t) else node

    if not any(isinstance(node, atanh) for node in nodes(formula)):
        return formula
    # Within a quotient such as tanh, the roots would be longer than the exponentials.
    return Add(*(Mul(*map(rule, Mul.make_args(term))) for term in Add.make_args(formula)))


def tidy_between(formula: Expr, t: Symbol, low: Expr, high: Expr) -> Expr:
    """As `tidy`, but the result need be equal for low < t < high only."""
    if any(_barred(node) for node in nodes(formula)):
        formula = transformed(formula, partial(_without_bars, t, low, high))
    if size(formula) > _LARGEST:
        return tidy(formula)
    orientation = partial(_sign_between, t, low, high)
    best = tidy(formula)
    if (joined := with_arcs_joined(best, t, low, high)) is not None:
        return joined
    if not any(_divides_by_a_line(node, t) for form in (formula, best) for node in _outer_nodes(form)):
        return best
    # Tidying may have shown a factor, or may have put unlike terms over one denominator.
    forms = [best, *(_collected(form, t, orientation) for form in dict.fromkeys((formula, best)))]
    return min((transformed(form, partial(_with_conjugates_joined, t, orientation)) for form in forms), key=size)


def _sign_between(t: Symbol, low: Expr, high: Expr, factor: Expr) -> int | None:
    """The sign that a constant or a linear factor keeps strictly between the ends, if that is plain to see."""
    if not depends(factor, t):
        return known_sign(factor)
    line = polynomial(factor, t)
    if line is None or line.degree() != 1:
        return None
    signs = {known_sign(substitute(factor, t, end)) for end in (low, high)} - {0}
    return signs.pop() if len(signs) == 1 else None


def _barred(node: Expr) -> tuple[Expr, Expr] | None:
    """u and n, if a node is |u|**n in the form of bars or of the root of a square."""
    if isinstance(node, Abs):
        return node.args[0], S.One
    powers = [factor.as_base_exp() for factor in Mul.make_args(node.base)] if is_radical(node) else []
    if not powers or not all(power.is_Integer and power.is_even for _, power in powers):
        return None
    return Mul(*(base ** (power / 2) for base, power in powers)), 2 * node.exp


def _without_bars(t: Symbol, low: Expr, high: Expr, node: Expr) -> Expr:
    if (found := _barred(node)) is None:
        return node
    u, power = found
    way = _sign_between(t, low, high, u)
    if way is None and is_in_radicals(u, [t]) and not has_parameters(u, t, low, high):
        with suppress(Unsupported):
            parts = within_budget(lambda: pieces(signum(u, evaluate=False), t, low, high), _CHART_STEPS)
            ways = {part.value for part in parts}
            way = ways.pop() if len(ways) == 1 else None
    return (way * u) ** power if way else node


def _outer_nodes(expr: Expr) -> Iterator[Expr]:
    """The parts that lie within no function."""
    yield expr
    for part in expr.args if expr.is_Add or expr.is_Mul else (expr.base,) if expr.is_Pow else ():
        yield from _outer_nodes(part)


def _divides_by_a_line(node: Expr, t: Symbol) -> bool:
    if not (node.is_Pow and node.exp.is_Rational and node.exp.p < 0 and node.base.is_Add):
        return False
    line = polynomial(node.base, t)
    return line is not None and line.degree() == 1


def _collected(formula: Expr, t: Symbol, orientation: Orientation) -> Expr:
    """With one term for each root or function, whose rational coefficient is factored."""
    coefficients: dict[Expr, list[Expr]] = defaultdict(list)
    for term in Add.make_args(formula):
        rational, rest = [], []
        for factor in Mul.make_args(term):
            is_root = factor.is_Pow and factor.exp.is_Rational and rational_function(factor.base, t) is not None
            for part in Mul.make_args(split_products(factor, orientation) if is_root else factor):
                base, power = part.as_base_exp()
                whole = power.p // power.q if power.is_Rational and rational_function(base, t) is not None else 0
                rational.append(base**whole)
                rest.append(base ** (power - whole) if whole else part)
        coefficients[Mul(*rest)].append(Mul(*rational))
    return Add(*(_product(Add(*own), tidy(rest), orientation) for rest, own in coefficients.items()))


def _product(rational: Expr, rest: Expr, orientation: Orientation) -> Expr:
    """With the linear factors positive, so that they join those under a root."""
    constant, parts = factors(rational)
    ways = [orientation(factor) or 1 for factor, _ in parts]
    turned = [(way * factor) ** power for way, (factor, power) in zip(ways, parts, strict=True)]
    signs = [S(way) ** power for way, (_, power) in zip(ways, parts, strict=True)]
    return Mul(constant, *signs, *turned, rest)


def _with_conjugates_joined(t: Symbol, orientation: Orientation, node: Expr) -> Expr:
    """(t - 1)**2 (t + 1)**2 as (1 - t**2)**2."""
    powers = [factor for factor in node.args if factor.is_Pow and depends(factor.base, t)] if node.is_Mul else []
    for a, b in combinations(powers, 2):
        if a.exp == b.exp and a.exp.is_Rational and a.base.is_Add and b.base.is_Add:
            first, second = orientation(a.base), orientation(b.base)
            if first and second and (a.exp.is_Integer or first == second == 1):
                product = expand(first * second * a.base * b.base)
                if len(product.args) == 2:
                    rest = (factor for factor in node.args if factor not in (a, b))
                    return Mul(S(first * second) ** a.exp, product**a.exp, *rest)
    return node
