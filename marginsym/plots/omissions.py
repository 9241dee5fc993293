"""A picture shows what can be proved, and names the rest."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterable
from typing import TypeVar

from marginsym.errors import Unsupported
from marginsym.limits import guarded
from marginsym.plots.style import GREY, Picture

# Of the parts that are left out, so many fit in a note of two lines.
_MOST_NAMED = 4
Result = TypeVar("Result")


def require_no_parameters(subject: str, parameters: Iterable[object]) -> None:
    if names := sorted(set(map(str, parameters))):
        raise Unsupported(
            f"a plot needs numbers, but the {subject} depends on {', '.join(names)}; build it with a value for each"
        )


class Omissions:
    """What a picture leaves out. Each optional part has the model's time limit to itself."""

    def __init__(self, seconds: float | None) -> None:
        self.seconds = seconds
        self.missing: list[str] = []
        self.refusals: list[Unsupported] = []

    def optional(self, subject: str, work: Callable[[], Result]) -> Result | None:
        """The result, or None if it is unsupported."""
        try:
            return guarded(work, self.seconds)
        except Unsupported as refusal:
            self.refusals.append(refusal)
            self.leave_out(f"{subject} (unsupported)")
            return None

    def leave_out(self, subject: str) -> None:
        self.missing.append(subject)

    def note_on(self, picture: Picture) -> None:
        if self.missing:
            named = "; ".join([*self.missing[:_MOST_NAMED], *["and more"] * (len(self.missing) > _MOST_NAMED)])
            note = textwrap.fill(f"Not shown: {named}.", int(20 * picture.get_figwidth()))
            picture.suptitle(note, size=8, color=GREY)
