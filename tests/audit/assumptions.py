"""What a symbol assumes of itself is said, and what is said of the parameters makes the model valid."""

import re

from sympy import S

from audit.equations import points_for
from audit.formulas import NO_VALUE, Reader, Unknown
from marginsym import plain_text

WORDS = {
    "is_positive": "positive|prime",
    "is_negative": "negative",
    "is_nonnegative": "positive|nonnegative|prime",
    "is_integer": "integer|prime",
}


def unstated_assumptions(page):
    declared = " ".join(re.findall(r"\bLet .*?\.(?= |$)", page.text))
    for letter, symbol in page.parameters.items():
        _, _, said = declared.partition(letter + " ") if letter + " " in declared else declared.partition(letter + ",")
        for fact, words in WORDS.items():
            if getattr(symbol, fact) and not re.search(words, said):
                yield f"it is not said that {letter} {fact.replace('_', ' ')}"
    yield from _unmet_conditions(page)


def _unmet_conditions(page):
    conditions = page.model.conditions
    reader = Reader({}, page.parameters)
    try:
        stated = [reader.condition(own.row) for own in page.formulas if re.search("assume (also )?that", own.sentence)]
    except Unknown:
        return
    for at in list(points_for(page, {plain_text(symbol) for symbol in conditions.free_symbols} | reader.used))[:20]:
        try:
            is_allowed = all(condition(at) for condition in stated)
        except NO_VALUE:
            continue
        if is_allowed and conditions.subs({s: at[plain_text(s)] for s in conditions.free_symbols}) is S.false:
            yield f"the stated assumptions allow {at}, but the model needs {conditions}"
            return
