"""From the name of a question, as it was typed, to the question."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from unicodedata import normalize

from marginsym.errors import InvalidInput, brief
from marginsym.grading.sheets.layout import suggestion
from marginsym.registry import PublicQuestion, function_questions, model_questions

WHOLE_ANALYSIS = ""
_OTHER_NAMES = {"eta": "posterior", "η": "posterior"}


def question_name(typed: str) -> str:
    """The name as Python spells it. An unknown one is refused.

    >>> question_name("Bayes risk"), question_name("margin-cdf"), question_name("η")
    ('bayes_risk', 'margin_cdf', 'posterior')
    """
    name = "_".join(re.findall(r"\w+", normalize("NFKC", typed).lower()))
    name = _OTHER_NAMES.get(name, name)
    if name not in model_questions() and name not in function_questions():
        known = list(dict.fromkeys([*model_questions(), *function_questions()]))
        advice = suggestion(name, known) or f"; the questions are {', '.join(known)}"
        raise InvalidInput(f"unknown question '{brief(name, 40)}'{advice}")
    return name


def function_asked(ask: str, has_a_law: bool) -> PublicQuestion | None:
    """The function that is meant, or None for a question about a model. Some names are both."""
    if ask == WHOLE_ANALYSIS or (ask in model_questions() and has_a_law):
        return None
    return function_questions().get(ask)


def check_arguments(
    ask: str, function: PublicQuestion | None, given: Collection[str], spelt: Callable[[str], str]
) -> None:
    """Refuse an argument that the question lacks or does not take. The message has each key as it is `spelt`."""
    arguments: Mapping[str, bool] = (function or model_questions()[ask]).arguments if ask else {"rule": False}
    for key in given:
        if key not in arguments:
            others = " or ".join(name for name, other in model_questions().items() if key in other.arguments)
            own = ", ".join(map(spelt, arguments)) or "no argument"
            advice = f"it goes with {spelt('ask')} {others}" if others else f"that takes {own}"
            raise InvalidInput(f"{spelt(key)} does not go with {ask or 'a whole analysis'}; {advice}")
    if missing := [spelt(key) for key, is_needed in arguments.items() if is_needed and key not in given]:
        raise InvalidInput(f"{ask} needs {' and '.join(missing)}")
