"""The form of the record that holds all that is known of one function."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from flint import acb, arb, arb_series
from sympy import Expr, Integer, S, oo

# The most arguments that may be typed for a function that takes any number of them.
MAX_ARGUMENTS = 100
# Sets of signs.
POSITIVE, NONNEGATIVE, NONZERO = frozenset({1}), frozenset({0, 1}), frozenset({-1, 1})
# The factor by which the value changes with the sign of the argument.
ODD, EVEN = -1, 1


class Treatment(Enum):
    """Whether a function of the features may stand in a model, and how the engine then treats it."""

    # It stays as it is, and is analytic inside its `domain`.
    ANALYTIC = auto()
    # `pieces` cuts the line where its formula changes.
    PIECEWISE = auto()
    # It is replaced by its `definition` before anything else is done.
    ABBREVIATION = auto()
    # Integrals and sums bring it in. A model may hold it only with constant arguments.
    IN_ANSWERS = auto()


class FunctionFamily(Enum):
    """Functions between which there are identities."""

    CIRCULAR = auto()
    HYPERBOLIC = auto()
    INVERSE_CIRCULAR = auto()
    INVERSE_HYPERBOLIC = auto()


class FunctionDomain(NamedTuple):
    """A function is defined where each of the `tests` of its arguments has one of the `signs`, and analytic where none
    of them is 0 either. No two tests are ever negative together, so their product tells as much."""

    tests: Callable[..., tuple[Expr, ...]]
    signs: frozenset[int]


WHOLE_LINE = FunctionDomain(lambda *arguments: (), POSITIVE)
# Such a function may have values elsewhere too. So another argument is unsupported, and not an error in the input.
POSITIVE_HALF_LINE = FunctionDomain(lambda *arguments: arguments[-1:], POSITIVE)


class Monotone(NamedTuple):
    """A function is strictly monotone on the `interval`, at whose ends it tends to the ends of its `values`.

    That interval is its whole domain or, for an even function, the right half of it.
    """

    direction: int
    # None if there is no closed form.
    inverse: Callable[[Expr], Expr] | None
    interval: tuple[Expr, Expr] = (-oo, oo)


@dataclass(frozen=True)
class Approach:
    """What a local form is told: the `limit` of the function's argument, and how to decide signs with a proof."""

    limit: Expr
    sign: Callable[[Expr], int]
    floor: Callable[[Expr], Integer]
    # The sign of a function of the variable, close to the point at which the expansion is taken.
    sign_nearby: Callable[[Expr], int]

    @property
    def is_infinite(self) -> bool:
        return self.limit in (S.Infinity, S.NegativeInfinity)

    def is_at(self, value: Expr | int) -> bool:
        return not self.is_infinite and self.sign(self.limit - value) == 0


@dataclass(frozen=True, kw_only=True)
class FunctionNames:
    """How a function is typed and printed. Both start from SymPy's name for it, which is typed in any case."""

    can_be_typed: bool = True
    # Other words for it, in lower case.
    synonyms: tuple[str, ...] = ()
    # The names of letters that stand for it before a bracket, and of those that do so only before two arguments.
    letters: tuple[str, ...] = ()
    letters_before_a_pair: tuple[str, ...] = ()
    # Whether its name is a product of letters or a symbol, unless a bracket follows.
    needs_bracket: bool = False
    # The name of what a power of -1 on its name means.
    inverse: str | None = None
    # A word or a letter to print in place of SymPy's name. A letter gives way to a symbol of the user's.
    printed: str | None = None
    printed_letter: str | None = None
    # Whether its first argument is set as a subscript, and whether a simple argument does without brackets.
    has_subscript: bool = False
    omits_brackets: bool = False
    # What a derivation says of it where it first comes up, in blackboard markup, by the number of arguments.
    meaning: Mapping[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class FunctionRecord:
    """What is known of the SymPy function `head`. Each formula takes the function's own arguments, after any others.

    A field that is left out claims nothing. `tests/exact/functions/` checks each claim against mpmath, and that a
    record has all that its `treatment` needs.
    """

    head: Any
    treatment: Treatment
    names: FunctionNames = FunctionNames()
    # The least and the most arguments, and the position of the one in which the function varies. The others are orders.
    arity: tuple[int, int] = (1, 1)
    variable: int = -1
    # Past this size of a constant argument, SymPy's exact value or its decimal takes too long to work out.
    largest_argument: float | None = None
    family: FunctionFamily | None = None

    domain: FunctionDomain | None = None
    # Bounds on all its real values.
    values: tuple[Expr, Expr] = (-oo, oo)
    monotone: Monotone | None = None
    parity: int | None = None
    has_no_zero: bool = False
    is_positive_on_positives: bool = False
    # Whether it has a singular point beside which the floats of a few bits that SymPy uses say nothing.
    is_ill_conditioned: bool = False

    # The function through more basic ones, and whether proofs of identities go by that.
    definition: Callable[..., Expr] | None = None
    unfolds_in_proofs: bool = False
    # `by_sign(sign, ...)`: its formula where its first argument has that sign.
    by_sign: Callable[..., Expr] | None = None
    # Whether integration by parts should differentiate it, since its derivative is simpler.
    is_differentiated_by_parts: bool = False

    # A ball around its real values on balls.
    ball: Callable[..., arb] | None = None
    # The same on complex balls. It is finite only if the real function continues analytically to all of them.
    complex_ball: Callable[..., acb] | None = None
    # The same on Taylor series. Without it, the series is the integral of the series of SymPy's derivative.
    taylor: Callable[..., arb_series] | None = None
    # `on_arrays(numpy, scipy.special, ...)`: its values on floats, if NumPy alone lacks them. Nan if it cannot tell.
    on_arrays: Callable[..., Any] | None = None
    # Whether SymPy can write code for it on arrays.
    is_known_to_lambdify: bool = True

    # `local_form(approach, ...)`: what equals it as its variable tends to a singular point or to infinity, in
    # elementary functions and the nodes of `formal`. None where it is analytic, or has no expansion at infinity.
    local_form: Callable[..., Expr | None] | None = None
    # `in_one_variable(moving, sign_nearby, ...)`: an equal formula that suits the local forms, if the arguments at the
    # positions `moving` vary.
    in_one_variable: Callable[..., Expr | None] | None = None
    # `at_infinity(sign, u)`: an equal formula for a large u of that sign, in which its limit or its growth shows.
    at_infinity: Callable[[int, Expr], Expr] | None = None
    # `envelope(theta, ...)`: a simpler formula that equals it for some theta in [0, 1], wherever its variable is
    # positive and no order is negative.
    envelope: Callable[..., Expr] | None = None
    # The same, but sharp as its variable falls to 0.
    envelope_at_zero: Callable[..., Expr] | None = None

    @property
    def name(self) -> str:
        return self.head.__name__

    @property
    def is_bounded(self) -> bool:
        return self.values[0] is not S.NegativeInfinity and self.values[1] is not S.Infinity

    @property
    def limits(self) -> tuple[Expr, Expr]:
        """Those of a monotone function at the left and the right end of its interval."""
        assert self.monotone is not None
        return self.values if self.monotone.direction > 0 else self.values[::-1]


def nowhere_singular(approach: Approach, *arguments: Expr) -> None:
    """The local form of an entire function that has no expansion at infinity."""


def scipy_function(name: str) -> Callable[..., Any]:
    """The `on_arrays` of a function that `scipy.special` has under this name."""
    return lambda np, special, *arguments: getattr(special, name)(*arguments)
