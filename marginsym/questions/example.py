"""The whole analysis of a model, as one worked example."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import Any

from sympy import Basic, Expr, S, Symbol

from marginsym.decision.contact import UnlistableContacts
from marginsym.errors import OutOfTime, Unsupported
from marginsym.problems.instance import Instance
from marginsym.problems.problem import ByClasses
from marginsym.questions import margins, risks
from marginsym.questions.families.family import Family
from marginsym.questions.question import Question, question
from marginsym.questions.tsybakov import tsybakov_constant
from marginsym.steps import Block, Heading, Role, Step, Worked, plays, step
from marginsym.steps.letters import LEVEL_LETTER, unused

# Answers a question with its arguments, and does not leave the steps for later.
Ask = Callable[..., Worked[Any]]


@question("the setting", has_routes=True)
def setting(instance: Instance) -> Worked[Basic]:
    """The question that asks nothing, so that its steps are those with which every answer starts."""
    return Worked(S.Zero)


def with_its_steps(work: Callable[[], Worked[Any]]) -> Worked[Any]:
    """An answer whose steps are built now. Contacts that make no list have the refusal as their answer."""
    try:
        worked = work()
    except UnlistableContacts as refusal:
        worked = Worked(refusal, refusal.steps)
    steps = tuple(worked.steps())
    return Worked(worked.result, lambda: steps)


def worked_example(ask: Ask, family: Family, rule: object) -> Worked[dict[str, object]]:
    """The answers by the names of their questions. One that is unsupported has the error as its answer.

    Their level is `t`, unless the model has a symbol of that name.
    """
    example = _Example(ask)
    has_a_threshold = len(family.losses.rows) == len(family.losses.labels) == 2
    blocks = [*ask(setting).steps(), *example.sections(rule, has_a_threshold, isinstance(family.problem, ByClasses))]
    refusals = [answer for answer in example.answers.values() if isinstance(answer, Unsupported)]
    if len(refusals) == len(example.answers):
        raise refusals[0]
    taken = {*family.symbols, *(feature.name for feature in family.problem.features)}
    level = {LEVEL_LETTER: Symbol(unused("tus", taken))}
    answers = {name: a.xreplace(level) if isinstance(a, Expr) else a for name, a in example.answers.items()}
    return Worked(answers, lambda: blocks)


def _with_own_conclusions(blocks: list[Block]) -> list[Block]:
    """Without the ties, a case may end in the words that it had with them. They answer a new question, so they stay."""
    marked, in_a_case = list(blocks), False
    for index, (block, following) in enumerate(zip_longest(blocks, blocks[1:])):
        in_a_case |= plays(block, Role.OPENS_CASE)
        closed = in_a_case and plays(following, Role.OPENS_CASE, Role.EXTENDS_CASE, Role.SUMS_UP_CASES)
        if (closed or following is None) and isinstance(block, Step) and not (block.role or block.display):
            marked[index] = block.that(Role.CONCLUDES)
    return marked


class _Example:
    """Writes the sections of a worked example, and keeps in `answers` the result or the refusal of each question."""

    def __init__(self, ask: Ask) -> None:
        self.ask = ask
        self.answers: dict[str, object] = {}

    def sections(self, rule: object, has_a_threshold: bool, by_classes: bool) -> Iterator[Block]:
        """With class laws, or with more labels or actions, the margin rests on the decisions, which come first."""
        if has_a_threshold and not by_classes:
            yield Heading("Where η meets the threshold")
            yield from self.parts(margins.threshold_set, margins.contacts)
            yield from (*self.margin(), *self.decisions(rule, risks.bayes_region))
        elif has_a_threshold:
            yield from self.decisions(rule, risks.bayes_region)
            yield Heading("Where η meets the threshold")
            yield from (*self.parts(margins.threshold_set, margins.contacts), *self.margin())
        else:
            yield from self.decisions(rule)
            yield Heading("Where two actions tie")
            yield from (*self.part(margins.threshold_set), *self.margin())

    def margin(self) -> Iterator[Block]:
        yield Heading("The law of the margin")
        yield from self.part(margins.margin_cdf, t=LEVEL_LETTER, ties=True)
        yield from self.parts(margins.tie_mass, margins.margin_gap)
        yield Heading("Small margins")
        yield from self.small_margins(ties=True)
        if isinstance(tied := self.answers["tie_mass"], Basic) and tied is not S.Zero:
            yield Heading("Leaving the ties out")
            yield from self.small_margins(ties=False)

    def decisions(self, rule: object, *first: Question[..., Any]) -> Iterator[Block]:
        yield Heading("Decisions and risk")
        yield from self.parts(*first, risks.decision_boundary, risks.bayes_risk)
        if rule is not None:
            yield Heading("The given rule")
            yield from self.parts(risks.risk, risks.excess_risk, risks.disagreement, rule=rule)

    def small_margins(self, ties: bool) -> Iterator[Block]:
        term = self.part(margins.margin_asymptotic, t=LEVEL_LETTER, ties=ties, terms=1)
        order = self.part(margins.margin_exponent, ties=ties)
        leading, exponent = (self.answers[_key(q, ties)] for q in (margins.margin_asymptotic, margins.margin_exponent))
        if isinstance(leading, Unsupported) and isinstance(exponent, Unsupported):
            yield step("We leave out the leading term as $t ↓ 0$ and the margin exponent, which could not be found.")
            return
        yield from (*term, *order)
        law = self.answers["margin_cdf"]
        if isinstance(exponent, Basic) and exponent is not S.Zero and not exponent.has(S.Infinity):
            # The constant rests on the law of the margin, and would only wait for the same refusal.
            if isinstance(law, Unsupported):
                yield from self.refused(tsybakov_constant, ties, law)
            else:
                yield from self.part(tsybakov_constant, alpha=exponent, ties=ties)

    def parts(self, *questions: Question[..., Any], **arguments: object) -> list[Block]:
        return [block for asked in questions for block in self.part(asked, **arguments)]

    def part(self, asked: Question[..., Any], **arguments: object) -> list[Block]:
        """Ask one question and keep its answer. It returns the steps without their asides, or a note of the refusal."""
        ties = bool(arguments.get("ties", True))
        try:
            worked = self.ask(asked, **arguments)
        except Unsupported as refusal:
            return self.refused(asked, ties, refusal)
        self.answers[_key(asked, ties)] = worked.result
        blocks = [block for block in worked.steps() if not plays(block, Role.ASIDE)]
        return blocks if ties else _with_own_conclusions(blocks)

    def refused(self, asked: Question[..., Any], ties: bool, refusal: Unsupported) -> list[Block]:
        self.answers[_key(asked, ties)] = refusal
        if isinstance(refusal, margins.NoLeadingTerm):
            return [step("We cannot give a leading term as $t ↓ 0$, and look only for its order.")]
        late = " within the time limit" if isinstance(refusal, OutOfTime) else ""
        return [step(f"We leave out {asked.noun}, which we could not write as one exact formula{late}.")]


def _key(asked: Question[..., Any], ties: bool) -> str:
    return asked.work.__name__ + ("" if ties else "_without_ties")
