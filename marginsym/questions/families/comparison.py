"""What the accounts of several cases have in common, and so may be said once for them all."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from itertools import takewhile

from sympy import Abs, Basic, Expr, Mod, Pow

from marginsym.cells import Cell, groups, same_value
from marginsym.exact.calculus import symbols_of
from marginsym.steps import Maths, Role, Step, Table, plays
from marginsym.steps.accounts import Account, Passage, is_captioned, marked, parted, trimmed


def stands_for(new: object, own: object, cell: Cell) -> bool:
    """Whether steps from another cell have the words of this cell's own, and values that are proved equal here."""
    if isinstance(new, Basic) and isinstance(own, Basic):
        if cell.apply(new) == own:
            return True
        if not (isinstance(new, Expr) and isinstance(own, Expr)) or new.is_Matrix or own.is_Matrix:
            return False
        new, own = (_with_even_powers_plain(value, cell) for value in (new, own))
        return new == own or (symbols_of(new) <= set(cell.symbols) and same_value(new, own, cell))
    if type(new) is not type(own):
        return False
    if isinstance(new, Step | Maths):
        new, own = trimmed(new), trimmed(own)
    if is_dataclass(new):
        return stands_for(vars(new), vars(own), cell)
    if isinstance(new, Mapping) and isinstance(own, Mapping):
        return new.keys() == own.keys() and all(stands_for(new[key], own[key], cell) for key in new)
    if isinstance(new, list | tuple) and isinstance(own, list | tuple):
        return len(new) == len(own) and all(stands_for(*pair, cell) for pair in zip(new, own, strict=True))
    return new == own


def _with_even_powers_plain(value: Expr, cell: Cell) -> Expr:
    """|x|^k as x^k, where the cell knows that k is even."""
    powers = [power for power in value.atoms(Pow) if isinstance(power.base, Abs) and power.exp.is_integer]
    even = [power for power in powers if (Mod(power.exp, 2), {0}) in cell.history]
    return value.xreplace({power: power.base.args[0] ** power.exp for power in even})


def common_opening(accounts: Mapping[Cell, Account]) -> tuple[Account, dict[Cell, Account]]:
    """The sentences with which every case may begin, and what is left of each account, which is never nothing."""
    opening: Account = []
    left = dict(accounts)
    while all(account and not plays(account[0][0], Role.OPENS_CASE) for account in left.values()):
        for cut in (left, {cell: [*parted(first), *rest] for cell, (first, *rest) in left.items()}):
            # A table cannot open a passage, so its caption stays with it.
            if all(len(account) > 1 and not isinstance(account[1][0], Table) for account in cut.values()) and (
                shared := _first_for_all(cut)
            ):
                opening.append(shared)
                left = {cell: account[1:] for cell, account in cut.items()}
                break
        else:
            break
    return opening + _common_captions([*left.values()]), left


def common_criteria(accounts: Mapping[Cell, Account], typical: Sequence[Cell]) -> tuple[Account, dict[Cell, Account]]:
    """As `common_opening`, for the steps that separate the cases. A boundary case has no parameter to say them of."""
    leading = [[*takewhile(lambda own: plays(own[0], Role.SEPARATES_CASES), accounts[cell])] for cell in typical]
    shared = [passage for passage in leading[0] if all(passage in own for own in leading)]
    return shared, {cell: [own for own in account if own not in shared] for cell, account in accounts.items()}


def _common_captions(accounts: Sequence[Account]) -> Account:
    """The words over the tables with which every case goes on. Once they are said, `explain` drops their repeats."""
    captions = []
    for passages in zip(*accounts, strict=False):
        if not all(is_captioned(passage) and passage[0] == passages[0][0] for passage in passages):
            break
        captions.append(parted(passages[0])[0])
    return captions


def _first_for_all(accounts: Mapping[Cell, Account]) -> Passage | None:
    found = groups([(cell, account[0]) for cell, account in accounts.items()], stands_for, doubtful=True)
    return found[0].outcome if len(found) == 1 else None


def with_common_words_marked(account: Account, accounts: Sequence[Account]) -> Account:
    """Remarks that every case makes on its way, which may go before the cases if nothing is left to precede them."""

    def is_common(passage: Passage) -> bool:
        in_words = len(passage) == 1 and isinstance(passage[0], Step) and not (passage[0].display or passage[0].role)
        return in_words and all(passage in other[:-1] for other in accounts)

    return [marked(passage) if is_common(passage) else passage for passage in account]


def without_reminders(account: Account, first: Account) -> Account:
    """A later case without the words that led up to the last calculation of the first case as well."""
    if min(len(account), len(first)) < 2 or account[-2] != first[-2] or not has_a_display(account[-1]):
        return account
    in_words = all(isinstance(block, Step) and not (block.display or block.values) for block in account[-2])
    return [*account[:-2], account[-1]] if in_words else account


def has_a_display(passage: Sequence[object]) -> bool:
    return any(isinstance(block, Step) and block.display for block in passage)
