"""Worked solutions, and single answers, for lecture notes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from inspect import signature
from typing import Any

from sympy import Symbol

from marginsym.answering import handed_over, require_fitting_call
from marginsym.errors import InvalidInput, brief
from marginsym.exact.decimals import Decimals
from marginsym.limits import DEFAULT_SECONDS, guarded
from marginsym.questions.example import with_its_steps
from marginsym.render.alphabet import letter_named
from marginsym.render.document.compose import laid_out
from marginsym.render.document.glossary import with_definitions
from marginsym.render.formulas.names import Roles
from marginsym.render.notation import Notation, NotationChange, chosen
from marginsym.render.tree import widths
from marginsym.render.tree.parts import DocumentPart
from marginsym.render.writers import text_maths
from marginsym.render.writers.latex import as_latex
from marginsym.render.writers.markdown import as_markdown
from marginsym.render.writers.tex_maths import BROWSER, LATEX
from marginsym.render.writers.text import as_text
from marginsym.steps import Block, Heading, step
from marginsym.steps.assumptions import with_assumptions
from marginsym.steps.repeats import without_repeats


@dataclass(frozen=True, repr=False, eq=False)
class Derivation:
    r"""A result with the steps that lead to it. `str` gives plain text, and Jupyter typesets it.

    Each format takes a `Notation`, or changes to the current one as keywords, such as `setup=False`.

    >>> from marginsym import conditional_risk, explain
    >>> derivation = explain(conditional_risk, 0.7, 1)
    >>> derivation.result
    3/10
    >>> derivation.latex(standalone=True).startswith(r"\documentclass")
    True
    """

    result: Any
    # A derivation among the steps is printed with letters and definitions of its own.
    steps: tuple[Block | Derivation, ...]
    time_limit: float | None = DEFAULT_SECONDS
    roles: Roles = Roles()  # noqa: RUF009

    def latex(self, standalone: bool = False, notation: Notation | None = None, **changes: NotationChange) -> str:
        """A fragment that needs only amsmath and amssymb, or with `standalone` a whole document."""
        style = chosen(notation, **changes)
        return self._written(partial(as_latex, environment=style.environment, standalone=standalone), style)

    def markdown(self, notation: Notation | None = None, **changes: NotationChange) -> str:
        """Markdown, with formulas that KaTeX and MathJax read."""
        return self._written(as_markdown, chosen(notation, **changes))

    def text(self, notation: Notation | None = None, **changes: NotationChange) -> str:
        """Plain Unicode text."""
        return self._written(as_text, chosen(notation, **changes))

    def _written(self, write: Callable[[Sequence[DocumentPart]], str], notation: Notation) -> str:
        return guarded(lambda: write([*self._parts(notation)]), self.time_limit)

    def _parts(self, notation: Notation) -> Iterator[DocumentPart]:
        blocks: list[Block] = []
        for entry in self.steps:
            if isinstance(entry, Derivation):
                yield from (*laid_out(blocks, notation, self.roles), *entry._parts(notation))
                blocks = []
            else:
                blocks.append(entry)
        yield from laid_out(blocks, notation, self.roles)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        count = sum(not isinstance(block, Heading) for block in self.steps)
        return f"<Derivation of {brief(self.result, 60)} in {count} step{'s' * (count != 1)}>"

    def _repr_markdown_(self) -> str:
        return self.markdown()


def explain(question: object, /, *args: Any, **kwargs: Any) -> Derivation:
    """The worked solution of a question with its arguments, or the whole analysis of a model.

    >>> from sympy import Symbol
    >>> from sympy.stats import Uniform
    >>> from marginsym import Model
    >>> x = Symbol("x")
    >>> m = Model(1/2 + x**2/8, Uniform(x, -1, 1))
    >>> explain(m.bayes_risk).result
    11/24
    """
    owner = getattr(question, "__self__", question)
    whole = hasattr(question, "_worked_example") and not isinstance(question, type)
    if whole:
        work = question._worked_example  # type: ignore[attr-defined]
    elif hasattr(question, "worked"):
        work = question.worked if owner is question else partial(question.worked, owner)
    elif callable(question) and hasattr(question, "__name__") and not hasattr(question, "free_symbols"):
        raise InvalidInput(
            f"{brief(question.__name__)} has no derivation; explain takes a model or one of its questions"
        )
    else:
        raise InvalidInput(
            f"explain takes a model or a question, but got the value {brief(question, 60)}; pass the question "
            "without calling it, as in explain(m.bayes_risk) or explain(m.margin_cdf, t)"
        )
    require_fitting_call(work, args, kwargs)
    call = signature(work).bind(*args, **kwargs)
    call.apply_defaults()
    roles = roles_of(getattr(owner, "features", ()), call.arguments)
    seconds = getattr(owner, "time_limit", DEFAULT_SECONDS)

    def derive() -> Derivation:
        worked = with_its_steps(lambda: work(*args, **kwargs))
        blocks = without_repeats(worked.steps()) or (step("The answer is ${result}$.", result=worked.result),)
        typed = Decimals.typed_in([args, kwargs], model=owner)
        typed = typed.sparing(owner) if "level" in call.arguments else typed
        blocks = with_assumptions(blocks, call.arguments, roles.features)
        return Derivation(handed_over(worked.result), blocks, seconds, replace(roles, decimals=typed))

    # A model gives each part of its example a time limit of its own.
    return guarded(derive, None if whole else seconds)


def roles_of(features: Sequence[Symbol], arguments: Mapping[str, object]) -> Roles:
    """Each argument is named after the letter that we have for it, as `alpha` is after α."""
    symbols = {name: str(value).strip() for name, value in arguments.items() if isinstance(value, Symbol | str)}
    return Roles(
        frozenset(feature.name for feature in features),
        frozenset(symbol for name, symbol in symbols.items() if letter_named(symbol) == letter_named(name)),
    )


def latex(value: object, notation: Notation | None = None, **changes: NotationChange) -> str:
    r"""Any answer as LaTeX maths, without the dollars.

    >>> from sympy import Rational, Symbol, erf, sqrt
    >>> print(latex((4 * Symbol("t")) ** Rational(1, 4)))
    (4t)^{1/4}
    >>> print(latex((1 - erf(1 / sqrt(2))) / 2))
    \Phi(-1)
    """
    if isinstance(value, Derivation):
        return value.latex(False, notation, **changes)
    style = chosen(notation, **changes)
    return guarded(lambda: LATEX.fitted(with_definitions(value, style), widths.LINE), DEFAULT_SECONDS)


def in_a_notebook(value: object) -> str:
    """Any answer as a formula between dollars that MathJax reads."""
    formula = guarded(lambda: BROWSER.fitted(with_definitions(value, chosen()), widths.LINE), DEFAULT_SECONDS)
    return f"$\\displaystyle {formula}$"


def plain_text(value: object, notation: Notation | None = None, **changes: NotationChange) -> str:
    """Any answer as one line of Unicode text.

    >>> from sympy import Symbol, sqrt
    >>> plain_text(1 - 2 * sqrt(Symbol("t")))
    '1 − 2√t'
    """
    style = chosen(notation, **changes)
    return guarded(lambda: text_maths.line(with_definitions(value, style)), DEFAULT_SECONDS)
