"""The lecturer's own letters and habits."""

from __future__ import annotations

import re
from dataclasses import dataclass, fields, replace
from itertools import combinations

from marginsym.errors import InvalidInput, brief
from marginsym.render.alphabet import GREEK, LETTER_NAMED
from marginsym.steps.letters import BOUND_LETTERS

# The value of a keyword that changes a notation.
NotationChange = str | bool | None
# The signs of probability and expectation that go together.
MEASURES = {"P": ("P", "E"), r"\mathbb{P}": ("ℙ", "𝔼"), r"\Pr": ("Pr", "E")}
_CHOICES = {
    "probability": tuple(MEASURES),
    "labels": ("0/1", "±1"),
    "detail": ("full", "brief", "result"),
    "numbers": ("as typed", "fractions"),
}
# The letters of a model's derivation that may be changed.
_OURS = {"eta": "η", "margin": "M", "exponent": "α", "risk": "R", "rule": "g"}
_SPELLINGS = {
    "ℙ": r"\mathbb{P}",
    r"\mathbb P": r"\mathbb{P}",
    "Pr": r"\Pr",
    "+-1": "±1",
    "+/-1": "±1",
    "-1/1": "±1",
    "as-typed": "as typed",
}


@dataclass(frozen=True)
class Notation:
    r"""How derivations are written. A letter may be given as `"δ"`, `"delta"` or `r"\delta"`.

    >>> Notation(margin="delta", probability=r"\Pr").margin
    'δ'
    """

    eta: str = "η"
    margin: str = "M"
    exponent: str = "α"
    probability: str = "P"
    labels: str = "0/1"
    detail: str = "full"
    environment: str | None = None
    risk: str = "R"
    rule: str = "g"
    numbers: str = "as typed"
    # Whether a derivation states its model.
    setup: bool = True
    # The letters of a bound, each under the name of its argument or term. None leaves ours.
    n: str | None = None
    d: str | None = None
    gamma: str | None = None
    delta: str | None = None
    M: str | None = None
    rounds: str | None = None
    rule_class: str | None = None
    deviation: str | None = None
    approximation: str | None = None
    complexity: str | None = None
    confidence: str | None = None

    @property
    def bound_letters(self) -> dict[str, str]:
        """Those that are set, by name."""
        return {name: getattr(self, name) for name in BOUND_LETTERS if getattr(self, name) is not None}

    @property
    def wishes(self) -> dict[str, str]:
        """The letter for each of ours. R and g give way like any other, unless they have been changed."""
        wanted = {ours: getattr(self, role) for role, ours in _OURS.items()}
        return {ours: wish for ours, wish in wanted.items() if ours not in "Rg" or wish != ours}

    def __post_init__(self) -> None:
        for role in (*_OURS, *self.bound_letters):
            object.__setattr__(self, role, _letter(role, getattr(self, role)))
        if len({self.eta, self.margin, self.exponent}) < 3:
            letters = f"{self.eta}, {self.margin} and {self.exponent}"
            raise InvalidInput(f"eta, margin and exponent need three different letters, but they are {letters}")
        named = {role: getattr(self, role) for role, ours in _OURS.items() if ours in self.wishes}
        for (first, letter), (second, other) in (
            *combinations(named.items(), 2),
            *combinations(self.bound_letters.items(), 2),
        ):
            if letter == other:
                raise InvalidInput(f"{first} and {second} need different letters, but both are {letter}")
        for option, choices in _CHOICES.items():
            given = str(getattr(self, option)).strip()
            choice = _SPELLINGS.get(given, given.lower() if option in ("detail", "numbers") else given)
            if choice not in choices:
                raise InvalidInput(f"{option} must be one of {', '.join(choices)}, but it is {brief(given)}")
            object.__setattr__(self, option, choice)
        if not isinstance(self.setup, bool):
            raise InvalidInput(f"setup must be True or False, but it is {brief(self.setup)}")
        if self.environment is not None and not re.fullmatch(r"[A-Za-z]+\*?", str(self.environment)):
            raise InvalidInput(f"environment must be a name such as 'example', but it is {brief(self.environment)}")


def _letter(role: str, given: object) -> str:
    name = str(given).strip().removeprefix("\\")
    letter = LETTER_NAMED.get(name, name)
    if letter not in GREEK and not re.fullmatch("[A-Za-zℓ]", letter):
        raise InvalidInput(
            f"{role} must be one Latin or Greek letter, such as 'p' or 'delta', but it is {brief(given)}"
        )
    return letter


_current = Notation()


def chosen(notation: Notation | None = None, /, **changes: NotationChange) -> Notation:
    """The given notation, or else the one that is set, with some changes."""
    if not isinstance(notation, Notation | None):
        raise InvalidInput(f"expected a Notation, but got {brief(notation)}")
    options = [option.name for option in fields(Notation)]
    for name in changes:
        if name not in options:
            raise InvalidInput(f"a notation has no {brief(name)}; it has {', '.join(options)}")
    return replace(notation or _current, **changes)  # type: ignore[arg-type]


def set_notation(notation: Notation | None = None, /, **changes: NotationChange) -> Notation:
    r"""Set the notation of all that is printed from now on, and return the one that it replaces.

    >>> from marginsym import latex
    >>> from marginsym.steps import maths
    >>> before = set_notation(margin="delta", probability=r"\mathbb{P}")
    >>> print(latex(maths("P(M ≤ t)")))
    \mathbb{P}(\delta \le t)
    >>> _ = set_notation(before)
    """
    global _current
    before, _current = _current, chosen(notation, **changes)
    return before
