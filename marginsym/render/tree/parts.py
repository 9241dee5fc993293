"""The parts of a document."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from marginsym.render.tree.boxes import Elements

# Running text, with formulas in it.
Prose = tuple[str | Elements, ...]


@dataclass(frozen=True)
class Paragraph:
    """Text between displays. Unless it is `fresh`, it carries on the paragraph before it."""

    prose: Prose
    fresh: bool = False


@dataclass(frozen=True)
class Display:
    row: Elements


@dataclass(frozen=True)
class Title:
    prose: Prose


@dataclass(frozen=True)
class Grid:
    header: list[Prose]
    rows: list[list[Prose]]


DocumentPart = Paragraph | Display | Title | Grid


def spelt(prose: Prose, text: Callable[[str], str], maths: Callable[[Elements], str]) -> str:
    return "".join(text(piece) if isinstance(piece, str) else maths(piece) for piece in prose if piece)
