"""Which equations are worth an exact attempt. The limits count operations, so that a refusal comes at once."""

from __future__ import annotations

from sympy import Expr, Symbol, erfinv, log, tan

from marginsym.exact.algebra.factoring import factors, in_one_generator
from marginsym.exact.algebra.rewrite import nodes
from marginsym.exact.calculus import depends, size, symbols_of
from marginsym.questions.paths import Path, is_closed
from marginsym.questions.supremum.peaks import Peak

_SHORT_PATH = 45
_LONGEST_PATH = 100
_LONGEST_PEAK = 5000
_LONGEST_CHARTED = 240
_LONGEST_FORMULA = 400
_LONGEST_FACTOR = 36
_LONGEST_WITH_TWO_ROOTS = 150
_MOST_GENERATORS = 3


def is_short(path: Path) -> bool:
    """Whether equations in F itself may be solved."""
    return path.size <= _SHORT_PATH and is_closed(path.mass, path.x)


def is_usable(path: Path) -> bool:
    """Whether F may at least be differentiated, and stand in an answer."""
    return path.size <= _LONGEST_PATH


def is_fit_for_an_answer(peak: Peak) -> bool:
    """Roots within roots can grow so long that SymPy takes minutes to put in a value for alpha."""
    return size(peak.mass) <= _LONGEST_PEAK


def is_solvable(f: Expr, x: Symbol) -> bool:
    """Whether each factor is a polynomial in one function of x, or else is short."""
    if size(f) > _LONGEST_FORMULA or not is_closed(f, x):
        return False
    hard = (part for part, power in factors(f)[1] if power > 0 and part.is_Add and in_one_generator(part, x) is None)
    return all(_is_a_short_factor(part, x) for part in hard)


def is_worth_charting(f: Expr, x: Symbol) -> bool:
    """For a function without parameters, the zeros of whose derivative can be found by bisection."""
    functions = _functions(f, x)
    is_small = size(f) <= _LONGEST_CHARTED and len(functions) <= _MOST_GENERATORS
    return is_small and is_closed(f, x) and not _defeats_bisection(f)


def _defeats_bisection(f: Expr) -> bool:
    """Next to a singular end of such a function, Rolle's theorem goes on differentiating until the time is up."""
    divisors = (node.base for node in nodes(f) if node.is_Pow and node.exp.is_negative)
    return f.has(erfinv, tan) or any(isinstance(n, log) and symbols_of(n) for base in divisors for n in nodes(base))


def _is_a_short_factor(f: Expr, x: Symbol) -> bool:
    functions = _functions(f, x)
    roots = (node for node in nodes(f) if node.is_Pow and node.exp.is_Rational and node.exp.q > 1)
    radicands = {root.base for root in roots if depends(root, x)}
    if not functions and len(radicands) <= 2:
        return size(f) <= _LONGEST_WITH_TWO_ROOTS
    return size(f) <= _LONGEST_FACTOR and len(functions) + len(radicands) <= _MOST_GENERATORS


def _functions(f: Expr, x: Symbol) -> set[Expr]:
    """The transcendental parts that move with x."""
    moving = (node for node in nodes(f) if depends(node, x))
    return {node for node in moving if node.is_Function or (node.is_Pow and not node.exp.is_Rational)}
