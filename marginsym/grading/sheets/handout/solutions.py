"""The solutions of the questions on one model. None states the model again, or repeats an earlier one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

from sympy import Basic, Symbol

from marginsym.exact.forms.portable import as_written
from marginsym.grading.parts import part_of
from marginsym.grading.sheets.exercises import PosedQuestion
from marginsym.grading.sheets.handout.model import is_by_classes, parameters_of
from marginsym.grading.sheets.handout.statement import all_arguments
from marginsym.grading.sheets.outcomes import solution
from marginsym.model import Model
from marginsym.render.document.compose import names_a_normal_law
from marginsym.render.document.detail import at_detail
from marginsym.render.document.setup import with_needed_setup
from marginsym.steps import Block, Evaluated, Heading, Role, Step, passages, plays, step
from marginsym.steps.letters import LEVEL_LETTER
from marginsym.steps.repeats import without_repeats

_START = Heading("The next solution")
_REFERS_BACK = re.compile(r"(?:It|Its|This|That|These|So|Hence|Then|Therefore|Altogether)\b")


class _Solved(NamedTuple):
    arguments: Mapping[str, Any]
    blocks: list[Block]


class Solutions:
    """Writes them in their order."""

    def __init__(self, model: Model | None, detail: str) -> None:
        self._model, self._detail = model, detail
        self._earlier: list[_Solved] = []
        self.has_a_normal_law = False

    def of(self, question: PosedQuestion) -> list[Block]:
        """It ends with the answer, unless its own last step gives that."""
        derivation = solution(_with_our_level(question))
        if derivation is None or question.call is None:
            return [] if derivation is None else _blocks(derivation.steps)
        whole = _blocks(derivation.steps)
        self.has_a_normal_law |= names_a_normal_law(whole)
        blocks = at_detail(_without_the_statement(whole, self._model), self._detail)
        said = [*(parameters_of(self._model) if self._model else []), *self._still_known()]
        kept = without_repeats([*said, _START, *blocks])
        new = [*takewhile(lambda block: block is not _START, reversed(kept))][::-1] if _START in kept else []
        new = [*_antecedent(new, blocks), *new]
        self._earlier.append(_Solved(question.call.arguments, blocks))
        if not question.has_one_answer or (question.part is None and new and _is_the_end_of(new[-1], blocks[-1])):
            return new
        value = part_of(derivation.result, question.part)
        shown = Evaluated(as_written(value) if isinstance(value, Basic) else value)
        return [
            *new,
            step(f"{'So' if new else 'As found above,'} the answer to this question is ${{value}}$.", value=shown),
        ]

    def _still_known(self) -> Iterator[Block]:
        """The earlier steps. Those on a rule or an exponent are left out once another has taken over its letters."""
        for place, (arguments, blocks) in enumerate(self._earlier, 1):
            later = (other.arguments for other in self._earlier[place:])
            if all(other.get(key, value) == value for other in later for key, value in arguments.items()):
                yield from (Heading("An earlier solution"), *blocks)


def _antecedent(new: Sequence[Block], blocks: Sequence[Block]) -> list[Block]:
    """The repeated passage to which the first new one refers, by a word such as "It" or "So"."""
    if not (new and isinstance(first := new[0], Step) and _REFERS_BACK.match(first.text)):
        return []
    pairs = pairwise(passages(blocks))
    return next((before for before, own in pairs if _is_the_end_of(first, own[0])), [])


def _is_the_end_of(kept: Block, whole: Block) -> bool:
    """A step may lose its first sentence as a repeat."""
    if not (isinstance(kept, Step) and isinstance(whole, Step)):
        return kept == whole
    return whole.text.endswith(kept.text) and whole.display == kept.display


def _blocks(steps: Sequence[object]) -> list[Block]:
    return [block for block in steps if isinstance(block, Block) and not plays(block, Role.ASIDE)]


def _with_our_level(question: PosedQuestion) -> PosedQuestion:
    """Other questions derive P(M ≤ t) with our own letter t, and so this one must, for the repeat to be seen."""
    call = question.call
    if call is None or call.model is None or all_arguments(call).get("t") != Symbol("t"):
        return question
    return replace(question, call=call._replace(arguments=call.arguments | {"t": LEVEL_LETTER}))


def _without_the_statement(blocks: Sequence[Block], model: Model | None) -> list[Block]:
    """What follows from the model stays where it is needed: the threshold, the densities and the posteriors."""
    # The statement has the table of the losses L, and the posteriors if they are given.
    stated = set("L" if is_by_classes(model) else "Lη")

    def marked(block: Block) -> Block:
        if not (isinstance(block, Step) and block.is_setup):
            return block
        if block.is_optional or plays(block, Role.SETS_THRESHOLD):
            return replace(block, is_setup=False)
        return replace(block, names="") if set(block.names) <= stated else block

    return with_needed_setup([*map(marked, blocks)], states_the_model=False)
