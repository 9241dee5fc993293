"""The derivation for a family: its assumptions, what all cases share, each case, and the whole answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from sympy import And, Eq, Mod, Piecewise, S, Symbol
from sympy.logic.boolalg import Boolean

from marginsym.cells import Cell, equations, explore, groups, separating
from marginsym.errors import InvalidInput
from marginsym.geometry.wording import listed, probability
from marginsym.questions.cases import same_answer
from marginsym.steps import Block, Maths, Role, Step, maths, passages, step

# A step, with those that continue its sentence.
Passage = list[Any]
Narrator = Callable[[Cell], Iterable[Block]]

_SYMBOLS = {
    "threshold_set": "S",
    "tie_mass": "P(M = 0)",
    "margin_gap": "Δ",
    "tsybakov_constant": "C",
    "bayes_risk": "R(g^*)",
    "risk": "R(g)",
    "excess_risk": "R(g) − R(g^*)",
    "disagreement": "P(g ≠ g^*)",
}
_NOUNS = {
    "margin_exponent": "the margin exponent",
    "bayes_region": "the Bayes region",
    "decision_boundary": "the decision boundary",
    "least_excess_risk": "the least excess risk",
    "least_excess_risk_formula": "the least excess risk",
    "knn_risk": "the limiting risk",
    "surrogate_risk": "the least surrogate risk",
}


def assumptions(symbols: Sequence[Symbol], valid: Boolean) -> Step:
    """Let a and b be positive numbers and k an integer, with a < b."""
    kinds: dict[str, list[Symbol]] = {}
    for symbol in symbols:
        kinds.setdefault(_kind(symbol), []).append(symbol)
    values: dict[str, object] = {f"names{index}": names for index, names in enumerate(kinds.values())}
    clauses = []
    for index, (kind, names) in enumerate(kinds.items()):
        noun = f"{kind}s" if len(names) > 1 else f"{'an' if kind[0] in 'eio' else 'a'} {kind}"
        clauses.append(f"{{names{index}}} {'' if index else 'be '}{noun}")
    text = f"Let {listed(clauses)}" if clauses else "Consider any parameters"
    if valid is not S.true:
        text += f", and assume that {_clause(valid, values)}"
    return step(f"{text}.", **values)


def _kind(symbol: Symbol) -> str:
    words = [
        next((w for w in ("positive", "negative", "nonnegative", "nonpositive") if symbol.assumptions0.get(w)), "")
    ]
    if not symbol.is_integer:
        return f"{words[0] or 'real'} number"
    return " ".join(filter(None, [*words, "odd" if symbol.is_odd else "even" if symbol.is_even else "", "integer"]))


def _clause(condition: Boolean, values: dict[str, object]) -> str:
    """A condition as prose, whose placeholders are added to `values`."""
    clauses, others = [], []
    for index, part in enumerate(And.make_args(condition)):
        if isinstance(part, Eq) and isinstance(part.lhs, Mod) and part.lhs.args[1] == 2 and part.rhs in (0, 1):
            values[f"whole{index}"] = part.lhs.args[0]
            clauses.append(f"${{whole{index}}}$ is {'odd' if part.rhs else 'even'}")
        else:
            others.append(part)
    values["holds"] = And(*others) if clauses else condition
    return listed(clauses + ["${holds}$"] * bool(others))


def _sentence(template: str, condition: Boolean) -> Step:
    values: dict[str, object] = {}
    return step(template.format(_clause(condition, values)), **values)


def conclusion(question: str, arguments: Mapping[str, Any], result: object) -> Step | None:
    """The answer in all cases at once, unless it would only repeat a list or a table from each of them."""
    if result is None or isinstance(result, list) or getattr(result, "count", lambda _: 0)(Piecewise) > 1:
        return None
    opening = "Taking the cases together,"
    if question in ("margin_cdf", "margin_asymptotic"):
        left: Maths = probability(arguments["t"], arguments["ties"])
        display = "{left} = {result}." if question == "margin_cdf" else '{left} ~ {result} " as " {t} ↓ 0.'
        return step(opening, display, left=left, result=result, t=arguments["t"])
    if question in _SYMBOLS:
        return step(opening, "{left} = {result}.", left=maths(_SYMBOLS[question]), result=result)
    subject = f"{opening} {_NOUNS.get(question, 'the answer')} is"
    if isinstance(result, Piecewise):
        return step(subject, "{result}.", result=result)
    return step(f"{subject} ${{result}}$.", result=result)


def told(
    outcomes: Sequence[tuple[Cell, object]], setting: Narrator, working: Narrator, ending: Step | None
) -> Iterator[Block]:
    """One case is worked out for each different answer. The other cases with that answer are named after it."""
    answers = [group.cells for group in groups(outcomes, same_answer, doubtful=True)]
    settings = {cell: _throughout([cell], setting) for cells in answers for cell in _typical(cells)}
    given = _shared([settings[cell] for cell in _typical([*settings])])
    yield from _blocks(given)

    said = {passage[0].text for passage in given}
    everywhere: list[Cell] = []
    cases = []
    for cells in answers:
        typical, parts = _typical(cells), []
        for cell in typical:
            # What the setting says of one case alone is kept if it is a formula, on which the working may rely.
            own = [passage for passage in settings[cell] if passage[0].text not in said and _has_a_display(passage)]
            parts += [(part, own + account) for part, account in _narrated([cell], working)]
        versions = groups(parts, lambda new, own, cell: new == own, doubtful=True)
        shown = max(reversed(versions), key=lambda version: (-min(map(equations, version.cells)), len(version.cells)))
        whole = [*(part for part, _ in parts), *(cell for cell in cells if cell not in typical)]
        everywhere += whole
        cases.append((shown, [cell for cell in whole if cell not in shown.cells], versions))

    if len(cases) == 1 and not cases[0][1]:
        yield from _blocks(cases[0][0].outcome)
        return
    accounts = [version.outcome for _, _, versions in cases for version in versions]
    opening = _opening(accounts) if len(accounts) > 1 else []
    yield from _blocks(opening)

    def condition(cells: list[Cell]) -> Boolean:
        return separating(cells, [cell for cell in everywhere if cell not in cells], everywhere)

    needs_an_ending = len(cases) > 1
    for shown, rest, _ in cases:
        yield _sentence("Suppose that {}.", condition(shown.cells)).that(Role.OPENS_CASE)
        yield from _blocks(shown.outcome[len(opening) :])
        if rest:
            on_an_edge = min(map(equations, rest)) > min(map(equations, shown.cells))
            same = "The same result holds" if on_an_edge else "A similar argument gives the same result"
            yield _sentence(same + " when {}.", condition(rest)).that(Role.EXTENDS_CASE)
            needs_an_ending |= not on_an_edge
    if ending is not None and needs_an_ending:
        yield ending.that(Role.SUMS_UP_CASES)


def _has_a_display(passage: Passage) -> bool:
    return any(isinstance(block, Step) and block.display for block in passage)


def _typical(cells: Sequence[Cell]) -> list[Cell]:
    """The cells without their boundary cases."""
    fewest = min(map(equations, cells))
    return [cell for cell in cells if equations(cell) == fewest]


def _narrated(cells: Sequence[Cell], narrator: Narrator) -> list[tuple[Cell, list[Passage]]]:
    """Steps may need signs that the answer did not, and so cut the cells further."""
    found = explore(cells, lambda cell: passages(narrator(cell)))
    return [(cell, account) for cell, account in found if not isinstance(account, InvalidInput)]


def _throughout(cells: Sequence[Cell], narrator: Narrator) -> list[Passage]:
    found = dict(_narrated(cells, narrator))
    return _shared([found[cell] for cell in _typical([*found])])


def _shared(accounts: Sequence[list[Passage]]) -> list[Passage]:
    return [passage for passage in accounts[0] if all(passage in account for account in accounts)]


def _opening(accounts: Sequence[list[Passage]]) -> list[Passage]:
    """What all accounts begin with, short of the last passage of any."""
    count = 0
    while all(len(account) > count + 1 and account[count] == accounts[0][count] for account in accounts):
        count += 1
    return accounts[0][:count]


def _blocks(account: Iterable[Passage]) -> Iterator[Block]:
    return (block for passage in account for block in passage)
