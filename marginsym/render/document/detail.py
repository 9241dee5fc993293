"""The steps that are kept at each level of detail."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from marginsym.steps import Block, Heading, Role, Step, Table, passages, plays
from marginsym.steps.blocks import ends_a_case
from marginsym.steps.repeats import BACK_TO_THE_GENERAL_CASE


def _without_restatements(blocks: Sequence[Block]) -> Iterator[Block]:
    for block, following in zip_longest(blocks, blocks[1:]):
        if not (isinstance(block, Step) and block.is_restatement):
            yield block
        elif plays(block, Role.SUMS_UP_CASES) and following is not None and not ends_a_case(following):
            yield BACK_TO_THE_GENERAL_CASE


def at_detail(blocks: Sequence[Block], detail: str) -> list[Block]:
    """Whole passages are kept or dropped, since a formula may hold only under the words that lead up to it."""
    blocks = blocks if detail == "result" else list(_without_restatements(blocks))
    if detail == "full":
        return list(blocks)
    kept: list[Block] = []
    concluding, closed = True, False
    for passage in reversed(passages(blocks)):
        shows = any(isinstance(block, Table) or (isinstance(block, Step) and block.display) for block in passage)
        heads = isinstance(passage[0], Heading)
        opens = plays(passage[0], Role.OPENS_CASE)
        if heads or concluding or (opens and not closed) or (detail == "brief" and (shows or opens)):
            kept[:0] = passage
        # Without its supposition, the last case would pass for the whole answer.
        closed = not heads and (closed or opens or plays(passage[0], Role.SUMS_UP_CASES))
        concluding = heads or (concluding and not shows)
    return kept
