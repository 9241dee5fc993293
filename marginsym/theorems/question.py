"""`theorem`: a statement and its proof and, for a model, the verdict on its hypotheses and its conclusion."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import takewhile
from typing import Any

from sympy import And, Or, S
from sympy.logic.boolalg import Boolean

from marginsym.cells import Cell, describe
from marginsym.errors import InternalError, InvalidInput, OutOfTime, Unsupported, brief
from marginsym.exact.decimals import Decimals
from marginsym.limits import DEFAULT_SECONDS, guarded
from marginsym.model import Model, family_of
from marginsym.problems.instance import Instance
from marginsym.questions.families.family import Family
from marginsym.questions.families.sentences import sentence
from marginsym.render.derivation import Derivation
from marginsym.render.formulas.names import Roles
from marginsym.steps import Block, Heading, Role, Step, Worked, step
from marginsym.steps.repeats import without_repeats
from marginsym.theorems.boundary.application import BOUNDARY
from marginsym.theorems.cover_hart import COVER_HART
from marginsym.theorems.plug_in import PLUG_IN
from marginsym.theorems.record import Convention, Evidence, Theorem
from marginsym.theorems.regret import CONDITIONAL_REGRET, EXCESS_RISK
from marginsym.theorems.tsybakov import GAP, TIES
from marginsym.theorems.vc_margin import VC_MARGIN

THEOREMS = {
    "conditional-regret": CONDITIONAL_REGRET,
    "excess-risk": EXCESS_RISK,
    "ties": TIES,
    "gap": GAP,
    "boundary": BOUNDARY,
    "plug-in": PLUG_IN,
    "cover-hart": COVER_HART,
    "vc-margin": VC_MARGIN,
}
# More hypotheses than this are easier to read with a paragraph for each.
_MAX_RUN_IN = 2
_PROOF, _APPLICATION = Heading("Proof"), Heading("The theorem for this model")


class TheoremDerivation(Derivation):
    """A theorem with its proof and, if a model was given, its application to that.

    `applies` is True, False or a condition on the parameters, and None without a model. `failed` has a sentence with a
    witness for each hypothesis that fails. The conclusion is only worked out when the steps are first needed.
    """

    name: str
    applies: bool | Boolean | None
    failed: list[str]
    _write: Callable[[], Iterable[Block]]

    def __init__(self, **attributes: object) -> None:
        vars(self).update(attributes, result=attributes["applies"])

    @cached_property
    def steps(self) -> tuple[Block | Derivation, ...]:
        return without_repeats(vars(self)["_write"]())

    @property
    def statement(self) -> Derivation:
        """The statement alone."""
        return self._between(self.steps[0], _PROOF)

    @property
    def proof(self) -> Derivation:
        """The proof alone."""
        return self._between(_PROOF, _APPLICATION)

    @property
    def application(self) -> Derivation:
        """What concerns the model, for notes that have stated the theorem already."""
        if self.applies is None:
            raise InvalidInput(f"there is no application without a model; call theorem({self.name!r}, m)")
        return self._between(_APPLICATION, None)

    def _between(self, heading: object, following: Heading | None) -> Derivation:
        blocks = self.steps[self.steps.index(heading) + 1 :]
        return Derivation(
            self.result, tuple(takewhile(lambda block: block != following, blocks)), self.time_limit, self.roles
        )

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "steps": self.steps, "_write": tuple}

    def __repr__(self) -> str:
        verdict = {None: "", True: ", which applies", False: ", which does not apply"}
        return f"<Theorem {self.name!r}{verdict.get(self.applies, f', which applies if {brief(self.applies, 60)}')}>"


def theorem(name: str, m: Model | None = None) -> TheoremDerivation:
    """A theorem with its proof. With a model, each hypothesis is proved or refuted, and the conclusion worked out.

    The names are conditional-regret, excess-risk, ties, gap, boundary, plug-in, cover-hart and vc-margin.

    >>> from marginsym import Model
    >>> theorem("boundary", Model("1/2 + x^3/4", "x ~ U(-1, 1)")).applies
    True
    >>> theorem("boundary", Model("1/2 + x^3/4", "x ~ U(0, 1)")).failed
    ['(iv) The point x = 0 of S lies on the edge of the support.']
    """
    key = "-".join(name.lower().replace("_", " ").replace("–", " ").split()) if isinstance(name, str) else None
    if key not in THEOREMS:
        raise InvalidInput(f"there is no theorem {brief(repr(name))}; the theorems are {', '.join(THEOREMS)}")
    known = THEOREMS[key]
    if m is None:
        write = partial(_stated_and_proved, known, Convention())
        return TheoremDerivation(name=key, applies=None, failed=[], _write=write, time_limit=DEFAULT_SECONDS)
    if not isinstance(m, Model):
        raise InvalidInput(f"a theorem is applied to a Model, but got {brief(repr(m))}")
    if known.examine is None:
        raise InvalidInput(f"the theorem {key} takes no model; for its value on a sample, use vc_margin_bound")
    family, roles = family_of(m), Roles(frozenset(map(str, m.features)), decimals=Decimals.typed_in([m]))
    applies, failed = guarded(lambda: _verdict(family.on_each_cell(partial(_examined, known)), roles), m.time_limit)
    write = partial(_applied, known, family, applies, m.time_limit)
    # Each part of the application has the model's time limit to itself.
    return TheoremDerivation(name=key, applies=applies, failed=failed, _write=write, time_limit=None, roles=roles)


def _examined(known: Theorem, instance: Instance) -> list[Evidence]:
    assert known.examine is not None
    found = known.examine(instance)
    undecided = [evidence for evidence in found if evidence.holds is None]
    if undecided and all(evidence.holds is not S.false for evidence in found):
        raise Unsupported(f"no hypothesis was refuted, but one is open: {_as_text(undecided[0].reason, Roles())}")
    return found


def _all_hold(found: Iterable[Evidence]) -> Boolean:
    return And(*(evidence.holds for evidence in found if evidence.holds is not None))


def _as_text(reason: Step, roles: Roles) -> str:
    return " ".join(Derivation(None, (reason,), roles=roles).text(detail="full").split())


def _verdict(outcomes: Sequence[tuple[Cell | None, list[Evidence]]], roles: Roles) -> tuple[bool | Boolean, list[str]]:
    """Where the theorem applies, and each reason why not, with where that holds."""

    def where(cells: list[Any]) -> Boolean:
        return S.true if len(cells) == len(outcomes) else describe(cells, [cell for cell, _ in outcomes if cell])

    verdicts: dict[Boolean, list[Cell | None]] = {}
    reasons: dict[str, list[Cell | None]] = {}
    for cell, found in outcomes:
        verdicts.setdefault(_all_hold(found), []).append(cell)
        for evidence in found:
            if evidence.holds not in (None, S.true):
                reasons.setdefault(_as_text(evidence.reason, roles), []).append(cell)
    applies = Or(*(where(cells) & holds for holds, cells in verdicts.items() if holds is not S.false))
    failed = [
        reason if len(cells) == len(outcomes) else f"{_as_text(sentence('If {}:', where(cells)), roles)} {reason}"
        for reason, cells in reasons.items()
    ]
    return bool(applies) if applies in (S.true, S.false) else applies, failed


def _stated_and_proved(known: Theorem, words: Convention) -> Iterator[Block]:
    yield from (Heading(f"Theorem ({known.title})"), *known.statement(words))
    yield from (_PROOF, *known.proof(words))


def _applied(known: Theorem, family: Family, applies: bool | Boolean, seconds: float | None) -> Iterator[Block]:
    losses, is_half = family.losses, family.margin_scale is not S.One
    is_binary = len(losses.labels) == len(losses.actions) == 2
    words = Convention(family.problem.features, is_binary and not losses.is_zero_one, not is_binary, is_half)
    yield from _stated_and_proved(known, words)
    yield _APPLICATION
    ending = None if isinstance(applies, bool) else sentence("So the theorem applies exactly when {}.", applies)

    def told(in_full: bool) -> tuple[Block, ...]:
        return guarded(lambda: (*family.narrated(partial(_application, known, in_full), ending),), seconds)

    try:
        yield from told(in_full=True)
    except InternalError:
        raise
    except Unsupported as refusal:  # the verdict stands without the values
        late = " within the time limit" * isinstance(refusal, OutOfTime)
        yield from (*told(in_full=False), step(f"We could not work out the values for this model{late}."))


def _application(known: Theorem, in_full: bool, instance: Instance) -> Worked[list[object]]:
    """Its result tells two cases of the parameters apart, if they differ in the verdicts or in the values."""
    found = _examined(known, instance)
    holds = _all_hold(found)
    conclusion = (known.conclude if holds is S.true else known.otherwise)(instance) if in_full else Worked([])

    def steps() -> Iterator[Block]:
        is_long = len(found) > _MAX_RUN_IN
        for evidence in found:
            yield from evidence.working() if in_full else ()
            yield evidence.reason.that(Role.OPENS_PARAGRAPH) if is_long else evidence.reason
        verdict = {S.true: "applies", S.false: "does not apply"}.get(holds, "applies exactly then")
        yield Step(f"So the theorem {verdict}.", role=Role.OPENS_PARAGRAPH if is_long else None)
        yield from conclusion.steps()

    verdicts = [str(evidence.holds) for evidence in found]
    return Worked([*verdicts, *conclusion.result], steps)
