"""A formula in an author's own LaTeX. It is not read as maths, so it prints as it was written."""

from __future__ import annotations

import re
from collections.abc import Callable

from marginsym.render.alphabet import LETTER_NAMED, SIGNS, SUBSCRIPTS, SUPERSCRIPTS, one_line

_SCRIPTS = {"^": SUPERSCRIPTS, "_": SUBSCRIPTS}
_SMALL = {mark: re.compile(f"[{''.join(small.values())}]+") for mark, small in _SCRIPTS.items()}
_COMMANDS = {command: sign for sign, command in reversed(SIGNS.items()) if command.startswith("\\")}
_COMMANDS |= {f"\\{name}": letter for name, letter in LETTER_NAMED.items()}
_COMMANDS |= {r"\leq": "≤", r"\geq": "≥", r"\neq": "≠", r"\ldots": "…", r"\emptyset": "∅", r"\mid": "|", r"\|": "‖"}
_COMMANDS |= {r"\lvert": "|", r"\rvert": "|", r"\vert": "|", r"\lt": "<", r"\gt": ">", r"\$": "$"}
_COMMANDS |= {f"\\{name}": "" for name in ("left", "right", "big", "bigl", "bigr", "Big", "displaystyle", "!")}
_COMMANDS |= {f"\\{name}": " " for name in (",", ";", ":", " ", "quad", "qquad")}
_COMMANDS |= {f"\\{name}": name for name in ("sin", "cos", "tan", "exp", "ln", "log", "min", "max", "sup", "inf", "Pr")}
_BLACKBOARD = {"R": "ℝ", "N": "ℕ", "Z": "ℤ", "Q": "ℚ", "P": "ℙ", "E": "𝔼", "1": "𝟙"}
_FONTS = r"text|textrm|textit|mathrm|mathbf|mathit|mathcal|mathsf|operatorname|boldsymbol"
# One token, or a group with no other in it. So nested commands are spelt from the inside out.
_ARGUMENT = r"\s*(\{[^{}]*\}|[^{}\\\s])"
# Stand-ins for \{ and \}, which are no groups.
_OPEN, _CLOSE = "\ue000", "\ue001"


def typed_as_tex(formula: str, sign: Callable[[str], str]) -> str:
    """With LaTeX for each Unicode sign, which `sign` spells, and with nothing that would start a comment or a tag."""
    formula = re.sub(r"\\.|([%#])", lambda found: f"\\{found[1]}" if found[1] else found[0], one_line(formula))
    for mark, small in _SMALL.items():
        large = str.maketrans({own: plain for plain, own in _SCRIPTS[mark].items()})
        formula = small.sub(lambda run, mark=mark, large=large: f"{mark}{{{run[0].translate(large)}}}", formula)  # type: ignore[misc]
    formula = re.sub(r"√(?:\(([^()]*)\)|(\d+|\w))", lambda root: f"\\sqrt{{{root[1] or root[2]}}}", formula)
    formula = re.sub(r"[^\x00-\x7f]", lambda found: sign(found[0]) + " ", formula)
    return re.sub(r"<(?=\S)", "< ", formula).strip()


def typed_as_text(formula: str) -> str:
    r"""With the commands that Unicode can spell. A formula that has any other stays as it was typed.

    >>> typed_as_text(r"\frac{1 + x^2}{2} \le \sqrt{\eta_1}"), typed_as_text(r"\binom{n}{2} \le 1")
    ('(1 + x²)/2 ≤ √η₁', '\\binom{n}{2} \\le 1')
    """
    text = one_line(formula).replace(r"\{", _OPEN).replace(r"\}", _CLOSE)
    text = re.sub(r"\\[A-Za-z]+|\\.", lambda command: _COMMANDS.get(command[0], command[0]), text)
    while (shorter := _with_inner_groups_spelt(text)) != text:
        text = shorter
    if re.search(r"[\\{}]", text):
        return one_line(formula)
    return " ".join(text.replace(_OPEN, "{").replace(_CLOSE, "}").split())


def _with_inner_groups_spelt(text: str) -> str:
    text = re.sub(rf"([\^_]){_ARGUMENT}(?=(\w?))", _script, text)
    text = re.sub(rf"\\(?:{_FONTS}){_ARGUMENT}", lambda found: _inside(found[1]), text)
    text = re.sub(rf"\\mathbb{_ARGUMENT}", lambda found: _BLACKBOARD.get(_inside(found[1]), found[0]), text)
    text = re.sub(rf"\\hat{_ARGUMENT}", lambda found: _whole(_inside(found[1])) + "\u0302", text)
    text = re.sub(rf"\\sqrt(?!\s*\[){_ARGUMENT}(?=(\w?))", _root, text)
    return re.sub(rf"\\[dt]?frac{_ARGUMENT}{_ARGUMENT}", _fraction, text)


def _inside(argument: str) -> str:
    return argument[1:-1].strip() if len(argument) > 1 else argument


def _whole(text: str) -> str:
    """In brackets, unless it is one number or one letter with its scripts."""
    return (
        text if re.fullmatch(rf"[0-9.]+|\w(?:{_SMALL['^'].pattern}|{_SMALL['_'].pattern})*|\*", text) else f"({text})"
    )


def _script(found: re.Match[str]) -> str:
    mark, text, following = found[1], _inside(found[2]), found[3]
    small, plain = _SCRIPTS[mark], text.replace("-", "−")
    if text == "(":
        return mark + text
    if set(plain) <= set(small):
        return "".join(small[sign] for sign in plain)
    return mark + _whole(text) + "·" * bool(following)


def _root(found: re.Match[str]) -> str:
    return "√" + _whole(_inside(found[1])) + "·" * bool(found[2])


def _fraction(found: re.Match[str]) -> str:
    """In brackets, unless it stands between sums, relations or brackets."""
    slashed = f"{_whole(_inside(found[1]))}/{_whole(_inside(found[2]))}"
    before, after = found.string[: found.start()].rstrip()[-1:], found.string[found.end() :].lstrip()[:1]
    return (
        slashed
        if all(side in "+-−=<>≤≥≠,.([{" + _OPEN for side in before) and after in "+-−=<>≤≥≠,.)]}" + _CLOSE
        else f"({slashed})"
    )
