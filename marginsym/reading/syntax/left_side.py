"""The optional left-hand side, such as `P(M ≤ t) =` or `R^* ≈`, which names the answer and is no part of it."""

from __future__ import annotations

import re
from collections.abc import Collection

from marginsym.reading.functions import FUNCTIONS, SYNONYMS
from marginsym.reading.syntax.vocabulary import SIGNS, WORDS, name_key, plain_name

# A left-hand side is a name with a few arguments, so only the start of a text is searched.
_MAX_LABEL_LENGTH = 200
_LAYOUT = re.compile(r"[$\ufeff]|\\[ ,;:!()\[\]]|\\(?:left|right|[bB]igg?[lr]?|displaystyle)(?![A-Za-z])|\\(?=[{}])")
_FONT = r"\\(?:math[a-z]+|text[a-z]*|operatorname|(?:wide)?(?:hat|tilde)|bar)(?![a-z])\s*"
_WORD = r"\\?[^\W\d_⁰¹²³⁴-⁹₀-₉]++"
_DECORATION = r"\s*(?:[_^]\s*(?:\(\s*\)|\\[a-z]++|\w++|\*)|[*∗⋆'′\d₀-₉⁰¹²³⁴-⁹]|\(\s*\))"
_TERM = rf"(?:(?:{_FONT})++\(\s*\)|(?:{_FONT})*+{_WORD}(?: [a-z]{{3,}}+)*+)(?:{_DECORATION})*+"
_EQUALS = r":?=(?![=<])|[≈≃∼]|(?<!\S)~|\\(?:approx|simeq|sim)(?![A-Za-z])"
_LABEL = re.compile(rf"\s*+(?P<label>{_TERM}(?:\s*[-−]\s*{_TERM})?|)\s*(?P<sign>{_EQUALS})")
# As in S = {x : η(x) = 1/2} = {0}.
_DEFINITION = re.compile(r"\s*(?:[A-Z]\s*=\s*)?\(\s*\)\s*=(?=\s*(?:\(|∅|\\emptyset|\\varnothing))")
_MATHS = {*FUNCTIONS, *SYNONYMS, *WORDS} - {"gamma", "beta"}
_NAME = re.compile(rf"{_WORD}(?:_?\d+|[₀-₉]+)?")
_NUMBERED = re.compile("[_₀-₉]")
_POWER = re.compile(r"[⁰¹²³⁴-⁹]|(?:\^|\*\*)\s*[{(]?\s*\d")
# As in R* = E[min(η, 1 − η)] = 1/4 and P(M ≤ t) = P(x² ≤ 4t) = 2√t.
_WORKING = re.compile(r"\s*(?:\\math[a-z]+\s*\{?\s*[PE]\b|\\?(?:Pr?|E|[ℙ𝔼])\s*(?:\\left)?\\?[(\[{])")
_COMPARISON = re.compile(r"[=<>≤≥]|\\[lg]eq?(?![a-z])")
_STARRED = re.compile(r"[*∗⋆]|\\ast|\\star")


def without_left_side(text: str, known: Collection[str], expected: str, defined: Collection[str]) -> str:
    """The text with blanks for its left-hand side, which each case may repeat. A `defined` name is a value."""
    end = _label_end(text, known, expected)
    if any(name_key(name) in defined for name in _NAME.findall(_outline(text[:end]))):
        return text
    if end and expected != "region":
        label = re.escape(text[:end].strip(" $"))
        text = re.sub(rf"(?:(?<=[,;] )|(?<=and )){label}", lambda found: " " * len(found[0]), text)
        while _WORKING.match(text, end) and (more := _label_end(text[end:], known, expected)):
            end += more
    return " " * end + text[end:]


def _label_end(text: str, known: Collection[str], expected: str) -> int:
    """Where the left-hand side ends, or 0. What could be a formula in the known symbols is never a mere label."""
    outline = _outline(text[:_MAX_LABEL_LENGTH])
    if expected == "region" and (match := _DEFINITION.match(outline)) and re.search("eta|η", text[: match.end()]):
        return match.end()
    match = _LABEL.match(outline)
    if not match or expected == "condition" or (match["sign"] == "~" and ("\\" in text or not match["label"])):
        return 0
    for word in re.findall(_WORD, match["label"]):
        if plain_name(word).lower() in _MATHS or plain_name(word) == "Phi" or (word in SIGNS and word != r"\ast"):
            return 0
    label = text[slice(*match.span("label"))]
    if expected in ("number", "formula"):
        is_equation = name_key(label) not in known and _mentions(match["label"], known)
    else:
        # In g(x) = 2x − 1 > 0, the label names the formula that is compared.
        is_a_formula = _COMPARISON.search(outline, match.end()) is not None
        is_equation = name_key(label) in known or (expected == "region" and "(" in label and not is_a_formula)
        is_point = (_NUMBERED.search(label) or _STARRED.search(label)) and not _POWER.search(label)
        is_equation |= _mentions(match["label"], [*known, *"xyz"]) and not (is_point and "-" not in label)
        is_equation |= expected == "region" and name_key(label.strip()) in ("eta", "M")
    return 0 if is_equation else match.end()


def _mentions(outline: str, known: Collection[str]) -> bool:
    """Whether a known symbol stands in a label, outside its brackets and scripts."""
    for word in re.findall(rf"(?<![_^\w\\]){_WORD}", outline):
        letters = [word, *word] if len(word) <= 3 and word.isalpha() else [word]
        if any(name_key(part.lower() if part in "XYZT" else part) in known for part in letters):
            return True
    return False


def _outline(text: str) -> str:
    """The text with its layout and the insides of its brackets blanked, and every bracket round."""
    outline, depth = [], 0
    for character in _LAYOUT.sub(lambda match: " " * len(match[0]), text):
        depth -= character in ")]}"
        outline.append(" " if depth else "(" if character in "([{" else ")" if character in ")]}" else character)
        depth += character in "([{"
    return "".join(outline)
