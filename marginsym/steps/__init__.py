"""A derivation as data. Computations return their steps beside their result, and `render` prints them on request.

Prose holds maths between dollar signs, and a display is maths throughout. Maths is written as on a blackboard:

- Unicode signs and Greek letters stand for themselves: `0 ≤ t < ∞`, `x ∈ S`, `t ↓ 0`, `a·b`, `A ∪ B`, `⇔`.
- `η`, `M`, `α`, `P(…)` and `E[…]` follow the reader's notation, and so do the labels `⊕` (1) and `⊖` (0 or −1).
  A model's `OWN_LABELS` take their place.
- `^` and `_` take one character, one placeholder or a group in round brackets: `t^α`, `t^(1/α)`, `g^*`, `c_("fp")`.
- `½` is a small fraction. A display stacks `a/b` where its reach is beyond doubt, so write `t/(2c)` and not `t/2c`.
- `min`, `sup`, `lim`, `ln`, `sin` and their like are operators, and "quoted" words are text. Two spaces make a gap.
- `√(…)`, `∫_a^b f dx`, `Σ_(j=1)^n`, `⌈…⌉`, `|…|`, `𝟙{{…}}`, `x₁²` and `η′` mean what they show.
- Every other letter is ours too, and gives way to a symbol or a label of the user's. It has one meaning throughout a
  derivation: a second thing with that letter is a `Letter` with a `meaning`. No text of the user's is ever a template.
- `{name}` is a placeholder for a value, which gets the brackets that it needs there. `{{` and `}}` are braces.

A value is a SymPy object, an integer, a `str` (a user's own text, never read as maths), `Maths`, `Cases`, `Evaluated`,
an object with `_as_maths()`, or a list of values. A list prints with commas, and outside dollars with a last "and".
A display ends with its own punctuation. The printer breaks long lines, shortens long lists and tables, and says what
Φ, W and each implicit root stand for. `explain` drops a repeated step, but what one case said is no repeat in another.
A step's `Role` says where a case opens or closes. Those steps, and the first of all, may have the value `holds`: a
condition on the parameters, on which the printer may rely. In a block with a `Given`, the printer writes every
probability, mean, density and set as a conditional one. The steps of an instance's `setting` are the setup, which
a reader may have left out. One of them that defines a letter says so with `Step.defining`. A formula that
gives letters to points has the value `lettered`, which maps each to its letter, and the printer then uses those too.
"""

from marginsym.steps.blocks import (
    NORMAL,
    OWN_LABELS,
    Approximately,
    Block,
    Cases,
    Evaluated,
    Given,
    Heading,
    Maths,
    Role,
    Rounded,
    Step,
    Table,
    Typeset,
    as_setup,
    joined,
    maths,
    passages,
    plays,
    step,
)
from marginsym.steps.fields import Fields
from marginsym.steps.letters import Letter
from marginsym.steps.worked import Worked

__all__ = [
    "NORMAL",
    "OWN_LABELS",
    "Approximately",
    "Block",
    "Cases",
    "Evaluated",
    "Fields",
    "Given",
    "Heading",
    "Letter",
    "Maths",
    "Role",
    "Rounded",
    "Step",
    "Table",
    "Typeset",
    "Worked",
    "as_setup",
    "joined",
    "maths",
    "passages",
    "plays",
    "step",
]
