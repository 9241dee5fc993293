"""Pictures of models and bounds. They are drawn from the exact answers, and decide nothing themselves.

model, roc, bounds                   whole pictures
features/, margins                   the two sides of a model's picture
floats, labels, classes, omissions,  values, formulas, the classes' names and lines,
style                                what is left out, and the look
"""

from importlib.util import find_spec

from marginsym.errors import Unsupported

if find_spec("matplotlib") is None:
    raise Unsupported(
        'plots need matplotlib, which the extra "plot" brings: pip install "./path/to/marginsym[plot]", '
        'or pip install "marginsym[plot] @ git+URL" with the URL of the repository'
    )
