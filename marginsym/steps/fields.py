"""The base of every answer that has several named parts."""

from __future__ import annotations

from dataclasses import fields
from typing import Any, ClassVar

from marginsym.errors import InternalError, Unsupported, brief
from marginsym.steps.blocks import Evaluated, Maths, Typeset, joined, maths


class Fields(Typeset):
    """Mixed into a `dataclass(frozen=True, repr=False)`, which then prints readably and typesets in Jupyter.

    A field may hold the `Unsupported` that says why it has no value. Reading it raises that, and spares the others.

    >>> from dataclasses import make_dataclass
    >>> Test = make_dataclass("Test", ["power", "region"], bases=(Fields,), frozen=True, repr=False)
    >>> Test(1, Unsupported("it depends on a"))
    Test(power=1, region=<refused: it depends on a>)
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @classmethod
    def field_names(cls) -> tuple[str, ...]:
        """What `part=` may choose. A class whose fields are worked out on demand lists them itself."""
        return tuple(field.name for field in fields(cls) if field.repr)

    def __getattribute__(self, name: str) -> Any:
        if isinstance(value := super().__getattribute__(name), Unsupported):
            raise Unsupported(*value.args)
        return value

    def _shown(self) -> dict[str, object]:
        found: dict[str, object] = {}
        for name in self.field_names():
            try:
                found[name] = getattr(self, name)
            except Unsupported as refusal:
                if isinstance(refusal, InternalError):
                    raise
                found[name] = f"<refused: {brief(refusal, 60)}>"
        return found

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={brief(value)}' for name, value in self._shown().items())})"

    def _as_maths(self) -> Maths:
        rows = (
            maths("{name} = {value}", name=name.replace("_", " "), value="none" if value is None else Evaluated(value))
            for name, value in self._shown().items()
        )
        return joined(",  ", rows)
