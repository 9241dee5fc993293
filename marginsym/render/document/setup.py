"""How much of its setup a derivation shows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from marginsym.render.formulas.names import Contents
from marginsym.render.formulas.tokens import tokens_of
from marginsym.steps import Block, Letter, Step, passages


def with_needed_setup(blocks: Sequence[Block], states_the_model: bool) -> list[Block]:
    """Without optional steps that no later one uses. If the model is not stated, only its definitions are left."""
    kept: list[Block] = []
    used: set[str] = set()
    seen = 0
    for passage in reversed(passages(blocks)):
        first = passage[0]
        if isinstance(first, Step) and (first.is_optional or (first.is_setup and not states_the_model)):
            used, seen = used | _letters(kept[: len(kept) - seen]), len(kept)
            if first.is_setup and not states_the_model:
                passage = _definitions(passage, used)
            elif not used & set(first.names):
                continue
        kept[:0] = passage
        if isinstance(first, Step) and first.names and not (first.is_setup or first.is_optional):
            # The working defines these letters itself.
            used, seen = (used | _letters(kept[: len(kept) - seen])) - set(first.names), len(kept)
    return kept


def _definitions(passage: list[Block], used: set[str]) -> list[Block]:
    found: list[Block] = []
    for block in passage:
        if isinstance(block, Step) and block.names and used & set(block.names):
            if not block.reminder:
                return passage
            found.append(replace(block, text=block.reminder, display=""))
    return found


def _letters(blocks: Sequence[Block]) -> set[str]:
    contents = Contents(blocks)
    written = {token.text for template in contents.templates for token in tokens_of(template) if token.sort == "sign"}
    return written | {symbol.name[0] for symbol in contents.formulas if isinstance(symbol, Letter)}
