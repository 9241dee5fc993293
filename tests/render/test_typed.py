"""An author's LaTeX as plain text must not change its meaning."""

import pytest

from marginsym.render.writers.typed import typed_as_text


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        (r"\frac12 x", "(1/2) x"),
        (r"2\frac{1}{3}", "2(1/3)"),
        (r"\frac{1}{2x}", "1/(2x)"),
        (r"\frac{a}{b}^2", "(a/b)²"),
        (r"e^{-x/2}", "e^(-x/2)"),
        (r"e^{x}y", "e^x·y"),
        (r"\sqrt{2}x", "√2·x"),
        (r"\{x \in \mathbb{R} : \hat\eta(x) \geq \tfrac12\}", "{x ∈ ℝ : η̂(x) ≥ 1/2}"),
        (r"\sqrt[3]{x}", r"\sqrt[3]{x}"),
    ],
)
def test_as_text(typed, text):
    assert typed_as_text(typed) == text
