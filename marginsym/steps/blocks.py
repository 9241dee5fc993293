"""The blocks of a derivation, and the formulas in them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from importlib import import_module
from typing import Any

# Among the values of a step that introduces a normal law. The printer then writes probabilities with Φ.
NORMAL = {"is_normal": True}
# Among the values of a step: the two labels that the printer then writes for ⊖ and ⊕.
OWN_LABELS = "own_labels"


class Typeset:
    """Mixed into a class that has `_as_maths() -> Maths`, so that Jupyter typesets it."""

    __slots__ = ()

    def _repr_latex_(self) -> str:
        return str(import_module("marginsym.render.derivation").in_a_notebook(self))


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
    # If the printer gives it a name here, it says at once what that stands for.
    defines: bool = False


@dataclass(frozen=True)
class Approximately:
    """The sign ≈ and the decimal of a value that has just been written in another way. Nothing, if it has none."""

    value: object


@dataclass(frozen=True)
class Rounded:
    """The decimal of a value, in its place. One that needs no decimal stands for itself."""

    value: object


@dataclass(frozen=True)
class Given:
    """That the finite features, as random variables, have these values."""

    variables: tuple[object, ...]
    values: tuple[object, ...]

    def _as_maths(self) -> Maths:
        pairs = zip(self.variables, self.values, strict=True)
        return joined(
            ", ", (maths("{variable} = {value}", variable=variable, value=value) for variable, value in pairs)
        )


class Role(Enum):
    """What a step does in its derivation, where that changes how others treat it."""

    OPENS_CASE = auto()  # The case lasts until it is closed, or until the next case or heading.
    EXTENDS_CASE = auto()  # It closes the case, and says where else its result holds.
    SUMS_UP_CASES = auto()
    SEPARATES_CASES = auto()  # It says on what the cases turn, and goes before them if they all begin with it.
    OPENS_PARAGRAPH = auto()
    CONCLUDES = auto()  # It states the result in full, so that the question need not do so again.
    SETS_THRESHOLD = auto()  # It is in the setup, but follows from the costs, so a handout's solution shows it.
    STATES_PRIORS = auto()  # They are numbers, which a question about the class laws alone need not state.
    ASIDE = auto()  # It belongs to one question's own derivation, and not to a whole worked example.


@dataclass(frozen=True)
class Step:
    """Whole sentences, and the display that they lead up to."""

    text: str
    display: str = ""
    values: Mapping[str, object] = field(default_factory=dict)
    role: Role | None = None
    given: Given | None = None
    # These say when it is left out, and play no part in telling a repeat.
    is_setup: bool = field(default=False, compare=False)
    names: str = field(default="", compare=False)
    reminder: str = field(default="", compare=False)
    is_optional: bool = field(default=False, compare=False)
    # It repeats long results side by side, and is shown only where their working is not.
    is_restatement: bool = field(default=False, compare=False)

    def that(self, role: Role) -> Step:
        return replace(self, role=role)

    def defining(self, names: str, reminder: str = "") -> Step:
        """A step of the setup that defines these letters, and so stays where a later step uses one of them.

        With a `reminder`, only that sentence stays. It may show the step's values.
        """
        return replace(self, names=names, reminder=reminder)

    def on_demand(self, names: str, reminder: str = "") -> Step:
        """As `defining`, for a step that is no part of the statement. It goes unless a later step uses a letter."""
        return replace(self.defining(names, reminder), is_optional=True)


@dataclass(frozen=True)
class Heading:
    """The start of one part of a longer derivation."""

    text: str
    values: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Table:
    """Rows of values under a row of headings, each of which is prose or a value."""

    header: Sequence[object]
    rows: Sequence[Sequence[object]]
    given: Given | None = None


Block = Step | Heading | Table


def plays(block: Block, *roles: Role) -> bool:
    return isinstance(block, Step) and block.role in roles


def as_setup(blocks: Iterable[Block]) -> list[Block]:
    """The blocks as the statement of a model, which `setup=False` leaves out."""
    return [replace(block, is_setup=True) if isinstance(block, Step) else block for block in blocks]


def given_in(block: Block) -> Given | None:
    return None if isinstance(block, Heading) else block.given


def ends_a_case(block: Block) -> bool:
    return isinstance(block, Heading) or plays(block, Role.OPENS_CASE, Role.EXTENDS_CASE, Role.SUMS_UP_CASES)


def passages(blocks: Iterable[Block]) -> list[list[Block]]:
    """The blocks in runs that belong together: a step, the steps that continue its sentence, and its table."""
    runs: list[list[Block]] = []
    for block in blocks:
        goes_on = isinstance(block, Step) and (block.text[0].islower() if block.text else bool(block.display))
        continues = isinstance(block, Table) or goes_on
        if continues and runs:
            runs[-1].append(block)
        else:
            runs.append([block])
    return runs


def mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """A block, or a value in one, with a change made to each value that holds no further ones."""
    if type(value) in (list, tuple):
        return type(value)(mapped(own, change) for own in value)
    if isinstance(value, Maths | Step):
        value = replace(value, values={name: mapped(own, change) for name, own in value.values.items()})
    elif isinstance(value, Cases | Table):
        value = replace(value, rows=mapped(value.rows, change))
    elif isinstance(value, Evaluated):
        return replace(value, value=mapped(value.value, change))
    else:
        return change(value)
    return replace(value, given=change(value.given)) if isinstance(value, Step | Table) else value


def maths(template: str, /, **values: object) -> Maths:
    return Maths(template, values)


def step(text: str, display: str = "", /, **values: object) -> Step:
    return Step(text, display, values)


def joined(separator: str, parts: Iterable[object]) -> Maths:
    """The values with a sign between them, as in `joined(" + ", integrals)`."""
    values = {f"part{index}": part for index, part in enumerate(parts)}
    return Maths(separator.join(f"{{{name}}}" for name in values), values)
