"""A derivation as text, for tests of its wording."""

from audit import faults_of

from marginsym import explain


def told(model, question, *arguments):
    """The text on one line, once the audit has found no fault in it."""
    derivation = explain(getattr(model, question) if question else model, *arguments)
    assert faults_of(derivation, model, *arguments)[0] == []
    return " ".join(derivation.text().split())
