"""Which methods were tried, and why each failed, as DEBUG records of the logger "marginsym"."""

from __future__ import annotations

import sys
from typing import Any

_DEBUG = 10


def _listening_logger() -> Any:
    # Nobody can listen who has not imported `logging`, and importing it would slow every start.
    logging = sys.modules.get("logging")
    # Nor can anyone before our logger or the root has been set up.
    if logging is None or (logging.root.level > _DEBUG and "marginsym" not in logging.root.manager.loggerDict):
        return None
    logger = logging.getLogger("marginsym")
    return logger if logger.isEnabledFor(_DEBUG) else None


def refused(refusal: Exception) -> None:
    """Log a refusal under the name of the function that makes it, whether or not a fallback then catches it."""
    if logger := _listening_logger():
        frame = sys._getframe(1)
        while frame.f_code.co_name == "__init__" and frame.f_back:
            frame = frame.f_back
        logger.debug("%s.%s refused: %s", frame.f_globals["__name__"], frame.f_code.co_name, refusal)


def tried(method: Any, subject: object, has_answered: bool) -> None:
    """Log one of several methods for a job."""
    if logger := _listening_logger():
        name = getattr(getattr(method, "func", method), "__name__", method)
        logger.debug("%s %s %s", str(name).lstrip("_"), "answers for" if has_answered else "does not apply to", subject)
