"""A derivation as the formulas on its page, with the words before each, and the letters that the user brought."""

from typing import NamedTuple

from sympy import Basic

from marginsym import plain_text
from marginsym.model import family_of
from marginsym.render.notation import chosen
from marginsym.render.tree.parts import Display, Grid, Paragraph


class Formula(NamedTuple):
    row: tuple
    # "display", "inline", "header" or "cell".
    place: str
    # The words since the formula before it, and those of its whole sentence so far.
    after: str
    sentence: str
    # The number of its sentence, and whether a paragraph starts between it and the formula before it.
    number: int
    is_fresh: bool


class Page:
    def __init__(self, derivation, model, arguments, notation):
        self.formulas = list(_formulas(derivation._parts(chosen(**notation))))
        self.text = " ".join(derivation.text(**notation).split())
        self.model = model
        given = {symbol for value in arguments if isinstance(value, Basic) for symbol in value.free_symbols}
        self.features = {plain_text(feature) for feature in model.features}
        symbols = {*given, *family_of(model).symbols.values()}
        self.parameters = {plain_text(s): s for s in symbols if plain_text(s) not in self.features}


def _formulas(parts):
    after, sentence, number, is_fresh = "", "", 0, False
    for piece, place in _pieces(parts):
        if piece is None:
            is_fresh = True
        elif isinstance(piece, str):
            *ended, last = (piece + " " * piece.endswith(".")).split(". ")
            after, sentence, number = after + piece, last if ended else sentence + last, number + len(ended)
        elif piece:
            yield Formula(piece, place, after, sentence, number, is_fresh)
            after, is_fresh = "", False
            if place == "display" and _ends_with_a_stop(piece):
                sentence, number = "", number + 1


def _pieces(parts):
    for part in parts:
        if isinstance(part, Display):
            yield part.row, "display"
        elif isinstance(part, Grid):
            yield from ((piece, "header") for cell in part.header for piece in cell)
            yield from ((piece, "cell") for row in part.rows for cell in row for piece in cell)
            yield ".", "cell"
        else:
            yield from [(None, "inline")] * (not isinstance(part, Paragraph) or part.fresh)
            yield from ((piece, "inline") for piece in part.prose)
            yield from [(".", "inline")] * (not isinstance(part, Paragraph))


def _ends_with_a_stop(row):
    last = row[-1]
    return _ends_with_a_stop(last.rows[-1][1]) if hasattr(last, "rows") else getattr(last, "text", "") == "."
