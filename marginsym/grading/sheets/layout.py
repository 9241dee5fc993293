"""The layout of a sheet: a TOML file of exercises. This reads its shape, and none of its maths."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Collection, Mapping
from decimal import Decimal
from difflib import get_close_matches
from fractions import Fraction
from typing import Any

from marginsym.errors import InvalidInput, brief
from marginsym.questions.arguments import ARGUMENTS

FORMAT = 1

# With any of these, an exercise is about a model.
LAW_KEYS = ("law", "class0", "class1", "classes", "table")
MODEL_KEYS = (
    *LAW_KEYS,
    *("eta", "posteriors", "prior", "assume", "half_margin", "time_limit"),
    *("false_positive_cost", "false_negative_cost", "loss_table", "reject_cost"),
)
ARGUMENT_KEYS = tuple(key for key in ARGUMENTS if key not in MODEL_KEYS)
# These say how an answer is marked. At the top of a sheet, they hold for each exercise that lacks them.
MARKING_KEYS = ("digits", "tolerance", "whole", "allow_open")
KEYS = ("name", "ask", "part", "answer", *MARKING_KEYS, *MODEL_KEYS, *ARGUMENT_KEYS)
QUESTION_KEYS = (*KEYS, "text", "points", "key", "state_model")
TOP_KEYS = ("format", "title", "text", "exercise", *MARKING_KEYS)

_QUOTES = r"LaTeX goes between single quotes, as in '\frac12'"
# Comments and TOML's four kinds of string. Only those between double quotes have escapes.
_STRINGS = re.compile(r"#.*|'''(?s:.*?)'{3,5}|'[^'\n]*'" r'|(?P<basic>"""(?s:[^\\]|\\.)*?"{3,5}|"(?:[^"\\\n]|\\.)*+")')
# Nobody means a tab by the start of \theta. A line may start with any word, so only whole commands count after \n.
_ESCAPE = re.compile(
    r"(?P<command>\\(?=[bfrt][a-z]|n(?:u[a-z]?|e[qg]?(?!\^)|ot(?:in)?|abla|icefrac|[lg]eq|mid)(?![a-z])))|\\.", re.S
)
# Past this, a number was printed by a program, and is a rounded double.
_TYPED_DIGITS = 15


def read_toml(data: bytes) -> dict[str, Any]:
    """The keys of a sheet, with each decimal as it was typed.

    >>> read_toml(b'[[exercise]] \\n ask = "bayes_decision" \\n eta = 0.30')
    {'exercise': [{'ask': 'bayes_decision', 'eta': Decimal('0.30')}]}
    """
    try:
        # Text that is copied from a web page has no-break spaces, which TOML does not take for spaces.
        text = data.decode("utf-8-sig").replace("\u00a0", " ")
        sheet = tomllib.loads(_with_commands_kept(text), parse_float=Decimal)
    except UnicodeDecodeError:
        raise InvalidInput("a sheet must be saved as UTF-8, and this one is not") from None
    except RecursionError:
        raise InvalidInput("the sheet is nested too deeply") from None
    except ValueError as error:
        raise InvalidInput(f"the sheet is not valid TOML: {error}{_advice(str(error), text)}") from None
    _check_format(sheet.get("format", FORMAT))
    return sheet


def _with_commands_kept(text: str) -> str:
    r"""Double the backslash of each LaTeX command that TOML would take for a control character.

    >>> print(_with_commands_kept(r'eta = "1/2 + \nu x"'))
    eta = "1/2 + \\nu x"
    """

    def kept(escape: re.Match[str]) -> str:
        return "\\\\" if escape["command"] else escape[0]

    return _STRINGS.sub(lambda string: _ESCAPE.sub(kept, string[0]) if string["basic"] else string[0], text)


def _advice(error: str, text: str) -> str:
    place = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(place[1]) - 1] if place else ""
    shown = f", in: {brief(line, 60)}" if line.strip() else ""
    if re.search("scape|hex value", error):
        return f"{shown}; {_QUOTES}"
    is_bare = re.fullmatch(r"\s*\w+\s*=\s*[^\s'\"\[{].*", line) and "overwrite" not in error
    return f"{shown}; maths goes between straight quotes" if is_bare else shown


def _check_format(version: object) -> None:
    version = int(version) if isinstance(version, str) and re.fullmatch("[0-9]{1,9}", version) else version
    if type(version) is not int or version < 1:
        raise InvalidInput(f"format must be a whole number, as in format = {FORMAT}, but it is {brief(repr(version))}")
    if version > FORMAT:
        raise InvalidInput(f"this sheet has format {version}, and marginsym reads up to format {FORMAT}; upgrade it")


def check_keys(table: Mapping[str, Any], known: Collection[str], otherwise: str = "") -> None:
    for key in table:
        if key not in known:
            raise InvalidInput(f"unknown key '{brief(key, 40)}'{suggestion(key, known) or otherwise}")


def suggestion(word: str, known: Collection[str]) -> str:
    lowered = {name.lower(): name for name in known} | {k: v for k, v in _OTHER_WORDS.items() if v in known}
    close = get_close_matches(word[:80].lower(), list(lowered), 1)
    return f"; did you mean {lowered[close[0]]}?" if close else ""


_OTHER_WORDS = {"question": "ask", "solution": "answer", "title": "name", "id": "name", "distribution": "law"}


def as_text(key: str, value: object) -> str:
    """A string or a number, as text for the reader."""
    if isinstance(value, bool) or not isinstance(value, str | int | Decimal):
        raise InvalidInput(f"{key} must be a string or a number, but it is {brief(value, 60)}")
    return str(value)


def as_flag(key: str, value: object) -> bool:
    flag = {"true": True, "false": False}.get(value.strip().lower()) if isinstance(value, str) else value
    if not isinstance(flag, bool):
        raise InvalidInput(f"{key} must be true or false, but it is {brief(value, 60)}")
    return flag


def as_texts(key: str, value: object) -> list[str]:
    """One text, or an array of them."""
    return [as_text(key, one) for one in (value if isinstance(value, list) else [value])]


def as_points(question: Mapping[str, Any]) -> Fraction:
    """The points of a question, which are 1 by default.

    >>> as_points({}), as_points({"points": "1,5"})
    (Fraction(1, 1), Fraction(3, 2))
    """
    text = as_text("points", question.get("points", 1)).strip().replace(",", ".")
    if not re.fullmatch(r"[0-9]{1,6}(\.[0-9]{1,6}|/[1-9][0-9]?)?", text):
        raise InvalidInput(f"points must be a number such as 2 or 0.5, and not negative, but it is {brief(text, 40)}")
    return Fraction(text)


def is_a_double(value: object) -> bool:
    """Whether a number has as many digits as a program prints of a float."""
    return isinstance(value, Decimal) and _TYPED_DIGITS < len(value.as_tuple().digits) <= _TYPED_DIGITS + 2


def as_table(value: object) -> dict[str, tuple[object, object]]:
    if not isinstance(value, dict) or not value:
        raise InvalidInput("table must give each value [probability, eta], as in { a = [0.2, 0.1], b = [0.8, 0.5] }")
    for label, pair in value.items():
        if not isinstance(pair, list) or len(pair) != 2:
            quotes = "; a label with a point in it needs quotes" if isinstance(pair, dict) else ""
            raise InvalidInput(f"the row '{brief(label, 40)}' of the table must be [probability, eta]{quotes}")
    return {label: (pair[0], pair[1]) for label, pair in value.items()}


def as_signs(key: str, value: object) -> list[str]:
    """An array of ±1, or a text such as "+ + -", "++-" or "1, 1, -1", as the text of each number.

    >>> as_signs("labels", "+ + −"), as_signs("labels", "1, +1, -1")
    (['+1', '+1', '−1'], ['1', '+1', '-1'])
    """
    if isinstance(value, list):
        entries = as_texts(key, value)
    else:
        entries = re.findall(r"[-+−]?[^-+−\s,;()\[\]]+|[-+−]", as_text(key, value))
    return [entry + "1" * (entry.strip() in ("+", "-", "−")) for entry in entries]


def as_set(key: str, members: list[Any]) -> str:
    """An array, as the text of a set."""
    return f"{{{', '.join(as_texts(key, members))}}}"
