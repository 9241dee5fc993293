"""`part=`: one field of a result, or one entry of a dict."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from marginsym.bounds.boosting.run import AdaBoostRun
from marginsym.bounds.results import Bound
from marginsym.decision.contact import Contact
from marginsym.errors import InvalidInput, brief
from marginsym.steps import Fields


def part_of(result: Any, part: str | None) -> Any:
    """A bound stands for its total, and a run of AdaBoost for its training error, unless another part is named."""
    if isinstance(result, Bound):
        own = [name for name in ("M", "vc_dimension", "sample_needed") if name in dir(result)]
        part = _chosen(part or "total", ["total", *result.terms, *own, "vacuous"])
        return result.terms[part] if part in result.terms else getattr(result, part)
    if isinstance(result, AdaBoostRun):
        return result.part(part or "training_error")
    if part is None:
        return result
    if isinstance(result, Fields | Mapping):
        return _inside(result, str(part))
    contacts = result if isinstance(result, list) else [result]
    if not all(isinstance(contact, Contact) for contact in contacts):
        raise InvalidInput("part goes with a result that has fields or entries, such as a bound or a contact")
    part = _chosen(part, ["location", "order", "kind", "crosses"])
    if len(contacts) != 1:
        raise InvalidInput(f"part needs a model with one contact, but this one has {len(contacts)}; list them in words")
    return getattr(contacts[0], part)


def _inside(result: Fields | Mapping[Any, Any], part: str) -> Any:
    """A path such as `at.theta` or `a, b` goes on into the entry that its first name chooses."""
    keys = {name: name for name in result.field_names()} if isinstance(result, Fields) else {str(k): k for k in result}
    first, *rest = [part] if part in keys else re.split(r"\s*[.,]\s*", part.strip(), maxsplit=1)
    key = keys[_chosen(first, list(keys))]
    found = getattr(result, key) if isinstance(result, Fields) else result[key]
    return part_of(found, rest[0]) if rest else found


def _chosen(part: str, parts: Sequence[str]) -> str:
    if part not in parts:
        raise InvalidInput(f"part must be one of {brief(', '.join(parts), 200)}, but it is {brief(part)}")
    return part
