"""Changes of variable."""

from __future__ import annotations

import math
from collections.abc import Iterator

import sympy as sp
from sympy import Add, Dummy, Expr, Mul, Pow, Rational, S, Symbol, atan, cos, cosh, exp, log, sin, sinh, sqrt, tan, tanh

from marginsym.exact.algebra import factored, in_one_generator
from marginsym.exact.calculus import depends, derivative, separate, size, substitute
from marginsym.exact.integrals.dense import dense, of_degree
from marginsym.exact.integrals.fractions import is_rational
from marginsym.exact.integrals.place import Place, is_zero, sign_of
from marginsym.exact.rewrite import by_definitions, in_common_angles, nodes, split_products, transformed
from marginsym.exact.ring import expand

CIRCULAR = (sin, cos, tan, sp.cot, sp.sec, sp.csc)
HYPERBOLIC = (sinh, cosh, tanh, sp.coth, sp.sech, sp.csch)
_DEEPEST = 8
_MOST_CANDIDATES = 6
_VARIABLES = [Dummy(f"u{depth}", positive=True) for depth in range(_DEEPEST)]
_SINE, _COSINE = Dummy("s"), Dummy("c")


def moving(f: Expr, x: Symbol) -> list[Expr]:
    """The distinct parts that depend on `x`."""
    return [node for node in dict.fromkeys(nodes(f)) if depends(node, x)]


def _in_variable(g: Expr, integrand: Expr, place: Place, safe: bool) -> Expr | None:
    """An antiderivative in x, given the integrand in u = g(x). `safe`: g' has no zero, and u stands for g throughout."""
    u = _VARIABLES[place.depth]
    found = Place(u, place.value(g), place.search, place.depth + 1).primitive(integrand)
    if found is None:
        return None
    place.search.doubtful |= not safe
    return _restored(found, u, g)


def _restored(expr: Expr, u: Symbol, g: Expr) -> Expr:
    """`expr` with g for u, where a power or the logarithm of u undoes what it can of g."""
    if not depends(expr, u):
        return expr
    base, exponent = g.as_base_exp()
    if base is S.Exp1 or not exponent.is_Integer:
        if expr == log(u):
            return exponent * log(base)
        if expr.is_Pow and expr.base == u and not depends(expr.exp, u):
            return Pow(base, expand(exponent * expr.exp))
    return g if expr == u else expr.func(*(_restored(argument, u, g) for argument in expr.args))


def inner_function(f: Expr, place: Place) -> Expr | None:
    """f = r(g(x)) * g'(x), for a part g of f."""
    x = place.x
    if place.depth >= _DEEPEST:
        return None
    u = _VARIABLES[place.depth]
    parts = moving(f, x)
    functions = {node for node in parts if node.is_Function and not isinstance(node, (exp, *CIRCULAR, *HYPERBOLIC))}
    inner = [node.base if node.is_Pow else node.args[0] for node in parts if node.is_Pow or node.is_Function]
    for g in sorted(dict.fromkeys([*inner, *functions]), key=size, reverse=True)[:_MOST_CANDIDATES]:
        if not depends(g, x) or len(dense(g, x) or ()) == 2 or not all(h.has(g) or g.has(h) for h in functions):
            continue
        slope = derivative(g, x)
        ratio = factored(f.xreplace({g: u}) / slope.xreplace({g: u})) if slope != 0 else x
        if not depends(ratio, x) and not is_zero(separate(factored(slope), x, Mul)[0]):
            side = place.sign(g)
            found = _in_variable(side * g, side * substitute(ratio, u, side * u), place, safe=False)
            if found is not None:
                return found
    return None


def inverse_function(f: Expr, place: Place) -> Expr | None:
    """x = h(u), where u is an exponential, a power, a logarithm or an angle that f holds."""
    if place.depth >= _DEEPEST:
        return None
    u = _VARIABLES[place.depth]
    for g, inverse, safe in _changes(f, place, u):
        point = place.value(g)
        changed = split_products(
            transformed(substitute(f, place.x, inverse) * derivative(inverse, u), lambda node: _unwound(node, u)),
            lambda factor, point=point: sign_of(substitute(factor, u, point)) or None,  # type: ignore[misc]
        )
        found = _in_variable(g, _merged(changed), place, safe)
        if found is not None:
            return found
    return None


def _unwound(node: Expr, u: Symbol) -> Expr:
    if isinstance(node, exp) and depends(node, u) and node.has(log):
        terms = Add.make_args(expand(node.args[0]))
        split = [separate(term, u, Mul) for term in terms]
        return Mul(*(Pow(part.args[0], c) if isinstance(part, log) else exp(c * part) for c, part in split))
    return node


def _merged(expr: Expr) -> Expr:
    """With the powers of each base in a product gathered."""

    def rule(node: Expr) -> Expr:
        if not node.is_Mul:
            return node
        exponents: dict[Expr, Expr] = {}
        for factor in node.args:
            base, exponent = (factor, S.One) if factor.is_Rational else factor.as_base_exp()
            exponents[base] = exponents.get(base, S.Zero) + exponent
        return Mul(*(base ** (e if base is S.Exp1 else expand(e)) for base, e in exponents.items()))

    return transformed(expr, rule)


def _changes(f: Expr, place: Place, u: Symbol) -> Iterator[tuple[Expr, Expr, bool]]:
    """Positive functions u = g(x) that may simplify f, each with its inverse and whether it is safe."""
    x = place.x
    parts = moving(f, x)
    radicals = [node for node in parts if node.is_Pow and not node.exp.is_Integer and not depends(node.exp, x)]
    exponentials = [node for node in parts if isinstance(node, exp) or (node.is_Pow and not depends(node.base, x))]
    functions = [node for node in parts if node.is_Function and not isinstance(node, exp)]
    if exponentials and not depends(f.xreplace(dict.fromkeys(exponentials, u)), x):
        yield from _exponential_change(exponentials, x, u)
    if any(isinstance(node, (*CIRCULAR, *HYPERBOLIC)) and dense(node.args[0], x) for node in functions):
        return
    if len({node.args[0] for node in functions}) > 1 + any(isinstance(node, log) for node in functions):
        return
    logarithms = [node for node in functions if isinstance(node, log)]
    if len(logarithms) == 1 and (form := of_degree(logarithms[0].args[0], x, 1)):
        side = place.sign(logarithms[0])
        if not is_rational(f.xreplace({logarithms[0]: u}), u) or any(n.is_Pow and n.exp.is_negative and n.has(log) for n in parts):
            yield side * logarithms[0], (exp(side * u) - form[0]) / form[1], not any(n.has(log) for n in radicals) and not any(n.is_Pow and n.exp.is_negative and n.has(log) for n in parts)
    yield from _power_changes(f, parts, place, u)
    yield from _radical_changes(radicals, bool(exponentials), place, u)


def _exponential_change(exponentials: list[Expr], x: Symbol, u: Symbol) -> Iterator[tuple[Expr, Expr, bool]]:
    pairs = [node.as_base_exp() for node in exponentials]
    lines = [(base, exponent, form) for base, exponent in pairs if (form := of_degree(exponent, x, 1))]
    if lines:
        base, exponent, form = min(lines, key=lambda line: size(line[1]))
        ratios = [expand(other[1] * log(b) / (form[1] * log(base))) for b, _, other in lines]
        multiples = [ratio for ratio in ratios if ratio.is_Rational]
        if multiples and sign_of(base) > 0 and not is_zero(log(base)):
            unit = Rational(math.gcd(*(m.p for m in multiples)), math.lcm(*(m.q for m in multiples)))
            yield base ** (unit * exponent), (log(u) / (unit * log(base)) - form[0]) / form[1], True


def _power_changes(f: Expr, parts: list[Expr], place: Place, u: Symbol) -> Iterator[tuple[Expr, Expr, bool]]:
    """u = x**k, or the same about another centre, where that power stands inside an exponential or a sum."""
    x = place.x
    holders = [node.args[0] for node in parts if isinstance(node, exp)]
    holders += [node.base for node in parts if node.is_Pow and node.base.is_Add and not node.exp.is_positive]
    holders += [node.base for node in parts if node.is_Pow and node.base.is_Add and not node.exp.is_Integer]
    cores = {separate(separate(holder, x, Add)[1], x, Mul)[1] for holder in holders}
    if len(cores) != 1:
        return
    base, exponent = cores.pop().as_base_exp()
    form = None if exponent == 1 or depends(exponent, x) else of_degree(base, x, 1)
    if form is None or is_zero(exponent):
        return
    side = place.sign(base) if exponent.is_Integer else 1
    if side * place.sign(base) < 0:
        return
    if exponent.is_Integer and exponent > 0 and not _has_fractional_power(f, base):
        # An odd function of the root of u would bring in an absolute value.
        inverse = (side * u ** (1 / exponent) - form[0]) / form[1]
        changed = expand(substitute(f, x, inverse) * derivative(inverse, u))
        if not _has_fractional_power(changed, u) or exponent > 2:
            yield (side * base) ** exponent, inverse, False
    else:
        yield (side * base) ** exponent, (side * u ** (1 / exponent) - form[0]) / form[1], not exponent.is_integer or exponent == -1


def _has_fractional_power(expr: Expr, base: Expr) -> bool:
    return any(node.is_Pow and node.base == base and not node.exp.is_Integer for node in nodes(expr))


def _radical_changes(
    radicals: list[Expr], exponential: bool, place: Place, u: Symbol
) -> Iterator[tuple[Expr, Expr, bool]]:
    x = place.x
    bases = sorted(dict.fromkeys(node.base for node in radicals), key=size)
    if not bases or len(bases) > 2:
        return
    base = bases[0]
    exponents = [node.exp for node in radicals if node.base == base]
    index = math.lcm(*(e.q for e in exponents)) if all(e.is_Rational for e in exponents) else 1
    found = in_one_generator(base, x) if is_rational(base, x) else None
    if found is None or any(e.is_integer for e in exponents):
        return
    top, bottom = found[1:]
    if len(top) <= 2 and len(bottom) <= 2:
        (b, a), (d, c) = ([*side, S.Zero][:2] for side in (top, bottom))
        if index > 2 and (exponential or len(bases) > 1):
            index = 1
        if (base != x or index > 1) and not is_zero(expand(a * d - b * c)):
            yield base ** Rational(1, index), (d * u**index - b) / (a - c * u**index), True
    elif len(bases) == 1 and index == 2 and not exponential and (form := of_degree(base, x, 2)):
        # Euler's substitutions
        c, b, a = form
        if sign_of(a) > 0:
            g = sqrt(base) + sqrt(a) * x
            side = place.sign(g)
            yield side * g, (u**2 - c) / (b + 2 * side * sqrt(a) * u), False
        else:
            left, right = ((-b + side * sqrt(expand(b * b - 4 * a * c))) / (2 * a) for side in (1, -1))
            yield sqrt((x - left) / (right - x)), (left + right * u**2) / (1 + u**2), True


def shifted(f: Expr, place: Place) -> Expr | None:
    """u = a*x + b, where f is an exponential or a wave over a power of that."""
    x = place.x
    poles = [n.base for n in Mul.make_args(f) if n.is_Pow and n.exp.is_Integer and n.exp < 0 and n.base != x]
    form = of_degree(poles[0], x, 1) if len(poles) == 1 and place.depth < _DEEPEST else None
    if form is None or any(node.is_Function and not isinstance(node, (exp, sin, cos)) for node in moving(f, x)):
        return None
    u, side = _VARIABLES[place.depth], place.sign(poles[0])
    changed = substitute(f.xreplace({poles[0]: side * u}), x, (side * u - form[0]) / form[1]) * side / form[1]
    return _in_variable(side * poles[0], changed, place, safe=True)


def trigonometric(f: Expr, place: Place) -> Expr | None:
    """A function of the circular, or the hyperbolic, functions of one angle, by Bioche's rules."""
    x = place.x
    waves = [node for node in moving(f, x) if isinstance(node, (*CIRCULAR, *HYPERBOLIC))]
    if not waves or place.depth >= _DEEPEST or depends(f.xreplace(dict.fromkeys(waves, _SINE)), x):
        return None
    circular = all(isinstance(wave, CIRCULAR) for wave in waves)
    if circular and len({wave.args[0] for wave in waves}) > 1:
        f = in_common_angles(by_definitions(f))
        waves = [node for node in moving(f, x) if isinstance(node, CIRCULAR)]
    family, angles = CIRCULAR if circular else HYPERBOLIC, {wave.args[0] for wave in waves}
    if len(angles) != 1 or not all(isinstance(wave, family) for wave in waves):
        return None
    angle, s, c, u = angles.pop(), _SINE, _COSINE, _VARIABLES[place.depth]
    form = of_degree(angle, x, 1)
    if form is None:
        return None
    ratios = dict(zip(family, (s, c, s / c, c / s, 1 / c, 1 / s), strict=True))
    r, e = f.xreplace({wave: ratios[type(wave)] for wave in waves}) / form[1], 1 if circular else -1

    def in_variable(g: Expr, integrand: Expr) -> Expr | None:
        side = place.sign(g)
        return _in_variable(side * g, side * integrand.xreplace({u: side * u}), place, safe=False)

    # cosine**2 + e*sine**2 = 1
    if (even := _in_square(r.xreplace({c: u}) / s, s, e * (1 - u**2))) is not None:
        return in_variable(family[1](angle), -e * even)
    if (even := _in_square(r.xreplace({s: u}) / c, c, 1 - e * u**2)) is not None:
        return in_variable(family[0](angle), even)
    even = _in_square(r.xreplace({s: u * c}) * c**2, c, 1 / (1 + e * u**2))
    if even is None and circular:
        angle, even = angle / 2, 2 * r.xreplace({s: 2 * u / (1 + u**2), c: (1 - u**2) / (1 + u**2)}) / (1 + u**2)
    if even is None or not is_rational(even, u):
        return None
    found = in_variable(family[2](angle), even)
    return _without_jumps(found, angle, place) if circular and found is not None else found


def _in_square(expr: Expr, symbol: Symbol, square: Expr) -> Expr | None:
    """An even rational function of `symbol`, with the given value for its square."""
    found = in_one_generator(expr, symbol) if is_rational(expr, symbol) else None
    if found is None or any(found[1][1::2]) or any(found[2][1::2]):
        return None
    top, bottom = (Add(*(c * square**power for power, c in enumerate(side[::2]))) for side in found[1:])
    return factored(top / bottom)


def _without_jumps(found: Expr, angle: Expr, place: Place) -> Expr:
    """An antiderivative that is linear in arctangents of k*tan(angle) + m, changed by constants to be continuous."""

    def rule(node: Expr) -> Expr:
        line = dense(node.args[0].xreplace({tan(angle): _SINE}), _SINE) if isinstance(node, atan) else None
        if line is None or len(line) != 2:
            return node
        side = sign_of(line[1])
        m, k, s, c = side * line[0], side * line[1], sin(2 * angle), cos(2 * angle)
        # The argument of 1 + (p + iq) * exp(-2i*angle) / n, where |p + iq| < n.
        p, q, n = expand(1 - k**2 + m**2), expand(2 * k * m), expand((1 + k) ** 2 + m**2)
        return side * (angle + atan(factored((q * c - p * s) / (n + p * c + q * s))))

    return transformed(found, rule)
