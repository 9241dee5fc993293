"""Read a derivation as it is printed, and find what is false in it.

`formulas` gives a printed formula its value in floats, with no help from SymPy or the engine. `equations`, `names` and
`assumptions` each list the faults of one kind. What cannot be evaluated, such as P(M ≤ t), is taken on trust.
"""

from audit.assumptions import unstated_assumptions
from audit.equations import false_equations
from audit.names import undefined_names
from audit.page import Page
from marginsym import explain


def faults_of(derivation, model, *arguments, **notation):
    """The faults in a derivation about a model, and how many equations were checked."""
    page = Page(derivation, model, arguments, notation)
    false, checked = false_equations(page)
    return [*false, *undefined_names(page), *unstated_assumptions(page)], checked


def audited_text(pose, call):
    """The derivation of a question with its arguments, on one line. It must have no fault."""
    model, (question, *arguments) = pose(), call
    derivation = explain(getattr(model, question), *arguments)
    faults, _ = faults_of(derivation, model, *arguments)
    assert faults == [], faults
    return " ".join(derivation.text().split())
