"""A derivation without the statement of its model, for a later part of an exercise."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from marginsym.render.formulas.names import Contents
from marginsym.render.formulas.tokens import tokens_of
from marginsym.steps import Block, Letter, Step, passages


def without_setup(blocks: Sequence[Block]) -> list[Block]:
    """Of the setup, only the definitions are left of the letters that later steps use."""
    kept: list[Block] = []
    for passage in reversed(passages(blocks)):
        if isinstance(passage[0], Step) and passage[0].is_setup:
            passage = _definitions(passage, _letters(kept))
        kept[:0] = passage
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
    return written | {symbol.name[0] for symbol in contents.symbols if isinstance(symbol, Letter)}
