"""A surrogate loss, from its name or its formula."""

from __future__ import annotations

import re
from collections.abc import Iterable

from sympy import Lambda, Max, Symbol, exp, log

from marginsym.errors import InvalidInput, brief
from marginsym.exact.calculus import symbols_of
from marginsym.exact.given import exact_expression
from marginsym.posing.text import Texts
from marginsym.questions.losses import SCORE

_NAMED = {
    "hinge": lambda z: Max(0, 1 - z),
    "exponential": lambda z: exp(-z),
    "logistic": lambda z: log(1 + exp(-z)),
    "squared": lambda z: (1 - z) ** 2,
}
# Such a text was meant as a name, though the grammar would read it as a product of letters.
_WORDS = re.compile(r"[a-z]{3,}([ _-][a-z]{3,})*")


def read_loss(loss: object, known: Iterable[Symbol] = ()) -> Lambda:
    """The variable is the formula's only symbol, or else z. A text is read with the `known` symbols."""
    if isinstance(loss, str) and _WORDS.fullmatch(name := loss.strip().lower()):
        if name not in _NAMED:
            raise InvalidInput(f"there is no loss called {brief(repr(loss))}; use {', '.join(_NAMED)} or a formula")
        return Lambda(SCORE, _NAMED[name](SCORE))
    formula = exact_expression(Texts(known).value(loss, "formula"), "the loss")
    names = {symbol.name for symbol in symbols_of(formula)}
    if len(names) != 1 and SCORE.name not in names:
        raise InvalidInput(
            "a loss is a formula in exactly one symbol, the score times the label, or in z and some parameters, "
            f"not {brief(formula)}"
        )
    variable = names.pop() if len(names) == 1 else SCORE.name
    return Lambda(SCORE, formula.xreplace({own: SCORE for own in symbols_of(formula) if own.name == variable}))
