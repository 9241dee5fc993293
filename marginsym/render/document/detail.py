"""The steps that are kept at each level of detail."""

from __future__ import annotations

from collections.abc import Sequence

from marginsym.steps import Block, Heading, Role, Step, Table, passages, plays


def at_detail(blocks: Sequence[Block], detail: str) -> list[Block]:
    """Whole passages are kept or dropped, since a formula may hold only under the words that lead up to it."""
    blocks = [block for block in blocks if detail == "result" or not plays(block, Role.RESTATES)]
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
