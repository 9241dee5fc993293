"""How eta meets its threshold."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from sympy import Basic, Expr, S
from sympy.logic.boolalg import Boolean

from marginsym.errors import Unsupported
from marginsym.steps import Block, Maths, Typeset, maths


class UnlistableContacts(Unsupported):
    """The contacts are known, and `steps` describes them, but they make no list."""

    def __init__(self, reason: str, steps: Callable[[], Iterable[Block]]) -> None:
        super().__init__(
            f"{reason}, so they cannot be listed; try threshold_set(), or explain(m.contacts) for their orders"
        )
        self.steps = steps

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Unsupported, self.args


@dataclass(frozen=True)
class Side:
    """At distance u on one side, eta - 1/2 ~ coefficient * u**order. The coefficient is None where no power fits."""

    order: Expr
    coefficient: Expr | None


@dataclass(frozen=True, repr=False)
class Contact(Typeset):
    """An isolated point of the threshold set or, with several features, a piece of it of constant order.

    `kind` is "crossing", "tangency", "endpoint" or "depends". A side outside the support is None.

    >>> from sympy import Symbol
    >>> from sympy.stats import Uniform
    >>> from marginsym import Model
    >>> x = Symbol("x")
    >>> (contact,) = Model(1/2 + x**3/4, Uniform(x, -1, 1)).contacts()
    >>> contact
    <Contact at 0: crossing of order 3>
    >>> contact.left
    Side(order=3, coefficient=-1/4)
    """

    location: Basic
    left: Side | None
    right: Side | None
    order: Expr
    kind: str
    crosses: Boolean

    @property
    def is_a_jump(self) -> bool:
        """Whether eta stays away from the threshold on one side, although it is at the threshold at the point."""
        return any(side and side.order is S.Zero and side.coefficient is not None for side in (self.left, self.right))

    def _what(self) -> str:
        if self.is_a_jump and self.kind in ("crossing", "tangency"):
            return "contact with a jump"
        return {"endpoint": "endpoint contact", "depends": "contact"}.get(self.kind, self.kind)

    def __repr__(self) -> str:
        proviso = f", crossing if {self.crosses}" if self.kind == "depends" and self.crosses is not S.false else ""
        return f"<Contact at {self.location}: {self._what()} of order {self.order}{proviso}>"

    def _as_maths(self) -> Maths:
        return maths(f'"{self._what()} of order " {{order}} " at " {{place}}', order=self.order, place=self.location)
