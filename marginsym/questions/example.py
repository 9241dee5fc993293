"""The whole analysis of a model, as one worked example."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sympy import S

from marginsym.errors import Unsupported
from marginsym.geometry.contact import UnlistableContacts
from marginsym.steps import Block, Heading, Worked, step

_PARTS = {
    "The threshold set": {"threshold_set": "the threshold set", "contacts": "the list of contacts"},
    "The law of the margin": {"margin_cdf": "$P(M ≤ t)$", "tie_mass": "the tie mass", "margin_gap": "the gap"},
    "Small margins": {
        "margin_asymptotic": "the leading term of $P(M ≤ t)$",
        "margin_exponent": "the margin exponent",
        "tsybakov_constant": "the least constant",
    },
    "The Bayes rule": {
        "bayes_region": "the Bayes region",
        "decision_boundary": "the decision boundary",
        "bayes_risk": "the Bayes risk",
    },
}
_OF_A_RULE = {"risk": "its risk", "excess_risk": "its excess risk", "disagreement": "its probability of disagreement"}


def worked_example(ask: Callable[..., Worked[Any]], rule: object) -> Worked[dict[str, object]]:
    """`ask(name, *arguments)` answers one question. A part that is unsupported has the error as its answer."""
    answers: dict[str, object] = {}
    blocks: list[Block] = []
    for title, parts in (_PARTS if rule is None else {**_PARTS, "The given rule": _OF_A_RULE}).items():
        blocks.append(Heading(title))
        for name, subject in parts.items():
            exponent = answers.get("margin_exponent")
            if name == "tsybakov_constant" and (
                isinstance(exponent, Unsupported) or exponent.has(S.Infinity) or exponent is S.Zero
            ):  # type: ignore[union-attr, attr-defined]
                continue
            try:
                worked = ask(
                    name, *([rule] if name in _OF_A_RULE else [exponent] if name == "tsybakov_constant" else [])
                )
                answers[name] = worked.result
                blocks += worked.steps()
            except UnlistableContacts as refusal:
                answers[name] = refusal
                blocks += refusal.steps()
            except Unsupported as refusal:
                answers[name] = refusal
                blocks.append(step(f"We leave out {subject}: {{reason}}.", reason=str(refusal)))
    refusals = [answer for answer in answers.values() if isinstance(answer, Unsupported)]
    if len(refusals) == len(answers):
        raise refusals[0]
    return Worked(answers, lambda: blocks)
