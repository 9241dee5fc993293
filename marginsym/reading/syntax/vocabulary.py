"""The signs and words of the three notations, each with its token, and the spellings that name one symbol."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from sympy import Add, Expr, sqrt

_COORDINATE = re.compile(r"(.+)\[(\d+)\]")
_ZEROTH = re.compile(r"(\\?[^\W\d_₀-₉]+)(?:_?0|_\{\s*0\s*\}|₀)(?![\d.₀-₉])")


def _table(rows: dict[tuple[str, str], str]) -> dict[str, tuple[str, str]]:
    """From each token and its spellings, set apart by spaces, the token of each spelling."""
    return {spelling: token for token, spellings in rows.items() for spelling in spellings.split()}


SIGNS = _table(
    {
        ("SIGN", "+"): "+",
        ("SIGN", "-"): "- − – ‐ ‑",
        ("SIGN", "±"): r"± +/- \pm",
        ("SIGN", "+-"): "+-",
        ("SIGN", "∓"): r"∓ \mp",
        ("TIMES", "*"): r"* · ⋅ ∙ • × ∗ \cdot \times \ast",
        ("TIMES", "/"): r"/ ÷ ⁄ ∕ \div",
        ("TIMES", "mod"): r"\bmod \mod",
        ("POWER", "^"): "^ ** ˆ",
        ("SUBSCRIPT", "_"): "_",
        ("POSTFIX", "!"): "!",
        ("POSTFIX", "%"): r"% \%",
        ("RELATION", "<"): r"< \lt",
        ("RELATION", ">"): r"> \gt",
        ("RELATION", "<="): r"<= =< ≤ ⩽ ≦ \le \leq \leqslant \leqq",
        ("RELATION", ">="): r">= ≥ ⩾ ≧ \ge \geq \geqslant \geqq",
        ("RELATION", "=="): "= ==",
        ("RELATION", "!="): r"!= <> ≠ \ne \neq \not=",
        ("RELATION", "≈"): r"≈ ≃ \approx \simeq",
        ("RELATION", "∈"): r"∈ \in",
        ("RELATION", "∉"): r"∉ \notin \not\in",
        ("SET_OPERATION", "∪"): r"∪ \cup",
        ("SET_OPERATION", "∩"): r"∩ \cap",
        ("SET_OPERATION", "∖"): r"∖ \setminus \smallsetminus \backslash",
        ("AND", "and"): r"& && \land \&",
        ("AND", "∧"): r"∧ \wedge",
        ("OR", "or"): r"\lor",
        ("OR", "∨"): r"∨ \vee",
        ("NOT", "not"): r"¬ \neg \lnot",
        ("DRAWN", "~"): r"~ ∼ \sim",
        ("COMMA", ","): ",",
        ("COMMA", ";"): r"; \\",
        ("COLON", ":"): r": ∣ \colon \mid \middle|",
        ("OPEN", "("): "(",
        ("OPEN", "["): r"[ \lbrack",
        ("OPEN", "{"): r"{ \{ \lbrace",
        ("CLOSE", ")"): ")",
        ("CLOSE", "]"): r"] \rbrack",
        ("CLOSE", "}"): r"} \} \rbrace",
        ("BAR", "|"): r"| \vert",
        ("FENCE", "abs"): r"\left| \lvert \bigl| \Bigl|",
        ("END_FENCE", "abs"): r"\right| \rvert \bigr| \Bigr|",
        ("FENCE", "floor"): r"⌊ \lfloor",
        ("END_FENCE", "floor"): r"⌋ \rfloor",
        ("FENCE", "ceiling"): r"⌈ \lceil",
        ("END_FENCE", "ceiling"): r"⌉ \rceil",
        ("ROOT", "2"): r"√ \sqrt",
        ("ROOT", "3"): "∛",
        ("ROOT", "4"): "∜",
        ("STACK", "fraction"): r"\frac \tfrac \dfrac \cfrac \nicefrac \sfrac",
        ("STACK", "binomial"): r"\binom \tbinom \dbinom",
        ("FUNCTION", "normsf"): r"Φ̄ \bar\Phi \bar{\Phi} \overline\Phi \overline{\Phi}",
        ("NAME", "∞"): r"∞ \infty",
        ("NAME", "∅"): r"∅ Ø ø \emptyset \varnothing",
        ("NAME", "…"): r"… ⋯ ... \dots \ldots \cdots \dotsc",
        ("NAME", "ℝ"): "ℝ",
        ("NAME", "ℤ"): "ℤ",
        ("NAME", "ℕ"): "ℕ",
        ("NAME", "ℕ₀"): "ℕ₀",
    }
)

_COUNTS = "zero one two three four five six seven eight nine ten"
# These are matched in any letter case.
WORDS = _table(
    {
        ("AND", "and"): "and",
        ("OR", "or"): "or",
        ("NOT", "not"): "not",
        ("IF", "if"): "if for when whenever while",
        ("OTHERWISE", "otherwise"): "otherwise else elsewhere",
        ("RELATION", "∈"): "in",
        ("SET_OPERATION", "∪"): "union",
        ("SET_OPERATION", "∩"): "intersect",
        ("POSTFIX", "%"): "percent",
        ("NAME", "∞"): "oo inf infty infinity infinite",
        ("NAME", "∅"): "emptyset empty none",
        ("NAME", "ℝ"): "reals",
        ("NAME", "ℤ"): "integers",
        ("NAME", "ℕ"): "naturals",
        ("NAME", "ℕ₀"): "naturals0",
        ("NAME", "pi"): "pi",
        ("NAME", "true"): "true everywhere always",
        ("NAME", "false"): "false nowhere never",
        ("NAME", "EulerGamma"): "eulergamma",
        ("NAME", "Catalan"): "catalan",
    }
)
WORDS |= {word: ("NUMBER", str(count)) for count, word in enumerate(_COUNTS.split())}

PROPERTIES = {"real", "positive", "negative", "nonnegative", "nonpositive", "nonzero", "integer", "odd", "even"}

# SymPy's names for what is not a function of numbers.
CONDITION_CALLS = {"eq", "ne", "lt", "le", "gt", "ge", "and", "or", "not", "contains"}
INTERVAL_CALLS = {"interval": "[]", "interval.open": "()", "interval.lopen": "(]", "interval.ropen": "[)"}
SET_CALLS = {*INTERVAL_CALLS, "union", "intersection", "complement", "productset"}
SET_CALLS |= {"finiteset", "range", "imageset", "conditionset"}
OTHER_CALLS = {"piecewise", "indicator", "lambda", "integral", "sum", "inverse"}

_GREEK_LETTERS = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΣΦΨΩ"


def _spelled_out(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    return name.title() if letter.isupper() else name


GREEK = {letter: _spelled_out(letter) for letter in _GREEK_LETTERS}
GREEK_NAMES = {*GREEK.values(), "lam", "lamda", "eps"}
_VARIANTS = {"lam": "lambda", "lamda": "lambda", "eps": "epsilon"}


def plain_name(word: str) -> str:
    r"""A word with its Greek spelled out: `θ`, `ϑ` and `\vartheta` are all `theta`."""
    word = re.sub(r"^\\(var(?=[a-z]{2}))?", "", unicodedata.normalize("NFKC", word))
    return "".join(GREEK.get(letter, letter) for letter in word)


def name_key(name: str) -> str:
    """What all spellings of one symbol share: `x1`, `x_1` and `x_{1}` agree, and so do `lam` and `λ`."""
    if name.endswith("]"):
        # X[1] counts from 0, and x₁ may count from 1.
        return name
    plain = re.sub("[{}]", "", unicodedata.normalize("NFKC", name))
    stem, _, script = re.sub(r"(?<=[^\W\d_])(?=\d+$)", "_", plain).partition("_")
    stem = plain_name(stem)
    return _VARIANTS.get(stem, stem) + (f"_{plain_name(script)}" if script else "")


def coordinate_names(symbols: Iterable[Expr], text: str) -> dict[str, Expr]:
    """The other keys by which a text may call each coordinate, and the length of each vector.

    `X[0]` is the first coordinate, and so is `x₁` unless the text also has `x₀`.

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
    """Whether the text gives one of the names the subscript 0."""
    words = [word for word in _ZEROTH.findall(text) if not word.startswith("\\") or name_key(word) in stems]
    return any(name_key(word) in stems or word[-1] in stems for word in words)
