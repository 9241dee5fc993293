"""The questions that text may ask, by name. They are listed here so that the command's help need not load SymPy."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from inspect import Parameter, signature
from unicodedata import normalize

import marginsym
from marginsym.errors import InvalidInput

_METHODS = """
    threshold_set contacts tie_mass margin_gap margin_cdf margin_asymptotic margin_exponent tsybakov_constant
    bayes_region decision_boundary bayes_risk risk excess_risk disagreement least_excess_risk knn_risk surrogate_risk
    probability expectation posterior conditional_risk bayes_decision confusion false_positive_rate false_negative_rate
"""
_FUNCTIONS = """
    bayes_decision conditional_risk conditional_regret psi_transform vc_margin_bound vc_sample_size vc_bound
    rademacher_margin_bound adaboost_margin_bound sauer_bound margin_error finite_class_bound sample_size adaboost
    vc_margin_bound_from_margins
"""
OF_A_MODEL, WITHOUT_A_MODEL = _METHODS.split(), _FUNCTIONS.split()
WHOLE_ANALYSIS = ""


def question_name(typed: str) -> str:
    """The name as Python spells it.

    >>> question_name("Bayes risk"), question_name("margin-cdf")
    ('bayes_risk', 'margin_cdf')
    """
    return "_".join(re.findall(r"\w+", normalize("NFKC", typed).lower()))


def check_arguments(ask: str, given: Collection[str], spelt: Callable[[str], str] = str) -> None:
    """Refuse an argument that the question lacks or does not take. The message has each key as it is `spelt`."""
    parameters = _parameters(ask)
    for key in given:
        if key not in parameters:
            others = " or ".join(other for other in OF_A_MODEL if key in _parameters(other))
            own = ", ".join(map(spelt, parameters)) or "no argument"
            advice = f"it goes with {spelt('ask')} {others}" if others else f"that takes {own}"
            raise InvalidInput(f"{spelt(key)} does not go with {ask or 'a whole analysis'}; {advice}")
    if missing := [spelt(key) for key, is_needed in parameters.items() if is_needed and key not in given]:
        raise InvalidInput(f"{ask} needs {' and '.join(missing)}")


def _parameters(ask: str) -> Mapping[str, bool]:
    """Each argument of a question, and whether it must be given."""
    if ask == WHOLE_ANALYSIS:
        return {"rule": False}
    found = signature(getattr(marginsym.Model if ask in OF_A_MODEL else marginsym, ask)).parameters
    return {key: parameter.default is Parameter.empty for key, parameter in found.items() if key != "self"}
