"""Answers at the prompt and in a notebook, through our printer."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Callable
from typing import Any

from sympy import Basic

from marginsym.errors import Unsupported
from marginsym.render.derivation import in_a_notebook, plain_text
from marginsym.steps import Typeset

_CONTAINERS = list, tuple, dict, set, frozenset


def init_printing() -> None:
    """From now on Jupyter and the prompt show answers as `latex` and `plain_text` write them, so with Φ.

    This holds for every SymPy value, and for lists and dicts of them. All else is shown as before.
    """
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        sys.displayhook = sys.displayhook if isinstance(sys.displayhook, _Prompt) else _Prompt(sys.displayhook)
        return
    formatters = shell.display_formatter.formatters
    formatters["text/plain"].for_type(Basic, lambda value, page, _: page.text(_shown(plain_text, value) or repr(value)))
    for kind in (Basic, *_CONTAINERS):
        formatters["text/latex"].for_type(kind, lambda value: _shown(in_a_notebook, value))


class _Prompt:
    """A display hook that leaves what is no answer to the one `before` it."""

    def __init__(self, before: Callable[[object], Any]) -> None:
        self.before = before

    def __call__(self, value: object) -> None:
        if (text := _shown(plain_text, value)) is None:
            self.before(value)
        else:
            print(text)
            vars(builtins)["_"] = value


def _shown(write: Callable[[object], str], value: object) -> str | None:
    try:
        return write(value) if _is_an_answer(value) else None
    except Unsupported:  # a SymPy object of a kind that no answer has
        return None


def _is_an_answer(value: object, depth: int = 2) -> bool:
    """The `depth` of containers is that of a confusion matrix."""
    if type(value) not in _CONTAINERS:
        return isinstance(value, Basic | Typeset)
    members: Any = value.values() if isinstance(value, dict) else value
    return depth > 0 and bool(members) and all(_is_an_answer(member, depth - 1) for member in members)
