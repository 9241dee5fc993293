"""The parts of a document."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from marginsym.render.tree.boxes import Row

# Running text, with formulas in it.
Prose = tuple[str | Row, ...]


@dataclass(frozen=True)
class Paragraph:
    """Text between displays. Unless it is `fresh`, it carries on the paragraph before it."""

    prose: Prose
    fresh: bool = False


@dataclass(frozen=True)
class Display:
    row: Row


@dataclass(frozen=True)
class Title:
    prose: Prose


@dataclass(frozen=True)
class Grid:
    header: list[Prose]
    rows: list[list[Prose]]


Part = Paragraph | Display | Title | Grid


def spelt(prose: Prose, text: Callable[[str], str], maths: Callable[[Row], str]) -> str:
    return "".join(text(piece) if isinstance(piece, str) else maths(piece) for piece in prose if piece)
