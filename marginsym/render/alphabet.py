"""Unicode signs, their LaTeX, and the escapes that keep a user's text from being read as markup."""

from __future__ import annotations

import re
import unicodedata


def _commands(table: str) -> dict[str, str]:
    return {entry[0]: "\\" + entry[1:] for entry in table.split()}


GREEK = _commands(
    "αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa λlambda μmu µmu νnu ξxi "
    "πpi ρrho σsigma ςvarsigma τtau υupsilon φvarphi ϕphi χchi ψpsi ωomega "
    "ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega"
)
LETTER_NAMED = {command[1:]: letter for letter, command in reversed(GREEK.items())} | {"lamda": "λ", "epsilon": "ε"}
LETTER_NAMED |= {"lam": "λ", "phi": "φ", "ell": "ℓ"}

RELATIONS = {sign: sign for sign in "=<>:"} | _commands(
    "≤le ≥ge ⩽le ⩾ge ≠ne ≈approx ~sim ∼sim ≃simeq ≅cong ≍asymp ≡equiv ∝propto ≪ll ≫gg ≲lesssim ≳gtrsim ∈in ∉notin "
    "∋ni ⊂subset ⊆subseteq ⊃supset ⊇supseteq →to ←leftarrow ↦mapsto ↓downarrow ↑uparrow ↘searrow ↗nearrow ∣mid "
    "⊥perp ⇔iff ⟺iff ⇒implies ⟹implies ⇐impliedby ↔leftrightarrow ⟶longrightarrow"
)
RELATIONS["≔"] = ":="
PLUSES = {"+": "+", "−": "-"} | _commands("±pm ∓mp ∪cup ∩cap ∖setminus ∧wedge ∨vee △triangle")
PRODUCTS = _commands("·cdot ⋅cdot ×times ∘circ ⊗otimes ÷div")
LARGE = _commands("∫int ∬iint ∭iiint ∮oint ∑sum ∏prod ⋃bigcup ⋂bigcap")
BRACKETS = _commands("{{ }} ⌈lceil ⌉rceil ⌊lfloor ⌋rfloor ⟨langle ⟩rangle ‖Vert")
_OTHERS = _commands(
    "∞infty ∅varnothing ∂partial ∇nabla ∀forall ∃exists ¬neg …dots ⋯cdots ⋮vdots ℓell ∆Delta √surd ∗ast ⋆star †dagger "
    "%% ## && __ \\backslash ⊤top □square ⊕oplus ⊖ominus"
) | {"′": "'", "″": "''", "‴": "'''", "𝟙": r"\mathbf{1}", "°": r"{}^\circ"}
SIGNS = GREEK | RELATIONS | PLUSES | PRODUCTS | LARGE | BRACKETS | _OTHERS

SUPERSCRIPTS = dict(zip("0123456789+−()nikdj", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵏᵈʲ", strict=True))
SUBSCRIPTS = dict(zip("0123456789+−=()nijkmtx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₙᵢⱼₖₘₜₓ", strict=True))

_MATHS_ACCENTS = _commands("\u0302hat \u0303tilde \u0304bar \u0305bar \u0307dot \u20d7vec")
_FONTS = {"DOUBLE-STRUCK": "mathbb", "SCRIPT CAPITAL": "mathcal", "BOLD": "mathbf"}
_TEXT_ACCENTS = _commands(
    "\u0300` \u0301' \u0302^ \u0303~ \u0304= \u0306u \u0307. \u0308\" \u030ar \u030bH \u030cv \u0327c"
)
_TEXT_COMMANDS = _commands(
    "\\textbackslash ~textasciitilde ^textasciicircum <textless >textgreater |textbar $textdollar"
)
_TEXT = {sign: command + "{}" for sign, command in _TEXT_COMMANDS.items()} | {sign: "\\" + sign for sign in "&%#_{}"}
_TEXT |= {"[": "{[}", "]": "{]}", "`": "{`}", "*": "{*}"}
_PDFLATEX_TEXT = {
    sign: command + "{}" for sign, command in _commands("ßss æae ÆAE œoe ŒOE øo ØO łl ŁL ıi §S £pounds").items()
}
_PDFLATEX_TEXT |= {"–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''", '"': "''", "$": r"\$", "€": "EUR"}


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


def katex_text(text: str) -> str:
    """Text as it may stand in KaTeX's \\text, which takes any letter."""
    return "".join(_TEXT.get(letter, letter) for letter in one_line(text))


def latex_text(text: str) -> str:
    """Text that pdflatex sets with no package. A letter that its fonts lack shows as its code point."""
    return "{}".join("".join(map(_pdflatex_letter, part)) for part in re.split("(?<=-)(?=-)", one_line(text)))


def _pdflatex_letter(letter: str) -> str:
    if letter in _PDFLATEX_TEXT or letter.isascii():
        return _PDFLATEX_TEXT.get(letter) or _TEXT.get(letter, letter)
    base, *accents = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isalpha() and accents and all(accent in _TEXT_ACCENTS for accent in accents):
        for accent in accents:
            base = f"{_TEXT_ACCENTS[accent]}{{{base}}}"
        return base
    sign = sign_latex(letter)
    return f"\\ensuremath{{{sign}}}" if sign else f"{{[}}U+{ord(letter):04X}{{]}}"


def markdown_text(text: str) -> str:
    """Text in which Markdown finds no emphasis, link, tag, table cell or formula."""
    return re.sub(r"[\\`*_\[\]<>|$&#~]", lambda found: "\\" + found[0], one_line(text))
