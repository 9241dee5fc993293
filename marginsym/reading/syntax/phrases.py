"""The everyday wording around a formula. It is rewritten in place, so that every column stays where it was typed."""

from __future__ import annotations

import re
from collections.abc import Collection

# Only words that cannot change the value may be passed over: never "not", "twice" or "at most".
_SUBJECT = "so|the|it|its|answer|result|bayes|excess|risk|error|margin|exponent|constant|least|order|gap|tie|mass"
_SUBJECT += "|threshold|set|region|decision|boundary|probability|bound"
# What comes before a label, as in `assign x to class 1`.
DECIDES = (
    r"\b(?:predict|decide|choose|pick|say|guess|output|classify|assign)s?(?:\s+(?:x|it|as|to|for|class|label))*+\s+"
)
_LEAD_IN = re.compile(
    rf"\s*+(?:(?:(?:{_SUBJECT})\s++)*(?:{_SUBJECT})\s*+(?::(?!=)|(?:is|equals)\b)|order\b(?!\s*=)"
    r"|there\s+(?:is|are)\b|the\s+(?:line|circle|curve|plane|interval|points?)\b"
    rf"|{DECIDES}\+?1\s+(?:iff?|when|where|for|on)\b)?\s*+(?:(?:about|roughly|approx(?:imately)?)\b(?:\.(?=\s))?)?",
    re.I,
)
_TILDE = re.compile(r"^\s*~(?=[\s(]*[-−]?[\d.])")
# As in 1/4 (25%) and Φ(−1) (≈ 0.159), which are no products.
_ASIDE = re.compile(r"(?<=[\w)}]\s)\((?:\s*[=≈]([-−\s\d.]+%?)|([\s\d.]+%))\s*\)(?=[\s.$]*$)")
# As in 0.458 (3 s.f.), min(1, 2t) for all t, and 2t, valid for t ≤ 1/2.
_REDUNDANT_WORDS = re.compile(
    r"(?<=[\d%] )\(?(?:to )?\d ?(?:[ds]\.? ?[pf]\b\.?|decimal places|sig(?:nificant|\.)? fig(?:ure)?s?)\)?(?=[\s.$]*$)"
    r"|\bfor (?:all|every) [^\W\d](?=[\s.$]*$)|\bvalid(?= (?:for|if|when)\b)"
)
_NUMBERED_POINT = re.compile(r"(?<![\w\\])(x_?\d|x_\{\d\}|x[₀-₉])(?=\s*(?:=|≈|\\approx))")
_COMPARES = r"(?:[<>≤≥]=?|\\[lg]eq?)"
_DECIMAL_COMMAS = (
    re.compile(rf"({_COMPARES}\s*[-−]?\d+),(?=\d+[\s.$]*(?:$|or\b|and\b))"),
    re.compile(rf"(^[\s$]*[-−]?\d+),(?=\d+\s*{_COMPARES})"),
    re.compile(r"((?:±|\\pm)\s*\d+),(?=\d+[\s.$]*$)"),
    # Those who write a decimal comma set values apart by semicolons.
    re.compile(r"((?:^|[;(\[\]{=])\s*[-−]?\d+),(?=\d+\s*;)"),
    re.compile(r"((?<!\\);\s*(?:x\s*=\s*)?[-−]?\d+),(?=\d+\s*(?:$|\\?\}|[)\[\]]))"),
)
# Commas that may mark thousands, as plain text and LaTeX write them.
THOUSANDS = re.compile(r"(?<![\d.])(?<!\d,)[1-9]\d{0,2}(?:(?:,(?:\\!)?|\{,\})\d{3})+(?!\d)")
# No variable is followed by a number.
_TIMES = re.compile(r"(?<=[\d)}])[xX](?=\s?10\s*(?:\^|\*\*|[⁻⁰¹²³⁴-⁹]))|(?<=[\d)}] )[xX](?= \.?\d|10\s*[\^⁻])")
# As in x = kπ for k ∈ Z, where the last words say what k runs through, and are no case.
_INDEX = re.compile(
    r"(?P<joint>(?:\\text\{\s*)?\b(?:for(?: all| some| any| every| each)?|where|with)\b(?:\s*\})?|∀|\\forall|(?<=\s)\()"
    r"\s*(?:(?:an? )?(?P<words>(?:(?:positive|non-?negative|odd|even) )?integer|odd|even)s?\s*\}?\s*)?"
    r"(?P<index>[a-z])(?![a-z])(?P<range>(?:(?!\b(?:if|for|otherwise|else)\b)[^()])*?)(?P<close>\)?)(?:(?<!\.)\.)?[\s$]*$"
)
_INDEX_RANGE = re.compile(r"∈|\\in\b|\bin\b|integer|odd|even|\.\.\.|…|dots|^\s*(?:[>≥]|\\ge)")
# As in η(x) ≥ 1/2 ⟺ x ≥ 0, which starts from the definition.
_EQUIVALENT = re.compile(
    r"^[\s$]*(?:η|\\?eta)\s*(?:\(\w\))?\s*(?:[>≥=]=?|\\geq?)\s*(?:1/2|½|0\.5|\\t?frac\{?1\}?\{?2\}?)\s*"
    r"(?:[⟺⇔⇒⟹]|<?=>|\\iff|\\implies|\\(?:Leftr|R)ightarrow|\biff?\b|\bwhen\b|\bat\b|\bfor\b)"
)


def without_wording(text: str, expected: str, known: Collection[str]) -> str:
    """The text as the grammar knows it: words that add nothing are blanked, and decimal commas become points.

    >>> without_wording("The risk is 1/4 (25%)", "number", ()).strip()
    '1/4 ≈25%'
    >>> without_wording("x1 = 0,5; x2 = 2", "region", ["x"])
    'x  = 0.5; x  = 2'
    """
    text = _TIMES.sub("*", without_lead_in(text))
    if expected in ("number", "formula"):
        text = _REDUNDANT_WORDS.sub(blank, _TILDE.sub(blank, text))
        text = _DECIMAL_COMMAS[0].sub(r"\1.", text) if re.search(r"\b(?:for|if)\b[^,]*,\d+[\s.$]*$", text) else text
        return _ASIDE.sub(lambda aside: f"≈{aside[1] or aside[2]}".ljust(len(aside[0])), text)
    is_list = len(_NUMBERED_POINT.findall(text)) > 1
    if expected == "region" and is_list and "x" in known and not any(key.startswith("x_") for key in known):
        text = _NUMBERED_POINT.sub(lambda name: "x".ljust(len(name[0])), text)
    if expected == "region":
        text = _with_index_listed(_EQUIVALENT.sub(blank, text), known)
    for comma in _DECIMAL_COMMAS:
        text = comma.sub(r"\1.", text)
    return text


def _with_index_listed(text: str, known: Collection[str]) -> str:
    """`kπ for all integers k` as `kπ, k integer`."""
    found = _INDEX.search(text)
    if not found or found["index"] in known or found["index"] not in text[: found.start()]:
        return text
    if not (found["words"] or _INDEX_RANGE.search(found["range"])) or bool(found["close"]) != (found["joint"] == "("):
        return text
    start, end = found.span("index")[0], found.end("range")
    listed = f"{text[: found.start()].rstrip(', ')},".ljust(start) + text[start:end]
    if found["words"]:
        listed += f"{', ' + found['index'] if found['range'].strip() else ''} {found['words'].replace('-', '')}"
    return listed


def without_lead_in(text: str) -> str:
    """The text with blanks for opening words such as `The answer is`."""
    return _LEAD_IN.sub(blank, text, count=1)


def blank(found: re.Match[str]) -> str:
    """Spaces in the place of a match."""
    return re.sub(r"\S", " ", found[0])
