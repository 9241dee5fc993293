"""What the user's symbols assume of themselves. A result may rest on any of it, so a derivation says it all."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from sympy import Basic, Symbol, default_sort_key

from marginsym.steps.blocks import Block, Step, step
from marginsym.steps.phrases import listed

# Among the values of a step: the symbols whose assumptions it states.
DECLARED = "declared"
_SIGNS = ("positive", "negative", "nonnegative", "nonpositive", "nonzero")
# From the narrowest. Each has a noun.
_KINDS = {
    "prime": "prime",
    "composite": "composite number",
    "odd": "odd integer",
    "even": "even integer",
    "integer": "integer",
    "irrational": "irrational number",
    "noninteger": "non-integer",
    "rational": "rational number",
}
_ANY = "real number"


def declaration(symbols: Sequence[Symbol], ending: str = ".", /, **values: object) -> Step:
    """Let a and b be positive numbers and k an integer."""
    kinds: dict[str, list[Symbol]] = {}
    for symbol in symbols:
        kinds.setdefault(_kind(symbol), []).append(symbol)
    clauses = []
    for index, (kind, names) in enumerate(kinds.items()):
        noun = f"{kind}s" if len(names) > 1 else f"{'an' if kind[0] in 'eio' else 'a'} {kind}"
        clauses.append(f"{{names{index}}} {'' if index else 'be '}{noun}")
        values[f"names{index}"] = names
    return step(f"Let {listed(clauses)}{ending}", **values, **{DECLARED: tuple(symbols)})


def _kind(symbol: Symbol) -> str:
    facts = symbol.assumptions0
    if facts.get("zero"):
        return "zero"
    sign = next((word for word in _SIGNS if facts.get(word) or facts.get(f"extended_{word}")), "")
    sign = sign or "nonzero" * (facts.get("zero") is False)
    noun = next((noun for fact, noun in _KINDS.items() if facts.get(fact)), "number" if sign else _ANY)
    is_implied = facts.get("prime") or (sign == "nonzero" and (facts.get("odd") or facts.get("integer") is False))
    return noun if is_implied or not sign else f"{sign} {noun}"


def with_assumptions(blocks: Sequence[Block], arguments: object, features: Collection[str]) -> tuple[Block, ...]:
    """The blocks, with a sentence on the symbols in some arguments whose assumptions they do not state."""
    stated = [block.values.get(DECLARED, ()) if isinstance(block, Step) else () for block in blocks]
    known = {*features, *(symbol.name for symbols in stated for symbol in symbols)}  # type: ignore[attr-defined]
    missing = {symbol for symbol in _symbols([arguments]) if symbol.name not in known and _kind(symbol) != _ANY}
    if not missing:
        return tuple(blocks)
    place = int(bool(stated[0]))
    return *blocks[:place], declaration(sorted(missing, key=default_sort_key)), *blocks[place:]


def _symbols(values: Iterable[object]) -> Iterator[Symbol]:
    for value in values:
        if isinstance(value, Basic):
            yield from (symbol for symbol in value.free_symbols if isinstance(symbol, Symbol))
        elif isinstance(value, Mapping):
            yield from _symbols(value.values())
        elif isinstance(value, list | tuple | set | frozenset):
            yield from _symbols(value)
