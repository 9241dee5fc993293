"""Exact margins, Tsybakov constants, risks and generalisation bounds, with their derivations."""

from importlib import import_module
from typing import Any

# Each public name and its home. They load on first use, so that `marginsym --help` need not wait for SymPy.
_HOMES = {
    "Categorical": "laws",
    "Density": "laws",
    "JointNormal": "laws",
    "Truncated": "laws",
    "InternalError": "errors",
    "InvalidInput": "errors",
    "Mixture": "laws",
    "UniformOn": "laws",
    "Unsupported": "errors",
    "Model": "model",
    "Contact": "decision.contact",
    "bayes_decision": "questions.pointwise",
    "conditional_risk": "questions.pointwise",
    "conditional_regret": "questions.pointwise",
    "psi_transform": "calibration",
    "surrogate_minimiser": "calibration",
    "conditional_surrogate_risk": "calibration",
    "check": "grading.checker",
    "Verdict": "grading.verdict",
    "Derivation": "render.derivation",
    "explain": "render.derivation",
    "latex": "render.derivation",
    "plain_text": "render.derivation",
    "init_printing": "render.interactive",
    "Notation": "render.notation",
    "set_notation": "render.notation",
    "vc_margin_bound": "bounds.vc_margin",
    "vc_sample_size": "bounds.vc_margin",
    "vc_margin_bound_from_margins": "bounds.vc_margin",
    "finite_class_bound": "bounds.classical",
    "sample_size": "bounds.sample_size.question",
    "vc_bound": "bounds.classical",
    "rademacher_margin_bound": "bounds.classical",
    "adaboost": "bounds.boosting.algorithm",
    "adaboost_margin_bound": "bounds.adaboost",
    "sauer_bound": "bounds.classical",
    "margin_error": "bounds.margins",
    "theorem": "theorems.question",
    "compare_bounds": "bounds.vc_margin",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
