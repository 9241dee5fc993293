"""A derivation as data. Computations return their steps beside their result, and `render` prints them on request.

Prose holds maths between dollar signs, and a display is maths throughout. Maths is written as on a blackboard:

- Unicode signs and Greek letters stand for themselves: `0 ≤ t < ∞`, `x ∈ S`, `t ↓ 0`, `a·b`, `A ∪ B`, `⇔`.
- `η`, `M`, `α`, `P(…)` and `E[…]` follow the reader's notation, and so do the labels `⊕` (1) and `⊖` (0 or −1).
- `^` and `_` take one character, one placeholder or a group in round brackets: `t^α`, `t^(1/α)`, `g^*`, `c_("fp")`.
- `½` is a small fraction. A display stacks `a/b` where its reach is beyond doubt, so write `t/(2c)` and not `t/2c`.
- `min`, `sup`, `lim`, `ln`, `sin` and their like are operators, and "quoted" words are text. Two spaces make a gap.
- `√(…)`, `∫_a^b f dx`, `Σ_(j=1)^n`, `⌈…⌉`, `|…|`, `𝟙{{…}}`, `x₁²` and `η′` mean what they show.
- `{name}` is a placeholder for a value, which gets the brackets that it needs there. `{{` and `}}` are braces.

A value is a SymPy object, an integer, a `str` (a user's own text, never read as maths), `Maths`, `Cases`, `Evaluated`,
an object with `_as_maths()`, or a list of values. A list prints with commas, and outside dollars with a last "and".
A display ends with its own punctuation. The printer breaks long lines, shortens long lists and tables, and says what
Φ, W and each implicit root stand for. `explain` drops a repeated step, but what one case said is no repeat in another.
A step's `Role` says where a case opens or closes.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from importlib import import_module
from typing import Any, Generic, ParamSpec, TypeVar

from marginsym.limits import guarded

Result = TypeVar("Result", covariant=True)
Arguments = ParamSpec("Arguments")


class Typeset:
    """Mixed into a class that has `_as_maths() -> Maths`, so that Jupyter typesets it as `marginsym.latex` does."""

    __slots__ = ()

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {import_module('marginsym').latex(self)}$"


@dataclass(frozen=True)
class Maths:
    """A formula in the markup above."""

    template: str
    values: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Cases:
    """A brace of (formula, condition) rows."""

    rows: Sequence[tuple[object, object]]


@dataclass(frozen=True)
class Evaluated:
    """An exact value, followed by its decimal where a reader could not tell its size."""

    value: object


@dataclass(frozen=True)
class Approximately:
    """The sign ≈ and the decimal of a value that has just been written in another way. Nothing, if it has none."""

    value: object


class Role(Enum):
    """What a step does in its derivation, where that changes how others treat it."""

    OPENS_CASE = auto()  # The case lasts until it is closed, or until the next case or heading.
    EXTENDS_CASE = auto()  # It closes the case, and says where else its result holds.
    SUMS_UP_CASES = auto()
    CONCLUDES = auto()  # It states the result in full, so that the question need not do so again.
    ASIDE = auto()  # It belongs to one question's own derivation, and not to a whole worked example.


@dataclass(frozen=True)
class Step:
    """Whole sentences, and the display that they lead up to."""

    text: str
    display: str = ""
    values: Mapping[str, object] = field(default_factory=dict)
    role: Role | None = None

    def that(self, role: Role) -> Step:
        return replace(self, role=role)


@dataclass(frozen=True)
class Heading:
    """The start of one part of a longer derivation."""

    text: str


@dataclass(frozen=True)
class Table:
    """Rows of values under a row of headings, which are prose."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]


Block = Step | Heading | Table


def plays(block: Block, *roles: Role) -> bool:
    return isinstance(block, Step) and block.role in roles


def passages(blocks: Iterable[Block]) -> list[list[Block]]:
    """The blocks in runs that belong together: a step, the steps that continue its sentence, and its table."""
    runs: list[list[Block]] = []
    for block in blocks:
        continues = isinstance(block, Table) or (isinstance(block, Step) and block.text[:1].islower())
        if continues and runs:
            runs[-1].append(block)
        else:
            runs.append([block])
    return runs


def maths(template: str, /, **values: object) -> Maths:
    return Maths(template, values)


def step(text: str, display: str = "", /, **values: object) -> Step:
    return Step(text, display, values)


def joined(separator: str, parts: Iterable[object]) -> Maths:
    """The values with a sign between them, as in `joined(" + ", integrals)`."""
    values = {f"part{index}": part for index, part in enumerate(parts)}
    return Maths(separator.join(f"{{{name}}}" for name in values), values)


@dataclass(frozen=True)
class Worked(Generic[Result]):
    """A result, and its steps, which are built only when they are asked for."""

    result: Result
    steps: Callable[[], Iterable[Block]] = tuple


def explainable(work: Callable[Arguments, Worked[Result]]) -> Callable[Arguments, Result]:
    """Make a public function that returns the result alone. `explain` finds the steps under its `worked`."""

    @functools.wraps(work)
    def answer(*args: Any, **kwargs: Any) -> Result:
        return guarded(lambda: work(*args, **kwargs).result)

    answer.worked = work  # type: ignore[attr-defined]
    return answer
