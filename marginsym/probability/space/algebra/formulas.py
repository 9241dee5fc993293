"""Formulas in several variables: their values, their gradients, and which kind of function they are."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from sympy import Add, Expr, Mul, S, Symbol
from sympy.logic.boolalg import Boolean

from marginsym.exact.algebra.factoring import factored, in_one_generator, linear, monomials
from marginsym.exact.algebra.kinds import is_polynomial
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import derivative, involves, substitute, symbols_of
from marginsym.exact.forms import build
from marginsym.exact.functions import ENTIRE
from marginsym.exact.signs.sign import sign
from marginsym.steps.letters import Letter, unused

Point = dict[Symbol, Expr]


def at(expr: Expr, point: Mapping[Symbol, Expr]) -> Expr:
    """`expr` at a point, all of whose coordinates are put in at once."""
    return S(expr.xreplace(point))


def variables_of(exprs: Iterable[Expr], variables: Iterable[Symbol]) -> list[Symbol]:
    """Those that some expression involves, in their order."""
    used = frozenset().union(*map(symbols_of, exprs))
    return [x for x in variables if x in used]


def fresh_symbol(name: str, taken: Iterable[Symbol]) -> Symbol:
    """A variable of integration. Bound ones are told apart by their names, so it has none of those that are taken."""
    return Letter(unused([name], {x.name for x in taken}), "variable of integration")


def gradient(expr: Expr, variables: Iterable[Symbol]) -> list[Expr]:
    return [derivative(expr, x) for x in variables]


def squared_gradient(expr: Expr, variables: Iterable[Symbol]) -> Expr:
    return expand(Add(*(slope**2 for slope in gradient(expr, variables))))


def is_meromorphic(expr: Expr, poles: bool = True) -> bool:
    """Whether `expr` is a quotient of functions that are analytic everywhere or, without `poles`, such a function."""
    if expr.is_Symbol or not symbols_of(expr):
        return True
    if expr.is_Pow:
        return bool(expr.exp.is_Integer and (poles or expr.exp.p > 0)) and is_meromorphic(expr.base, poles)
    if isinstance(expr, ENTIRE):
        return is_meromorphic(expr.args[0], False)
    return (expr.is_Add or expr.is_Mul) and all(is_meromorphic(part, poles) for part in expr.args)


def polynomial_terms(expr: Expr, features: Collection[Symbol], degree: int) -> dict[tuple[Symbol, ...], Expr] | None:
    """The coefficient of each product of features, if `expr` is a polynomial in them of at most that degree."""
    if not is_polynomial(expr, features):
        return None
    found: dict[tuple[Symbol, ...], Expr] = {}
    for term, coefficient in monomials(expr, features).items():
        powers = [factor.as_base_exp() for factor in Mul.make_args(term) if factor is not S.One]
        if sum(power for _, power in powers) > degree:
            return None
        found[tuple(sorted((base for base, power in powers for _ in range(power)), key=str))] = coefficient
    return found


def linear_form(expr: Expr, features: Collection[Symbol]) -> dict[Symbol | None, Expr] | None:
    """The coefficient of each feature, and the constant under None."""
    found = polynomial_terms(expr, features, 1)
    return None if found is None else {None: S.Zero} | {key[0] if key else None: c for key, c in found.items()}


def is_graph(expr: Expr, x: Symbol, variables: Collection[Symbol]) -> bool:
    """Whether `expr` is linear in x, with a constant slope."""
    line = linear(expr, x)
    return line is not None and not involves(line[1], variables) and bool(sign(line[1]))


def graph_of(expr: Expr, x: Symbol) -> tuple[Expr, Expr]:
    """The value of x at which an expression that is linear in it vanishes, and its slope."""
    slope = expand(derivative(expr, x))
    return expand(-substitute(expand(expr), x, S.Zero) / slope), slope


def solved_for(expr: Expr, y: Symbol, level: Expr) -> Expr | None:
    """The y at which `expr` is `level`, if it is a quotient of linear functions of y."""
    found = in_one_generator(expr, y)
    if found is None or found[0] != y or max(len(found[1]), len(found[2])) != 2:
        return None
    (b, a), (d, c) = ([*side, S.Zero][:2] for side in found[1:])
    return factored((b - d * level) / (c * level - a))


def comparison(expr: Expr, operator: str, features: Iterable[Symbol]) -> Boolean:
    """`expr` against 0, with its constant term on the right."""
    constant = monomials(expr, list(features)).get(S.One, S.Zero) if expr.is_Add else S.Zero
    moving = expr - constant if constant in expr.args or constant.is_Add else expr
    constant = expr - moving
    if all(term.could_extract_minus_sign() for term in Add.make_args(moving)):
        return build.relation(-moving, operator.translate(str.maketrans("<>", "><")), constant)
    return build.relation(moving, operator, -constant)
