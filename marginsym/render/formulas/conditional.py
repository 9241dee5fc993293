"""How the names in a step are written when it is about one value of the finite features."""

from __future__ import annotations

from dataclasses import dataclass, replace

from marginsym.render.tree import boxes
from marginsym.render.tree.boxes import Element, Elements, Scripted

# Functions of all the features, which get the finite ones as further arguments.
_OF_THE_FEATURES = frozenset("ηℓ")
# Probabilities, means, densities and risks, which get the condition after a bar.
_OF_THE_LAW = frozenset("PEqfR")
# Sets, the gap, and a density or risk without an argument, which get the condition as an index.
INDEXED = frozenset("SBDTΔqR")


@dataclass(frozen=True)
class Condition:
    """An `event` such as Z = 0, and the `values` that it gives the finite features."""

    event: Elements
    values: Elements

    @staticmethod
    def reaches(letter: str) -> bool:
        """Whether the brackets after this letter of a template take the condition."""
        return letter in _OF_THE_FEATURES | _OF_THE_LAW

    def in_brackets(self, letter: str, body: Elements, is_a_slope: bool) -> Elements:
        if letter in _OF_THE_FEATURES and not is_a_slope:
            return *body, boxes.COMMA, *self.values
        return *body, boxes.COMMA if boxes.GIVEN in body else boxes.GIVEN, *self.event

    def as_an_index(self, box: Element) -> Element:
        scripted = box if isinstance(box, Scripted) else Scripted(box)
        return replace(scripted, below=boxes.listed(filter(None, [scripted.below, self.event])))
