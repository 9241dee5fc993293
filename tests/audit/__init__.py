"""Read a derivation as it is printed, and find what is false in it.

`formulas` gives a printed formula its value in floats, with no help from SymPy or the engine. `equations`, `names` and
`assumptions` each list the faults of one kind. What cannot be evaluated, such as P(M ≤ t), is taken on trust.
"""

from audit.assumptions import unstated_assumptions
from audit.equations import false_equations
from audit.names import undefined_names
from audit.page import Page


def faults_of(derivation, model, *arguments, **notation):
    """The faults in a derivation about a model, and how many equations were checked."""
    page = Page(derivation, model, arguments, notation)
    false, checked = false_equations(page)
    return [*false, *undefined_names(page), *unstated_assumptions(page)], checked
