"""Each letter is introduced by the end of the sentence after its first use, and none of the user's is redefined."""

import re

from audit.formulas import bare, split, text_of
from marginsym.render.tree.boxes import Fenced, Glyph, Scripted, kind, rebuilt
from marginsym.render.writers.text_maths import line

# The feature, the label, the level, the rule that was given, and what every book writes alike.
COMMON = frozenset("xXYtgeπI𝟙ℝℤℕ")


def undefined_names(page):
    own = {name[0] for name in (*page.features, *page.parameters)}
    known = COMMON | own | {name[0].upper() for name in page.features}
    introduced, used = {}, {}
    for formula in page.formulas:
        bound = set(_bound(formula.row))
        for letter in _introduced(formula):
            introduced.setdefault(letter, formula.number)
        for letter in set(_letters(formula.row)) - bound - known:
            used.setdefault(letter, formula)
        head = bare(split(formula.row, lambda box: text_of(box) == "=")[0][0])
        is_a_call = len(head) == 2 and isinstance(head[1], Fenced) and len(head) < len(bare(formula.row))
        if is_a_call and line(head[:1]) in page.parameters and line(head[1].body) in page.features:
            yield f"the parameter {line(head[:1])} is also a function: {line(formula.row)}"
    for letter, formula in used.items():
        if introduced.get(letter, formula.number + 2) > formula.number + 1:
            yield f"{letter} is not defined before {line(formula.row)}"


def _rows(row):
    """The row, and all those within it."""
    yield row
    for box in row:
        inner = []
        rebuilt(box, lambda own, inner=inner: inner.append(own) or own)
        for own in inner:
            yield from _rows(own)


def _stem(box):
    base = box.base if isinstance(box, Scripted) else box
    return base.text[0] if isinstance(base, Glyph) and base.kind == "letter" and base.text[0].isalpha() else None


def _letters(row):
    return (stem for own in _rows(row) for box in own if (stem := _stem(box)))


def _bound(row):
    """The letters of integrals, sums, suprema and sets, and the arguments and indices of what a row defines."""
    for own in _rows(row):
        for box, following in zip(own, (*own[1:], None), strict=False):
            if kind(box) == "differential" and following is not None:
                yield _stem(following)
            elif isinstance(box, Scripted) and kind(box) in ("large", "function"):
                yield from _letters(split(box.below, lambda sign: kind(sign) == "relation")[0][0])
            elif isinstance(box, Fenced) and box.left == "{" and any(text_of(sign) == ":" for sign in box.body):
                yield from _letters(box.body)
    if len(row) > 2 and kind(row[0]) == "words" and isinstance(row[1], Fenced) and text_of(row[2]) == "=":
        yield from _letters(row[1].body)
    for clause in _clauses(row):
        head, *others = split(clause, lambda box: text_of(box) == "=")[0]
        if others and 0 < len(head) <= 2 and _stem(head[0]):
            yield from _letters(
                getattr(head[0], "below", ()) + tuple(b for box in head[1:] for b in getattr(box, "body", ()))
            )


def _clauses(row):
    return [bare(part) for part in split(row, lambda box: kind(box) in ("comma", "words"))[0] if bare(part)]


def _introduced(formula):
    """A name that stands alone, with its index and arguments, or alone on one side of a relation."""
    for clause in _clauses(formula.row):
        for side in split(clause, lambda box: kind(box) == "relation")[0]:
            side = bare(side)
            if side and re.fullmatch(r"(letter)+(group)?|group", "".join(map(kind, side))):
                is_a_tuple = isinstance(side[0], Fenced) and any(kind(box) == "comma" for box in side[0].body)
                if _stem(side[0]) and (len(side) == 1 or not _stem(side[1])):
                    yield _stem(side[0])
                    yield from _letters(getattr(side[0], "below", ()))
                    yield from _letters(side[1:]) if len(side) == len(clause) else ()
                elif is_a_tuple:
                    yield from _letters(side)
