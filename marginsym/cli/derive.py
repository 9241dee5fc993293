"""`marginsym derive`: from a model as text to its derivation."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from marginsym.errors import Unsupported


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("eta", nargs="?")


def run(options: Namespace) -> int:
    raise Unsupported("derive cannot read a model yet")
