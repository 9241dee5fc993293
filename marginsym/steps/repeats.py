"""A derivation that is put together from several answers says each thing once."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from marginsym.steps.accounts import Passage, implies, parted, unmarked
from marginsym.steps.blocks import Block, Heading, Role, Step, ends_a_case, passages, plays, step

BACK_TO_THE_GENERAL_CASE = step("We return to the general case.").that(Role.SUMS_UP_CASES)


def without_repeats(blocks: Iterable[Block]) -> tuple[Block, ...]:
    """Each passage once, and no heading that is left with nothing under it.

    What was said under one supposition is a repeat only under one that implies it. A supposition that is made for the
    first time keeps at least one passage, and one that is made again goes if it has nothing new.
    """
    page = _Page()
    for passage in passages(blocks):
        page.add(passage)
    page.close()
    return tuple(page.kept[:-1] if page.kept and isinstance(page.kept[-1], Heading) else page.kept)


class _Page:
    def __init__(self) -> None:
        self.kept: list[Block] = []
        self.said: list[tuple[Step | None, Passage]] = []
        self.supposed: Step | None = None
        # The supposition is written only when something is said under it.
        self.waiting: Passage = []
        # The last repeat under a new supposition, which is said again if nothing else is.
        self.spare: Passage = []

    def add(self, passage: Passage) -> None:
        first = passage[0]
        if ends_a_case(first):
            self.close()
        if plays(first, Role.OPENS_CASE):
            self.supposed, self.waiting = first, passage
            return
        if isinstance(first, Heading):
            if self.kept and isinstance(self.kept[-1], Heading):
                self.kept.pop()
            self.kept += passage
        elif plays(first, Role.EXTENDS_CASE) and self.supposed is not None:
            if not self.waiting:
                self.kept = _with_cases_joined([*self.kept, *passage])
        elif plays(first, Role.SUMS_UP_CASES):
            if first.text and (None, passage) not in self.said:
                self.kept += passage
                self.said.append((None, passage))
        else:
            self._say(passage)
            return
        self.supposed, self.waiting = None, []

    def _say(self, marked: Passage) -> None:
        passage = unmarked(marked)
        head, *rest = parted(passage)
        if rest and (None, head) in self.said and (None, passage) not in self.said:
            passage = rest[0]
        if passage == unmarked(marked) != marked and self.waiting and not self._is_in_a_case():
            # All cases say this, and nothing that is peculiar to one comes before it.
            if (None, passage) not in self.said:
                self.kept += passage
                self.said.append((None, passage))
            return
        known = [(under, words) for under, words in self.said if self._covers(under)]
        is_new_case = bool(self.waiting) and not any(under for under, _ in known)
        if all(words != passage for _, words in known):
            self._keep(passage)
        elif is_new_case:
            self.spare = passage

    def close(self) -> None:
        if self.spare:
            self._keep(self.spare)

    def _keep(self, passage: Passage) -> None:
        if self.supposed is None and self._is_in_a_case():
            self.kept.append(BACK_TO_THE_GENERAL_CASE)
        self.kept += [*self.waiting, *passage]
        self.said.append((self.supposed, passage))
        self.waiting, self.spare = [], []

    def _covers(self, earlier: Step | None) -> bool:
        return earlier is None or (self.supposed is not None and implies(self.supposed, earlier))

    def _is_in_a_case(self) -> bool:
        marks = [*filter(ends_a_case, self.kept)]
        return bool(marks) and plays(marks[-1], Role.OPENS_CASE)


def _with_cases_joined(blocks: list[Block]) -> list[Block]:
    """The last case joined to the one just before it, if the two open and close with the same words."""
    *_, earlier, last = [None, *(index for index, block in enumerate(blocks) if plays(block, Role.OPENS_CASE))]
    if earlier is None or last is None or blocks[earlier] != blocks[last]:
        return blocks
    closing = _for_both(blocks[last - 1], blocks[-1])
    return blocks if closing is None else [*blocks[: last - 1], *blocks[last + 1 : -1], closing]


def _for_both(first: Block, second: Block) -> Block | None:
    """One closing for two that differ at most in the `nouns` of the answers that they speak of."""
    if first == second:
        return first
    if not (isinstance(first, Step) and isinstance(second, Step)):
        return None
    old, new = first.values.get("nouns"), second.values.get("nouns")
    if not (isinstance(old, list) and isinstance(new, list)):
        return None
    nouns = {"nouns": [*dict.fromkeys(old + new)]}
    first, second = (replace(own, values={**own.values, **nouns}) for own in (first, second))
    return first if first == second else None
