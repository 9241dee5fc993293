"""The names of a vector's coordinates. `X[0]` is the first, and so is `x₁` unless the text also has `x₀`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from sympy import Add, Expr, sqrt

from marginsym.reading.syntax.vocabulary import name_key

_COORDINATE = re.compile(r"(.+)\[(\d+)\]")
_ZEROTH = re.compile(r"(\\?[^\W\d_₀-₉]+)(?:_?0|_\{\s*0\s*\}|₀)(?![\d.₀-₉])")


def coordinate_names(symbols: Iterable[Expr], text: str) -> dict[str, Expr]:
    """The other keys by which a text may call each coordinate, and the length of each vector.

    >>> from sympy import symbols
    >>> [coordinate_names(symbols("X[0] X[1]"), text)["x_1"] for text in ("x_1 + x_2", "x_0 + x_1")]
    [X[0], X[1]]
    """
    vectors: defaultdict[str, dict[int, Expr]] = defaultdict(dict)
    for symbol in symbols:
        if found := _COORDINATE.fullmatch(str(symbol)):
            vectors[found[1]][int(found[2])] = symbol
    names: dict[str, Expr] = {}
    for vector, coordinates in vectors.items():
        stems = {vector.lower(), vector.upper(), vector, *("xX" if len(vectors) == 1 else ())}
        first = int(0 in coordinates and not _has_zeroth(text, stems))
        for stem in stems:
            names |= {f"{stem}[{index}]": symbol for index, symbol in coordinates.items()}
            names |= {name_key(f"{stem}_{index + first}"): symbol for index, symbol in coordinates.items()}
            names[f"‖{stem}‖"] = sqrt(Add(*(symbol**2 for symbol in coordinates.values())))
    return names


def _has_zeroth(text: str, stems: set[str]) -> bool:
    words = [word for word in _ZEROTH.findall(text) if not word.startswith("\\") or name_key(word) in stems]
    return any(name_key(word) in stems or word[-1] in stems for word in words)
