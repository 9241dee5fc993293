"""The Unicode signs of the markup: their classes, their small forms and their LaTeX."""

from __future__ import annotations

import unicodedata


def commands(table: str) -> dict[str, str]:
    """From "≤le ≥ge", each sign with its LaTeX command."""
    return {entry[0]: "\\" + entry[1:] for entry in table.split()}


GREEK = commands(
    "αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa λlambda μmu µmu νnu ξxi "
    "πpi ρrho σsigma ςvarsigma τtau υupsilon φvarphi ϕphi χchi ψpsi ωomega "
    "ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega"
)
LETTER_NAMED = {command[1:]: letter for letter, command in reversed(GREEK.items())} | {"lamda": "λ", "epsilon": "ε"}
LETTER_NAMED |= {"eps": "ε", "lam": "λ", "phi": "φ", "ell": "ℓ"}


def letter_named(name: str) -> str:
    """α for "alpha", and one of the two forms that some letters have. Any other name stays as it is."""
    letter = LETTER_NAMED.get(name, name)
    return {"µ": "μ", "∆": "Δ"}.get(letter, letter)


RELATIONS = {sign: sign for sign in "=<>:"} | commands(
    "≤le ≥ge ⩽le ⩾ge ≠ne ≈approx ~sim ∼sim ≃simeq ≅cong ≍asymp ≡equiv ∝propto ≪ll ≫gg ≲lesssim ≳gtrsim ∈in ∉notin "
    "∋ni ⊂subset ⊆subseteq ⊃supset ⊇supseteq →to ←leftarrow ↦mapsto ↓downarrow ↑uparrow ↘searrow ↗nearrow ∣mid "
    "⊥perp ⇔iff ⟺iff ⇒implies ⟹implies ⇐impliedby ↔leftrightarrow ⟶longrightarrow"
)
RELATIONS["≔"] = ":="
PLUSES = {"+": "+", "−": "-"} | commands("±pm ∓mp ∪cup ∩cap ∖setminus ∧wedge ∨vee △triangle")
PRODUCTS = commands("·cdot ⋅cdot ×times ∘circ ⊗otimes ÷div")
LARGE = commands("∫int ∬iint ∭iiint ∮oint ∑sum ∏prod ⋃bigcup ⋂bigcap")
BRACKETS = commands("{{ }} ⌈lceil ⌉rceil ⌊lfloor ⌋rfloor ⟨langle ⟩rangle ‖Vert")
_OTHERS = commands(
    "∞infty ∅varnothing ∂partial ∇nabla ∀forall ∃exists ¬neg …dots ⋯cdots ⋮vdots ℓell ∆Delta √surd ∗ast ⋆star †dagger "
    "%% ## && __ \\backslash ⊤top □square ⊕oplus ⊖ominus"
) | {"′": "'", "″": "''", "‴": "'''", "𝟙": r"\mathbf{1}", "°": r"{}^\circ"}
SIGNS = GREEK | RELATIONS | PLUSES | PRODUCTS | LARGE | BRACKETS | _OTHERS

SUPERSCRIPTS = dict(zip("0123456789+−()nikdj⊤", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵏᵈʲᵀ", strict=True))
SUBSCRIPTS = dict(zip("0123456789+−=()nijkmtx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₙᵢⱼₖₘₜₓ", strict=True))
SMALL_FRACTIONS = {"½": "12", "⅓": "13", "⅔": "23", "¼": "14", "¾": "34", "⅛": "18"}

_MATHS_ACCENTS = commands("\u0302hat \u0303tilde \u0304bar \u0305bar \u0307dot \u20d7vec")
_FONTS = {"DOUBLE-STRUCK": "mathbb", "SCRIPT CAPITAL": "mathcal", "BOLD": "mathbf"}


def sign_latex(letter: str) -> str | None:
    """The LaTeX of one sign with its accents, in maths, if it has any."""
    if letter in SIGNS:
        return SIGNS[letter]
    if letter.isascii():
        return letter if letter not in '$^"`' and letter.isprintable() else None
    base, *accents = list(unicodedata.normalize("NFD", letter))
    if accents:
        inner = sign_latex(base)
        known = inner and len(accents) == 1 and accents[0] in _MATHS_ACCENTS
        return f"{_MATHS_ACCENTS[accents[0]]}{{{inner}}}" if known else None
    plain, description = unicodedata.normalize("NFKC", letter), unicodedata.name(base, "")
    fonts = [font for style, font in _FONTS.items() if style in description]
    return f"\\{fonts[0]}{{{plain}}}" if fonts and plain.isascii() and plain.isalpha() else None


def one_line(text: str) -> str:
    """The text with a space for each line end or other control character."""
    return "".join(letter if letter.isprintable() else " " for letter in unicodedata.normalize("NFC", text))
