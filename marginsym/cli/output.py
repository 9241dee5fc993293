"""Printing a derivation in the format that the options ask for."""

from __future__ import annotations

from argparse import Namespace
from typing import Any


def show(derivation: Any, options: Namespace) -> None:
    """Print a `Derivation` as text, LaTeX or Markdown. JSON is each subcommand's own."""
    if options.format == "latex":
        text = derivation.latex(standalone=options.standalone)
    elif options.format == "markdown":
        text = derivation.markdown()
    else:
        text = str(derivation)
    print(text.rstrip("\n"))
