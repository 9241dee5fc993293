"""Solve f(x) = level in closed form, on the monotone branch through a given point.

The function is undone from the outside in. Wherever there is a choice of sign, period or branch, the inner function's
value at the given point makes it. That choice holds as long as f' is not 0 and no *seam* function vanishes.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

import sympy as sp
from flint import fmpq_poly
from sympy import (
    Add,
    Dummy,
    Expr,
    LambertW,
    Mul,
    Pow,
    S,
    Symbol,
    acos,
    asin,
    cos,
    default_sort_key,
    exp,
    log,
    oo,
    pi,
    sqrt,
)

from marginsym.exact.algebra.factoring import coefficients, factored, factors, in_one_generator
from marginsym.exact.algebra.polynomials import from_fmpq, from_polynomial, polynomial, rational_function
from marginsym.exact.algebra.rewrite import nodes, transformed
from marginsym.exact.algebra.ring import expand
from marginsym.exact.calculus import CACHE_SIZE, depends, separate, substitute, symbols_of
from marginsym.exact.domains import ONE_TO_ONE
from marginsym.exact.forms.reshape import reshaped, terms_by_shape
from marginsym.exact.forms.tidy import shortest, tidy
from marginsym.exact.signs.sign import floor_of, sign, steady_sign
from marginsym.exact.solving.formulas import Solved, cubic, lambert

_MOST_STEPS = 60
_HIGHEST_SHIFTED = 24
_LEVEL = Dummy("level")


def undoing(node: Expr) -> tuple[Callable[[Expr], Expr], Expr, Expr] | None:
    """If `node` is a one-to-one function of its first argument: its inverse, and the ends of its range."""
    if isinstance(node, LambertW):
        return (lambda y: y * exp(y), *((-S.One, oo) if len(node.args) == 1 else (-oo, -S.One)))
    known = ONE_TO_ONE.get(type(node))
    return None if known is None else (known.inverse, known.low, known.high)


class _NoClosedForm(Exception):
    pass


def invert(f: Expr, x: Symbol, level: Expr, point: Expr) -> tuple[Expr, list[Expr]] | None:
    """The formula for x and its seams, or None if no closed form is found."""
    solver = _Solver(x, point)
    try:
        return tidy(solver.solve(f, level)), solver.seams
    except _NoClosedForm:
        return None


@dataclass
class _Solver:
    x: Symbol
    point: Expr
    seams: list[Expr] = field(default_factory=list)
    steps: int = 0

    def here(self, expr: Expr) -> Expr:
        return substitute(expr, self.x, self.point)

    def side(self, expr: Expr) -> int:
        """The sign at the point. Where it is 0, both choices give the same value there."""
        return steady_sign(self.here(expr)) or 1

    def solve(self, f: Expr, y: Expr) -> Expr:
        self.steps += 1
        if f == self.x:
            return y
        if self.steps > _MOST_STEPS or not depends(f, self.x):
            raise _NoClosedForm
        if f.is_Add or f.is_Mul:
            constant, rest = separate(f, self.x, f.func)
            if rest.func is not f.func or (f.is_Mul and constant is not S.One):
                return self.solve(rest, y - constant if f.is_Add else y / constant)
            return self._tangled(f, y)
        return self._power(f, shortest(y)) if f.is_Pow else self._function(f, shortest(y))

    def _power(self, f: Pow, y: Expr) -> Expr:
        base, power = f.args
        if not depends(base, self.x):
            return self.solve(power, log(y) / log(base))
        if depends(power, self.x):
            return self.solve(power * log(base), log(y))
        if power == 2 and isinstance(base, (sp.sin, cos)):
            return self.solve(cos(2 * base.args[0]), 2 * y - 1 if isinstance(base, cos) else 1 - 2 * y)
        way = self.side(base) if power.is_Integer and power != -1 else 1
        return self.solve(base, way * shortest(y * way**power if way < 0 else y) ** (1 / power))

    def _function(self, f: Expr, y: Expr) -> Expr:
        inner = f.args[0]
        if (undo := undoing(f)) is not None:
            return self.solve(inner, undo[0](y))
        if isinstance(f, sp.cosh):
            return self.solve(inner, self.side(inner) * sp.acosh(y))
        if isinstance(f, cos):
            turns = floor_of(self.here(inner) / pi)
            return self.solve(inner, (turns + 1) * pi - acos(y) if turns % 2 else turns * pi + acos(y))
        if isinstance(f, (sp.sin, sp.tan)):
            turns = floor_of(self.here(inner) / pi + S.Half)
            return self.solve(inner, turns * pi + (sp.atan(y) if isinstance(f, sp.tan) else (-1) ** turns * asin(y)))
        raise _NoClosedForm

    def _tangled(self, f: Expr, y: Expr) -> Expr:
        """A sum or product with x in several places."""
        if _is_hopeless(f, self.x):
            raise _NoClosedForm
        for method in (
            self._as_a_power,
            self._rational,
            self._moebius_power,
            self._two_bases,
            self._common_part,
            self._radicals,
            self._lambert,
            self._waves,
        ):
            known = len(self.seams)
            try:
                return method(f, y)
            except _NoClosedForm:
                del self.seams[known:]
        raise _NoClosedForm

    def _as_a_power(self, f: Expr, y: Expr) -> Expr:
        moving = [(factor, power) for factor, power in factors(f)[1] if depends(factor, self.x)]
        common = math.gcd(*(power for _, power in moving))
        if common <= 1:
            raise _NoClosedForm
        base = Mul(*(factor ** (power // common) for factor, power in moving))
        return self._power(Pow(base, common, evaluate=False), y / separate(factored(f), self.x, Mul)[0])

    def _rational(self, f: Expr, y: Expr) -> Expr:
        found = in_one_generator(f, self.x)
        if found is None:
            raise _NoClosedForm
        inner, top, bottom = found
        length = max(len(top), len(bottom))
        top, bottom = (part + [S.Zero] * (length - len(part)) for part in (top, bottom))
        return self._polynomial([a - _LEVEL * b for a, b in zip(top, bottom, strict=True)], inner, f, y)

    def _moebius_power(self, f: Expr, y: Expr) -> Expr:
        """A rational function such as x**3/(x**3 + (1 - x)**3), which is flat at two points only."""
        top, bottom = rational_function(f, self.x) or (None, None)
        if top is None or bottom is None:
            raise _NoClosedForm
        flat = (top.derivative() * bottom - top * bottom.derivative()).factor()[1]
        if len(flat) != 2 or any(
            line.degree() > 1 or power + 1 != max(top.degree(), bottom.degree()) for line, power in flat
        ):
            raise _NoClosedForm
        # Each factor vanishes, to the full degree, at one of the two points.
        weights = [
            (from_fmpq(bottom(point)), from_fmpq(top(point))) for point in (-line[0] / line[1] for line, _ in flat)
        ]
        ratio = (weights[0][0] * _LEVEL - weights[0][1]) / (weights[1][0] * _LEVEL - weights[1][1])
        self.seams.append(from_polynomial(flat[1][0], self.x))
        return self._as_a_power(expand(substitute(ratio, _LEVEL, f)), substitute(ratio, _LEVEL, y))

    def _two_bases(self, f: Expr, y: Expr) -> Expr:
        """A function of the quotient of two powers, such as 2**x/(2**x + 3**x) or x**b/(x**b + (1 - x)**b)."""
        powers = {n for n in nodes(f) if n.is_Pow and symbols_of(n.exp) and depends(n, self.x)}
        if len(powers) != 2:
            raise _NoClosedForm
        u, (first, second) = Dummy("u"), sorted(powers, key=default_sort_key)
        quotient = second / first
        if depends(first.base, self.x) or depends(second.base, self.x):
            if first.exp != second.exp or depends(first.exp, self.x):
                raise _NoClosedForm
            quotient = Pow(second.base / first.base, first.exp, evaluate=False)
        outer = expand(f.xreplace({second: u * first}))
        if depends(outer, self.x) or not any(node.is_Add for node in nodes(outer)):
            raise _NoClosedForm
        return self._through(outer, u, quotient, y)

    def _through(self, outer: Expr, u: Symbol, part: Expr, y: Expr) -> Expr:
        """Solve outer(part) = y."""
        inner = _Solver(u, self.here(part), steps=self.steps + 10)
        value = inner.solve(outer, y)
        self.seams += [substitute(seam, u, part) for seam in inner.seams]
        return self.solve(part, value)

    def _polynomial(self, terms: list[Expr], inner: Expr, f: Expr, y: Expr) -> Expr:
        """Solve the polynomial equation in `inner` whose coefficients hold the level, which is `f` and also `y`."""
        while terms and self._drops_out(terms[-1], y):
            terms = terms[:-1]
        step = math.gcd(*(power for power, term in enumerate(terms) if term is not S.Zero))
        if step == 0:
            raise _NoClosedForm
        if step > 1:
            return self._polynomial(terms[::step], inner**step, f, y)
        given = [substitute(term, _LEVEL, y) for term in terms]
        if len(terms) == 2:
            return self.solve(inner, -given[0] / given[1])
        if len(terms) - 1 > _HIGHEST_SHIFTED:
            raise _NoClosedForm
        if len(terms) == 3:
            c, b, a = given
            way = self.side(substitute(2 * terms[2] * inner + terms[1], _LEVEL, f))
            self.seams += [substitute(terms[2], _LEVEL, f)] if depends(terms[2], _LEVEL) else []
            return self.solve(inner, (way * sqrt(expand(b * b - 4 * a * c)) - b) / (2 * a))
        if any(depends(term, _LEVEL) for term in terms[1:]):
            raise _NoClosedForm
        shift = terms[-2] / ((len(terms) - 1) * terms[-1])
        if shift is not S.Zero:
            moved = coefficients(Add(*(term * (self.x - shift) ** power for power, term in enumerate(terms))), self.x)
            if moved is not None and moved[-2] is S.Zero:
                return self._polynomial(moved, inner + shift, f, y)
        elif len(terms) == 4:
            return self._from(cubic(inner, terms[1] / terms[3], expand(-given[0] / given[3]), self.side))
        raise _NoClosedForm

    def _drops_out(self, term: Expr, y: Expr) -> bool:
        if depends(term, _LEVEL):
            return not symbols_of(y) and sign(substitute(term, _LEVEL, y)) == 0
        return sign(term) == 0

    def _from(self, solved: Solved | None) -> Expr:
        if solved is None:
            raise _NoClosedForm
        inner, value, seams = solved
        self.seams += seams
        return self.solve(inner, value)

    def _common_part(self, f: Expr, y: Expr) -> Expr:
        """A function of one inner expression, such as sin(x) exp(sin(x)), or of a root of a linear one."""
        u, counts = Dummy("u"), Counter(node for node in nodes(f) if depends(node, self.x))
        for part in (node for node, count in counts.items() if node != self.x and (count > 1 or _is_a_radical(node))):
            outer = f.xreplace({part: u})
            if _is_a_radical(part):
                line = coefficients(part.base, self.x)
                if line is not None and len(line) == 2:
                    outer = _in_the_root(f, part.base, part.exp.q, u)
                    outer = substitute(outer, self.x, (u**part.exp.q - line[0]) / line[1])
                    part = part.base ** (S.One / part.exp.q)
            if not depends(outer, self.x) and not any(
                _is_a_radical(node) and depends(node, u) for node in nodes(outer)
            ):
                return self._through(outer, u, part, y)
        raise _NoClosedForm

    def _radicals(self, f: Expr, y: Expr) -> Expr:
        """Raise a product of roots to a power, exponentiate a sum of logarithms, or square a lone square root."""
        constant, rest = separate(f, self.x, Add)
        if f.is_Add and all(isinstance(separate(term, self.x, Mul)[1], log) for term in Add.make_args(rest)):
            scale = separate(Add.make_args(rest)[0], self.x, Mul)[0]
            return self.solve(Mul(*(exp(term / scale) for term in Add.make_args(rest))), exp((y - constant) / scale))
        bases, powers = zip(*(factor.as_base_exp() for factor in Mul.make_args(rest)), strict=True)
        if not any(depends(base, self.x) for base in bases):
            return self.solve(
                Add(*(power * log(base) for base, power in zip(bases, powers, strict=True))), log(y - constant)
            )
        if rest.is_Mul and (degree := math.lcm(*(power.q for power in powers if power.is_Rational))) > 1:
            self.seams.append(rest)
            return self.solve(Mul(*(factor**degree for factor in rest.args)), (y - constant) ** degree)
        radicands = {n.base for n in nodes(f) if n.is_Pow and not n.exp.is_Integer and depends(n, self.x)}
        if len(radicands) == 1:
            root, radicand = Dummy("root"), radicands.pop()
            line = coefficients(_in_the_root(f, radicand, 2, root) - _LEVEL, root)
            squared = line and len(line) == 2 and coefficients(line[0] ** 2 - line[1] ** 2 * radicand, self.x)
            if squared and len(squared) <= 3:
                self.seams.append(substitute(squared[1] + 2 * self.x * Add(*squared[2:]), _LEVEL, f))
                return self._polynomial(squared, self.x, f, y)
        raise _NoClosedForm

    def _lambert(self, f: Expr, y: Expr) -> Expr:
        constant, rest = separate(f, self.x, Add)
        terms = terms_by_shape(f, self.x)
        if y is S.Zero and len(terms) == 2:
            self.seams.append(terms[1])
            rest, y, constant = factored(terms[0] / terms[1]), S.NegativeOne, S.Zero
        elif rest.is_Add and len(rest.args) == 2 and not factored(rest).is_Mul:
            return self._times_an_exponential([exp(term) for term in rest.args], exp(y - constant))
        scale, product = separate(factored(rest), self.x, Mul)
        exponentials = [factor for factor in Mul.make_args(product) if isinstance(factor, exp)]
        others = [factor for factor in Mul.make_args(product) if not isinstance(factor, exp)]
        pair = [exp(Add(*(factor.args[0] for factor in exponentials))), *others] if exponentials else others
        if len(pair) == 1 and pair[0].is_Add and len(pair[0].args) == 2:
            return self._times_an_exponential([exp(term) for term in pair[0].args], exp((y - constant) / scale))
        if len(pair) != 2:
            raise _NoClosedForm
        return self._times_an_exponential(pair, (y - constant) / scale)

    def _times_an_exponential(self, pair: list[Expr], y: Expr) -> Expr:
        return self._from(lambert(pair, self.x, y, self.side))

    def _waves(self, f: Expr, y: Expr) -> Expr:
        for form in reshaped(f, self.x):
            if in_one_generator(form, self.x) is not None:
                return self.solve(form, y)
        raise _NoClosedForm


@lru_cache(CACHE_SIZE)
def _is_hopeless(f: Expr, x: Symbol) -> bool:
    """Whether `f` is a polynomial that is no power, and stays past degree 3 in every power of x - c."""
    poly = polynomial(f, x)
    if poly is None or math.gcd(*(power for _, power in poly.factor_squarefree()[1])) > 1:
        return False
    while (degree := poly.degree()) > 3:
        poly, step = poly(fmpq_poly([-poly[degree - 1] / (degree * poly[degree]), 1])).deflation()
        if step == 1:
            return True
    return False


def _is_a_radical(node: Expr) -> bool:
    return bool(node.is_Pow and node.exp.is_Rational and node.exp.q > 1)


def _in_the_root(f: Expr, radicand: Expr, degree: int, root: Symbol) -> Expr:
    """`f` with `root` for the root of that degree."""

    def rule(node: Expr) -> Expr:
        fractional = node.is_Pow and node.base == radicand and not node.exp.is_Integer
        return root ** (node.exp * degree) if fractional and (node.exp * degree).is_Integer else node

    return transformed(f, rule)
