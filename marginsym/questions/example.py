"""The whole analysis of a model, as one worked example."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import Any

from sympy import Basic, S

from marginsym.errors import OutOfTime, Unsupported
from marginsym.geometry.base import Geometry
from marginsym.geometry.contact import UnlistableContacts
from marginsym.questions.margins import NoLeadingTerm
from marginsym.steps import Block, Heading, Role, Step, Worked, plays, step

Ask = Callable[..., Worked[Any]]

_SUBJECTS = {
    "threshold_set": "the threshold set",
    "contacts": "the orders of the contacts",
    "margin_cdf": "the distribution function of the margin",
    "tie_mass": "the tie mass",
    "margin_gap": "the gap",
    "margin_asymptotic": "the leading term as $t ↓ 0$",
    "margin_exponent": "the margin exponent",
    "tsybakov_constant": "the least constant $C$",
    "bayes_region": "the Bayes region",
    "decision_boundary": "the decision boundary",
    "bayes_risk": "the Bayes risk",
    "risk": "the risk of the rule",
    "excess_risk": "the excess risk",
    "disagreement": "the probability of disagreement",
}


def setting(geometry: Geometry) -> Worked[Basic]:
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


def worked_example(opening: Worked[Any], ask: Ask, rule: object) -> Worked[dict[str, object]]:
    """`ask(name, *arguments, **options)` answers one question, and must not leave its steps for later.

    A part that is unsupported has the error as its answer.
    """
    example = _Example(ask)
    blocks = [*opening.steps(), *example.sections(rule)]
    refusals = [answer for answer in example.answers.values() if isinstance(answer, Unsupported)]
    if len(refusals) == len(example.answers):
        raise refusals[0]
    return Worked(example.answers, lambda: blocks)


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
    def __init__(self, ask: Ask) -> None:
        self.ask = ask
        self.answers: dict[str, object] = {}

    def sections(self, rule: object) -> Iterator[Block]:
        yield from self.section("Where η meets the threshold", "threshold_set", "contacts")
        yield from self.section("The law of the margin", "margin_cdf", "tie_mass", "margin_gap")
        yield from self.small_margins("Small margins", ties=True)
        if isinstance(tied := self.answers["tie_mass"], Basic) and tied is not S.Zero:
            yield from self.small_margins("Leaving the ties out", ties=False)
        yield from self.section("Decisions and risk", "bayes_region", "decision_boundary", "bayes_risk")
        if rule is not None:
            yield Heading("The given rule")
            for name in ("risk", "excess_risk", "disagreement"):
                yield from self.part(name, name, rule)

    def section(self, title: str, *names: str) -> Iterator[Block]:
        yield Heading(title)
        for name in names:
            yield from self.part(name, name)

    def small_margins(self, title: str, ties: bool) -> Iterator[Block]:
        suffix = "" if ties else "_without_ties"
        yield Heading(title)
        term, order = (self.part(name + suffix, name, ties=ties) for name in ("margin_asymptotic", "margin_exponent"))
        leading, exponent = (self.answers[name + suffix] for name in ("margin_asymptotic", "margin_exponent"))
        if isinstance(leading, Unsupported) and isinstance(exponent, Unsupported):
            yield step("We leave out the leading term as $t ↓ 0$ and the margin exponent, which could not be found.")
            return
        yield from (*term, *order)
        law = self.answers["margin_cdf"]
        if isinstance(exponent, Basic) and exponent is not S.Zero and not exponent.has(S.Infinity):
            name = "tsybakov_constant"
            # The constant rests on the law of the margin, and would only wait for the same refusal.
            if isinstance(law, Unsupported):
                yield from self.refused(name + suffix, name, law)
            else:
                yield from self.part(name + suffix, name, exponent, ties=ties)

    def part(self, key: str, name: str, *arguments: object, **options: object) -> list[Block]:
        try:
            worked = self.ask(name, *arguments, **options)
        except Unsupported as refusal:
            return self.refused(key, name, refusal)
        self.answers[key] = worked.result
        blocks = [block for block in worked.steps() if not plays(block, Role.ASIDE)]
        return blocks if options.get("ties", True) else _with_own_conclusions(blocks)

    def refused(self, key: str, name: str, refusal: Unsupported) -> list[Block]:
        self.answers[key] = refusal
        if isinstance(refusal, NoLeadingTerm):
            return [step("We cannot give a leading term as $t ↓ 0$, and look only for its order.")]
        late = " within the time limit" if isinstance(refusal, OutOfTime) else ""
        return [step(f"We leave out {_SUBJECTS[name]}, for which no exact formula was found{late}.")]
