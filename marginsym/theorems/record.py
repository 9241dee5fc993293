"""What is known of a theorem, and the terms in which it is stated."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from sympy import Basic, S, Symbol
from sympy.logic.boolalg import Boolean

from marginsym.problems.instance import Instance
from marginsym.steps import Block, Letter, Maths, Step, Worked, maths, step
from marginsym.steps.accounts import trimmed
from marginsym.steps.letters import random


@dataclass(frozen=True)
class Evidence:
    """Whether one hypothesis holds for an instance, and the proof or the witness, as a whole sentence.

    `holds` is None if it was neither proved nor refuted. It is a condition where that cannot cut the parameters into
    cases, as "a is an odd integer" cannot. The `working` leads up to the `reason`.
    """

    holds: Boolean | None
    reason: Step
    working: Callable[[], Iterable[Block]] = field(default=tuple, compare=False)


def proved(reason: str, /, working: Callable[[], Iterable[Block]] = tuple, **values: Any) -> Evidence:
    return Evidence(S.true, trimmed(step(reason, **values)), working)


def refuted(reason: str, /, working: Callable[[], Iterable[Block]] = tuple, **values: Any) -> Evidence:
    return Evidence(S.false, trimmed(step(reason, **values)), working)


@dataclass(frozen=True)
class Convention:
    """The features of a model, whether it has `costs` or `many` actions, and whether its margin is halved."""

    features: tuple[Symbol, ...] = ()
    costs: bool = False
    many: bool = False
    half: bool = False

    @property
    def margin(self) -> Maths:
        """Under the 0–1 loss."""
        return maths("M = |η − ½|" if self.half else "M = |2η − 1|")

    @property
    def halved(self) -> str:
        """In prose, before what the usual margin is."""
        return "half of " * self.half

    def step(self, text: str, display: str = "", /, **values: object) -> Step:
        """A step that may hold a point `{x}`, the features `{X}`, the `{margin}`, and the `{regret}`, M or 2M."""
        is_scalar = len(self.features) == 1
        known = {
            "x": self.features[0] if is_scalar else Letter("x"),
            "X": random(self.features[0]) if is_scalar else Letter("X"),
            "margin": self.margin,
            "regret": maths("2M" if self.half else "M"),
        }
        return trimmed(step(text, display, **(known | values)))


# Its result lists the values that its steps arrive at, so that two cases of the parameters can be compared.
Conclusion = Worked[Sequence[Basic]]


@dataclass(frozen=True)
class Theorem:
    """`examine` is None if it is about no model. It gives the evidence for each hypothesis, on which `conclude` and
    `otherwise` may rely: the first is called if all hold, and the second if one fails."""

    title: str
    statement: Callable[[Convention], Iterable[Block]]
    proof: Callable[[Convention], Iterable[Block]]
    examine: Callable[[Instance], list[Evidence]] | None = None
    conclude: Callable[[Instance], Conclusion] = lambda _: Worked([])
    otherwise: Callable[[Instance], Conclusion] = lambda _: Worked([])
