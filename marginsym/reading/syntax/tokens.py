"""Plain, LaTeX and Unicode maths as one stream of tokens, each of which remembers its place in the text."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass

from lark import Token

from marginsym.reading.syntax.lookahead import ENDS_VALUE, mark_cases, settle_bars
from marginsym.reading.syntax.trees import Unreadable
from marginsym.reading.syntax.vocabulary import SIGNS
from marginsym.reading.syntax.words import Words

# Each level costs several frames of recursion, in the builder and then in SymPy.
MAX_BRACKETS = 30
# Pages of formula. The passes that look ahead take time that grows with its square.
MAX_TOKENS = 3000

_SIGN = "|".join(
    re.escape(sign) + "(?![A-Za-z])" * bool(re.search("[a-z]$", sign)) for sign in sorted(SIGNS, key=len, reverse=True)
)
_DIGITS = r"(?:[0-9]{1,3}(?:(?:[ _\u2009\u202f\u00a0]|\\,|,\\!|['’])[0-9]{3})+(?![0-9])|[0-9]+)"
_EXPONENT = r"(?:[eE][-+−]?[0-9]+)?"
# The first pattern that matches is taken, and the scanner's method of that name deals with it.
_PATTERNS = {
    "begin_cases": r"\\begin\{[dr]?cases\*?\}|\\left\s*\\\{\s*\\begin\{array\}\{[lcr ]*\}",
    "end_cases": r"\\end\{[dr]?cases\*?\}|\\end\{array\}\s*\\right\s*\.",
    "begin_lines": r"\\begin\{(?:aligned|align\*?|split|gathered|multline\*?|equation\*?)\}",
    "end_lines": r"\\end\{(?:aligned|align\*?|split|gathered|multline\*?|equation\*?)\}",
    # A row of cases that is too long goes on, indented, on the next line.
    "run_on": r"\\\\(?:\[[0-9.]+[a-z]{2}\])?\s*(?:\\displaystyle\s*)?\{\}\\q?quad",
    "row_end": r"\\\\\[[0-9.]+[a-z]{2}\]",
    "norm": r"(?:‖|\|\||\\\||\\lVert)\s*(?:\\mathbf\{[A-Za-z]\}|[A-Za-z])\s*(?:‖|\|\||\\\||\\rVert)(?:_2|₂)?",
    "double_bar": r"(?<=\s)\|\|(?=\s)",
    "phrase": r"(?i:\b(?:not\s+in|(?:the\s+)?empty\s+set|no\s+(?:solution|point)s?"
    r"|such\s+that|all\s+reals|^all\s+x(?=\W*$)|(?:for\s+(?:all|any|every)|as\s+long\s+as|provided(?:\s+that)?))\b)",
    "indicator": r"(?:\\math(?:bb|bf|bbm|ds)\s*(?:\{[1I]\}|1)|𝟙|𝟏)_?|1_(?=[{(\[])",
    "number_set": r"\\mathbb\s*(?:\{[RZN]\}|[RZN])(?:_0|_\{0\})?",
    "set_minus": r"(?:(?<=[)\]}RℝNℕZℤ])|(?<=[)\]}RℝNℕZℤ] ))\\ (?=(?:\{|[(\[][^\\,]*,)[^\\]*$)"
    r"|(?<=[RℝNℕZℤ])\\(?=\{[^\\]*$)",
    # LaTeX's {} before a sign, and the underscore with which SymPy prints the variable of a Lambda.
    "filler": r"\{\}(?=\s*(?:[-+\[]|\\times|\\cdot))|(?:(?<=[-(*/])|(?<=[-+,] ))_(?=[a-z])",
    "real_part": r"\bre(?=\(LambertW)",
    "cut_short": r"(?:⟨|\\langle )[0-9]+(?:…|\\dots)",
    "degrees": r"°|\^\s*(?:\\circ|\{\s*\\circ\s*\})",
    "recurring": r"[0-9]{1,9}\.[0-9]{0,9}?"
    r"(?:\\(?:overline|bar|dot)\s*(?:\{[0-9]{1,9}\}|[0-9])|(?:[0-9][\u0304\u0305\u0307])+)",
    # A number that is too long for a line of LaTeX goes on in the next.
    "broken_number": r"[0-9]{20,}+(?:\s*\\\\(?:\[[0-9.]+[a-z]{2}\])?\s*(?:&|\{\})\\quad\s*[0-9]++)+",
    "integral": r"(?:∫|\\int(?![A-Za-z])|\bint(?=_))(?:\\limits)?",
    "sum": r"(?:[∑⋃]|∪(?=_)|\\(?:sum|bigcup)(?![A-Za-z])|(?:\bsum|Σ)(?=_[{(][^})]{0,20}[=≥]))(?:\\limits)?",
    "modulo": r"\bmod\b",
    "sign": _SIGN,
    "font": r"\\(?:text(?:rm|it|bf|normal)?|mbox|boxed|operatorname\*?|math(?:rm|it|bf|sf|cal|scr|op))\s*\{",
    "space": r"[\s$\ufeff\u200b\u2061\u2062]+|\\[ ,;:!()\[\]]|\bS\.(?=[A-Z])|\b(?:is an?|is|are)\b|(?<=niform )on\b"
    r"|(?<=\b[ijklmn] )an?(?= (?:(?:positive|nonnegative|odd|even) )?integer)"
    r"|\.(?![0-9.])"
    r"(?=\s*(?:$|[$}]|\\\\|\\end|\\[\])]))"
    r"|\\(?:left|right|[bB]igg?[lr]?|q?quad|(?:display|text)style|math(?:cal|rm|bf)|rm)(?![A-Za-z])",
    "number": rf"(?:{_DIGITS}(?:(?:\.|\{{,\}})[0-9]+|\.(?=[-+*/,)^]|[eE][-+]?[0-9]))?|\.[0-9]+){_EXPONENT}",
    "fraction": "[¼-¾⅐-⅞]",
    "superscript": "[⁰¹²³⁴-⁹⁺⁻⁽⁾ⁿⁱˣʸᵗᵏᵃᵇᶜᵈᵖᐟ]+",
    "subscript": "[ₓₖₙₘᵢⱼ]₌₋?[₀-₉]+|₋?[₀-₉]+",
}
_NEXT = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _PATTERNS.items()))
_DIFFERENTIAL = re.compile(
    r"(?:\\(?:mathrm|text|operatorname)\{\s*d\s*\}|d(?=\\|\s?[^\W\d_]))(?!\\(?:cdot|times|[,;:! ]))"
)
_BEFORE_DIFFERENTIAL = re.compile(r"[a-z]d[a-z](?![a-z])")
# Thousands are certain where their mark comes twice, or the other mark follows.
_COMMA_NUMBER = re.compile(
    r"[1-9][0-9]{0,2}(?P<mark>[,.])[0-9]{3}(?:(?:(?P=mark)[0-9]{3})*(?!(?P=mark))[,.][0-9]+|(?:(?P=mark)[0-9]{3})+(?![0-9]))"
    rf"|[0-9]+,[0-9]+{_EXPONENT}"
)
_PERIOD_IN_BRACKETS = re.compile(r"[0-9]{1,9}(?P<mark>[.,])(?P<fixed>[0-9]{0,9})\([0-9]{1,9}\)")
_AFTER_A_SIDE = re.compile(r"[\s$.]*(?:$|[=≈%;,}]|\\(?:approx|%|\}))")
_AFTER_INTERVAL = re.compile(r"[\s$.]*(?:$|[∪∩∖×)},]|\\(?:cup|cap|setminus|times)|(?:U|or|and|union)\b)")
_PHRASES = {"in": ("RELATION", "∉"), "set": ("NAME", "∅"), "that": ("COLON", ":"), "reals": ("NAME", "ℝ")}
_PHRASES |= {"x": ("NAME", "true")} | dict.fromkeys(("solution", "solutions", "point", "points"), ("NAME", "∅"))
_PHRASES |= dict.fromkeys(("for", "as", "provided"), ("IF", "if"))
_NO_DIFFERENTIAL = "this integral must end with its variable, as in dx"
_BEFORE_MIXED = {"SIGN", "TIMES", "RELATION", "OPEN", "COMMA"}
_PLURALS = {"ℤ": "integer", "ℝ": "real"}
_CLOSERS = {"(": (")", "]"), "[": (")", "]"), "{": ("}",), "font": ("}",)}


@dataclass
class _Bracket:
    """A bracket that is open. `wanted` counts the arguments that a LaTeX command inside it still lacks."""

    name: str
    start: int
    wanted: int = 0


def tokenise(words: Words, decimal_comma: bool) -> list[Token]:
    """The tokens of the text. With `decimal_comma`, a comma between digits and outside brackets is a point."""
    tokens = _Scanner(words, decimal_comma).scan()
    settle_bars(tokens)
    mark_cases(tokens, words.text)
    return tokens


class _Scanner:
    """Reads a text from left to right. `start` and `end` bound the match at hand, and `open` is a stack of brackets.

    For each pattern in `_PATTERNS` there is a method of that name, which is given the matched text and emits its
    tokens.
    """

    def __init__(self, words: Words, decimal_comma: bool) -> None:
        self.words, self.text, self.decimal_comma = words, words.text, decimal_comma
        self.start = self.end = 0
        self.tokens: list[Token] = []
        self.open = [_Bracket("", 0)]

    def scan(self) -> list[Token]:
        while self.end < len(self.text):
            self.start = self.end
            if self.open[-1].name == "integral" and (match := _DIFFERENTIAL.match(self.text, self.start)):
                self.end = match.end()
                self._differential()
            elif match := _NEXT.match(self.text, self.start):
                self.end = match.end()
                getattr(self, f"_{match.lastgroup}")(match[0])
            else:
                self._word()
        if self.open[-1].name == "integral":
            raise Unreadable(self.open[-1].start, _NO_DIFFERENTIAL)
        if len(self.open) > 1:
            raise Unreadable(self.open[-1].start, "this bracket is never closed")
        self._drop("COMMA")
        return self.tokens

    def _emit(self, terminal: str, value: str) -> None:
        """Append a token for the match at hand, without the commas that its neighbours make needless."""
        if len(self.tokens) >= MAX_TOKENS:
            raise Unreadable(self.start, f"past the limit of {MAX_TOKENS} numbers, names and signs")
        if terminal in ("IF", "OTHERWISE"):
            # A row of cases may have any of a comma, an `&` and an "if" before its condition.
            self._drop("IF")
            self._drop("COMMA")
        elif terminal == "OR":
            self._drop("COMMA")
        elif terminal == "AND" and self.tokens and self.tokens[-1].type == "COMMA":
            return
        self.open[-1].wanted = max(self.open[-1].wanted - 1, 0)
        self.tokens.append(Token(terminal, value, start_pos=self.start, end_pos=self.end))

    def _follows_value(self) -> bool:
        return bool(self.tokens) and self.tokens[-1].type in ENDS_VALUE

    def _drop(self, terminal: str) -> None:
        """Remove the last tokens, while they are of this kind."""
        while self.tokens and self.tokens[-1].type == terminal:
            self.tokens.pop()

    def _push(self, name: str) -> None:
        if len(self.open) > MAX_BRACKETS:
            raise Unreadable(self.start, f"past the limit of {MAX_BRACKETS} levels of nesting")
        self.open.append(_Bracket(name, self.start))

    def _pop(self, closer: str) -> str:
        """Close the innermost bracket, which must match, and give its name."""
        name = self.open[-1].name
        if name == "integral" != closer:
            raise Unreadable(self.open[-1].start, _NO_DIFFERENTIAL)
        if closer not in _CLOSERS.get(name, (name,)):
            raise Unreadable(self.start, "the brackets do not match" if name else "this bracket closes nothing")
        return self.open.pop().name

    def _sign(self, typed: str) -> None:
        r"""A sign from the vocabulary. What `&`, `\\` and `~` mean depends on where they stand."""
        terminal, value = SIGNS[self._facing_outward(typed)]
        if typed in ("&", "\\\\") and self._environment() == "lines":
            return
        if typed == "&" and self.open[-1].name == "cases":
            terminal = "IF"
        elif terminal == "DRAWN" and not self.words.laws:
            # Outside a law, a tilde is LaTeX's space or SymPy's "not".
            if typed == "~" and "\\" in self.text:
                return
            terminal, value = ("RELATION", "≈") if self._follows_value() else ("NOT", "~")
        elif terminal in ("CLOSE", "END_FENCE") and self._pop(value) == "font":
            return
        elif typed == r"\sqrt" and self.text[self.end :].lstrip().startswith("["):
            terminal, value = "STACK", "root"
        elif value == ";":
            self._drop("COMMA")
        self._emit(terminal, value)
        if terminal in ("OPEN", "FENCE"):
            self._push(value)
        elif terminal == "STACK" or typed == r"\sqrt":
            self.open[-1].wanted = 2 if terminal == "STACK" else 1

    def _facing_outward(self, typed: str) -> str:
        """In ]0, 1[ the square brackets stand for round ones."""
        follows_value = self._follows_value()
        if typed == "]" and not follows_value and self.open[-1].name != "[":
            return "("
        is_closing = typed == "[" and follows_value and self.open[-1].name in ("(", "[")
        return ")" if is_closing and _AFTER_INTERVAL.match(self.text, self.end) else typed

    def _begin_cases(self, _: str) -> None:
        self._emit("OPEN", "(")
        self._push("cases")

    def _end_cases(self, _: str) -> None:
        self._pop("cases")
        self._drop("COMMA")
        self._emit("CLOSE", ")")

    def _begin_lines(self, _: str) -> None:
        self._push("lines")

    def _end_lines(self, _: str) -> None:
        self._pop("lines")

    def _environment(self) -> str:
        """The innermost LaTeX environment: "cases", "lines" or nothing."""
        return next((bracket.name for bracket in reversed(self.open) if bracket.name in ("cases", "lines")), "")

    def _row_end(self, _: str) -> None:
        self._sign("\\\\")

    def _set_minus(self, _: str) -> None:
        self._sign("∖")

    def _modulo(self, _: str) -> None:
        """Between spaces or after a bracket it is the operation, and otherwise the function."""
        if self._follows_value() and not self.text.startswith("(", self.end):
            self._emit("TIMES", "mod")
        else:
            self.end = self.start
            self._word()

    def _integral(self, _: str) -> None:
        """The sign opens a bracket, which its differential closes."""
        self._emit("INTEGRAL", "∫")
        self._push("integral")

    def _differential(self) -> None:
        """The d of dx, which closes its integral."""
        self._pop("integral")
        self._emit("DIFFERENTIAL", "d")
        # The variable is one letter, since another differential may follow.
        self.open[-1].wanted = 1

    def _sum(self, typed: str) -> None:
        self._emit("SUM", "∪" if re.search("cup|[⋃∪]", typed) else "∑")

    def _double_bar(self, _: str) -> None:
        self._emit("OR", "or")

    def _phrase(self, typed: str) -> None:
        words = typed.lower().split()
        self._emit(*_PHRASES.get(words[0]) or _PHRASES[words[-1]])

    def _norm(self, typed: str) -> None:
        """Round a number, two bars on each side are two absolute values."""
        name = "‖{}‖".format(re.findall(r"\b[A-Za-z]\b", typed)[0])
        if typed.startswith("||") and name not in self.words.known:
            self.end = self.start + 1
            self._sign("|")
        else:
            self._emit("NAME", name)

    def _indicator(self, _: str) -> None:
        self._emit("FUNCTION", "indicator")

    def _number_set(self, typed: str) -> None:
        letter = re.findall("[RZN]", typed)[0]
        self._emit("NAME", {"R": "ℝ", "Z": "ℤ", "N": "ℕ"}[letter] + "₀" * ("0" in typed))

    def _font(self, _: str) -> None:
        r"""A command such as `\mathrm{`, whose braces make no tokens."""
        self.open[-1].wanted = max(self.open[-1].wanted - 1, 0)
        self._push("font")

    def _space(self, _: str) -> None:
        """Layout means nothing."""

    # Our W is real anyway.
    _filler = _run_on = _real_part = _space

    def _cut_short(self, _: str) -> None:
        raise Unreadable(self.start, "this number was cut short in print; --format json gives all its digits")

    def _number(self, typed: str) -> None:
        """A numeral, without its marks for thousands and with a point for its decimal mark."""
        outside = all(bracket.name in ("", "font") for bracket in self.open)
        if self.open[-1].wanted and typed[0] != ".":
            # As in TeX, \frac12 is a half.
            typed = digits = typed[0]
        elif (match := _PERIOD_IN_BRACKETS.match(self.text, self.start)) and self._recurs(match):
            self.end = match.end()
            self._recurring(match[0])
            return
        elif self.decimal_comma and outside and (match := _COMMA_NUMBER.match(self.text, self.start)):
            typed, digits = match[0], match[0].replace(match["mark"] or " ", "")
        else:
            digits = re.sub(r"\\,|,\\!|[\s_{}'’]", "", typed)
        self.end = self.start + len(typed)
        self._emit("NUMBER", digits.replace(",", ".").replace("−", "-"))

    def _recurs(self, match: re.Match[str]) -> bool:
        """0.458(3) is a repeating decimal where it stands alone, and otherwise a product."""
        if match["mark"] == "," and not (self.decimal_comma and len(self.open) == 1):
            return False
        before = self.tokens[:-1] if self.tokens and self.tokens[-1].type == "SIGN" else self.tokens
        starts = not before or before[-1].type in ("RELATION", "COMMA") or before[-1] == "{"
        return not match["fixed"] or (starts and bool(_AFTER_A_SIDE.match(self.text, match.end())))

    def _broken_number(self, typed: str) -> None:
        self._emit("NUMBER", re.sub(r"\[.*?\]|\D", "", typed))

    def _fraction(self, typed: str) -> None:
        """Straight after a whole number that stands on its own, as in 1½, it makes a mixed number."""
        above, below = unicodedata.normalize("NFKC", typed).split("⁄")
        if self._is_after_whole_number():
            whole = self.tokens.pop()
            self.start -= len(whole)
            above = str(int(whole) * int(below) + int(above))
        self._stack(above, below)

    def _is_after_whole_number(self) -> bool:
        if not self.tokens or self.tokens[-1].type != "NUMBER" or self.tokens[-1].end_pos != self.start:
            return False
        is_alone = len(self.tokens) == 1 or (self.tokens[-2].type in _BEFORE_MIXED and self.tokens[-2] != "/")
        return is_alone and re.fullmatch("[0-9]{1,9}", self.tokens[-1]) is not None

    def _recurring(self, typed: str) -> None:
        """A repeating decimal, as the fraction that it is."""
        whole, fixed, rest = re.split(r"[.,]([0-9]*)(?![\u0304\u0305\u0307])", typed, maxsplit=1)
        start, places, period = whole + fixed, len(fixed), re.sub(r"\D", "", rest)
        self._stack(str(int(start + period) - int(start)), "9" * len(period) + "0" * places)

    def _degrees(self, _: str) -> None:
        self._emit("POSTFIX", "°")

    def _stack(self, above: str, below: str) -> None:
        """Emit the fraction of two numerals."""
        for terminal, value in (("STACK", "fraction"), ("NUMBER", above), ("NUMBER", below)):
            self._emit(terminal, value)

    def _superscript(self, typed: str) -> None:
        """After a value it is a power, and otherwise it may be the index of a root, as in ⁴√2."""
        is_head = bool(self.tokens) and self.tokens[-1].type == "FUNCTION"
        if typed.isdigit() and self.text.startswith("√", self.end) and not self._follows_value() and not is_head:
            self.end += 1
            self._emit("ROOT", unicodedata.normalize("NFKC", typed))
        else:
            self._script("^", typed.replace("ᐟ", "/"))

    def _subscript(self, typed: str) -> None:
        self._script("_", typed)

    def _script(self, sign: str, typed: str) -> None:
        """Emit Unicode superscripts or subscripts as `^(…)` or `_(…)`."""
        for part in re.findall(r"\d+|.", f"{sign}({unicodedata.normalize('NFKC', typed)})"):
            self._emit(*SIGNS.get(part, ("NUMBER" if part.isdigit() else "NAME", part)))

    def _word(self) -> None:
        """Emit the tokens of a run of letters, or of a LaTeX command that is no sign."""
        character = self.text[self.start]
        if character != "\\" and not unicodedata.normalize("NFKC", character).isalpha():
            raise Unreadable(self.start, f"the character {character!r} has no meaning here")
        ends_integrand = self.open[-1].name == "integral" and _BEFORE_DIFFERENTIAL.match(self.text, self.start)
        for terminal, value, length in self.words.at(self.start, self.open[-1].wanted > 0 or bool(ends_integrand)):
            self.start, self.end = self.end, self.end + length
            before = self.tokens[-1].type if self.tokens else ""
            if value == "U" and before == "CLOSE" and not self.words.laws and "U" not in self.words.known:
                terminal, value = SIGNS["∪"]
            elif value in _PLURALS and before in ("NAME", "PROPERTY"):
                terminal, value = "PROPERTY", _PLURALS[value]
            self._emit(terminal, value)
