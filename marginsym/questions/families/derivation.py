"""The derivation for a family: what all cases share, and then one case for each different answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sympy import Basic
from sympy.logic.boolalg import Boolean

from marginsym.cells import Cell, equations, explore, groups, separating
from marginsym.errors import InvalidInput, OutOfTime, Unsupported
from marginsym.exact.calculus import size
from marginsym.questions.families.answers import in_the_signs_of, same_answer
from marginsym.questions.families.comparison import (
    common_criteria,
    common_opening,
    has_a_display,
    stands_for,
    with_common_words_marked,
    without_reminders,
)
from marginsym.questions.families.sentences import sentence
from marginsym.steps import Block, Role, Step, passages, step
from marginsym.steps.accounts import Account, supposing
from marginsym.steps.blocks import mapped

_LONGEST_REPEATED = 30
CellSteps = Callable[[Cell], Iterable[Block]]


@dataclass(frozen=True)
class _Case:
    """The steps of the cell `told` are those of all the cells `covered`. The `rest` share only their answer."""

    told: Cell
    covered: list[Cell]
    rest: list[Cell]
    states_the_answer: bool


def case_by_case(
    outcomes: Sequence[tuple[Cell, object]], setting: CellSteps, working: CellSteps, ending: Step | None, noun: str = ""
) -> Iterator[Block]:
    """What holds throughout is said once. Then one case is worked out for each different answer."""
    answers = groups(outcomes, same_answer, doubtful=True)
    settings = {cell: _throughout(cell, setting) for group in answers for cell in _typical(group.cells)}
    given = _shared([settings[cell] for cell in _typical([*settings])])
    yield from _in_its_signs(given, _typical([*settings]))

    # What the setting says of one case alone is kept if it is a formula, on which the working may rely.
    said = {passage[0].text for passage in given}
    own = {cell: [p for p in told if p[0].text not in said and has_a_display(p)] for cell, told in settings.items()}
    accounts: dict[Cell, Account] = {}
    cases = []
    for group in answers:
        found = {cell: _accounts(cell, own.get(cell), working) for cell in group.cells}
        parts = {part: account for cell in group.cells for part, account in found[cell].items()}
        exact = [part for cell, answer in outcomes if cell in found and answer == group.outcome for part in found[cell]]
        accounts |= parts
        cases.append(_case(parts, exact))

    if len(cases) == 1 and not cases[0].rest:
        yield from _in_its_signs(accounts[cases[0].told], [cases[0].told])
        return
    opening, accounts = common_opening(accounts)
    criteria, accounts = common_criteria(accounts, _typical([*accounts]))
    yield from _in_its_signs(opening + criteria, _typical([*accounts]))

    yield from _each_case(cases, accounts, noun)
    is_new = len(cases) > 1 or not cases[0].states_the_answer
    # Where each case has stated its own answer, only a short summary is worth the repetition.
    is_long = sum(size(group.outcome) for group in answers if isinstance(group.outcome, Basic)) > _LONGEST_REPEATED
    is_repeated = is_long and all(case.states_the_answer for case in cases)
    # A step without words only marks where the last supposition ends.
    last = replace(ending, is_restatement=is_repeated) if ending is not None and is_new else step("")
    yield last.that(Role.SUMS_UP_CASES)


def _accounts(cell: Cell, setting: Account | None, working: CellSteps) -> dict[Cell, Account]:
    """The account of each part of the cell. A boundary case has no `setting`."""
    if setting is not None:
        return {part: setting + account for part, account in _narrated(cell, working).items()}
    # A boundary case is not told, but its steps show what is true of it. Without them, it shares none.
    try:
        return _narrated(cell, working) or {cell: []}
    except OutOfTime:
        raise
    except Unsupported:
        return {cell: []}


def _each_case(cases: Sequence[_Case], accounts: Mapping[Cell, Account], noun: str) -> Iterator[Block]:
    def condition(cells: list[Cell]) -> Boolean:
        return separating(cells, [cell for cell in accounts if cell not in cells], [*accounts])

    for case in cases:
        yield supposing(sentence("Suppose that {}.", condition(case.covered)), (cell.history for cell in case.covered))
        account = accounts[case.told]
        if case is not cases[0]:
            account = without_reminders(account, accounts[cases[0].told])
        yield from _in_its_signs(with_common_words_marked(account, [*accounts.values()]), [case.told])
        if case.rest:
            on_an_edge = min(map(equations, case.rest)) > min(map(equations, case.covered))
            same = "The same result holds" if on_an_edge else "A similar argument gives the same result"
            # What was found on the way, such as the Bayes region, may differ there.
            named = {"nouns": [noun]} if noun and on_an_edge else {}
            text = same + " for {{nouns}}" * bool(named) + " when {}."
            yield sentence(text, condition(case.rest), **named).that(Role.EXTENDS_CASE)


def _case(accounts: dict[Cell, Account], exact: Sequence[Cell]) -> _Case:
    """The account that covers most, if possible from an `exact` cell, whose own formula is right in all of them."""
    versions = groups(
        [(cell, cell) for cell in accounts],
        lambda new, own, cell: stands_for(accounts[new], accounts[own], cell),
        doubtful=True,
    )
    shown = max(reversed(versions), key=lambda v: (-equations(v.outcome), v.outcome in exact, len(v.cells)))
    rest = [cell for cell in accounts if cell not in shown.cells]
    return _Case(shown.outcome, shown.cells, rest, shown.outcome in exact)


def _typical(cells: Sequence[Cell]) -> list[Cell]:
    """The cells without their boundary cases."""
    fewest = min(map(equations, cells))
    return [cell for cell in cells if equations(cell) == fewest]


def _narrated(cell: Cell, narrator: CellSteps) -> dict[Cell, Account]:
    """Steps may need signs that the answer did not, and so cut the cell further."""
    found = explore([cell], lambda part: passages(narrator(part)))
    return {part: account for part, account in found if not isinstance(account, InvalidInput)}


def _throughout(cell: Cell, narrator: CellSteps) -> Account:
    """The passages that all the typical parts of the cell share."""
    found = _narrated(cell, narrator)
    return _shared([found[part] for part in _typical([*found])])


def _shared(accounts: Sequence[Account]) -> Account:
    return [passage for passage in accounts[0] if all(passage in account for account in accounts)]


def _in_its_signs(account: Account, cells: Sequence[Cell]) -> Iterator[Block]:
    return (mapped(block, partial(in_the_signs_of, cells)) for block in _blocks(account))


def _blocks(account: Account) -> Iterator[Block]:
    return (block for passage in account for block in passage)
