"""How a textbook asks each question. Of the templates for one, the first whose values are all given is taken.

A clause between ‹ and › is left out unless its values are given. The values are the question's arguments, and these:

| value | is |
| --- | --- |
| `cdf`, `cdf_of_t` | P(M ≤ t), with the level that is asked for and with the letter; or the same without ties |
| `in_t` | that level, if it is a symbol |
| `x`, `X`, `at_x` | as in `point_of` |
| `confidence`, `other_share` | 1 − δ and 1 − η |
| `second` | the second label |
| `g` | the letter g, if a rule is given |
| `noun` | what `PARTS` has for the part that is asked for |
"""

from __future__ import annotations

from marginsym.grading.sheets.questions import WHOLE_ANALYSIS

_WHERE_ETA = "At a point, the label $⊕$ has the conditional probability $η = {eta}$. "
_WHERE_COSTS = (
    _WHERE_ETA + "‹A false positive costs ${false_positive_cost}$. ›‹A false negative costs ${false_negative_cost}$. ›"
)
_CONFIDENCE = "that holds with probability at least ${confidence}$."
_VOTE = "A convex vote of rules from a class of VC dimension ${d}$ is trained on "
_MARGINS = (
    _VOTE + "${n}$ points. ‹A share ${margin_error}$ of its training margins are at most ${gamma}$. ›"
    "‹{no_margin_error}All its training margins are above ${gamma}$. ›"
)
_TRAINED = "One of them has the training error ${error}$ on ${n}$ points. "

WORDING: dict[str, tuple[str, ...]] = {
    WHOLE_ANALYSIS: (
        "Find where the margin is $0$, the law of the margin, and its behaviour near $0$. Then find the Bayes rule and "
        "its risk‹, and the risk and the excess risk of ${g}$›.",
    ),
    "probability": ("Find $P({event} | Y = {given})$.", "Find $P({event})$."),
    "expectation": ("Find $E[{f} | Y = {given}]$.", "Find $E[{f}]$."),
    "posterior": ("Find $P(Y = {label} | {X} = {at})$.", "Find $P(Y = {label} | {at_x})$ as a function of ${x}$."),
    "conditional_risk": (
        _WHERE_COSTS + "Find the conditional risk of predicting ${label}$ there.",
        "Find the conditional risk of the action ${action}$ at ${X} = {at}$.",
        "Find the conditional risk of the action ${action}$, as a function of ${x}$.",
    ),
    "conditional_regret": (
        _WHERE_COSTS + "By how much does the conditional risk of predicting ${label}$ exceed the least possible?",
    ),
    "bayes_decision": (
        _WHERE_COSTS + "What does the Bayes rule predict there?",
        "What does the Bayes rule decide at ${X} = {at}$?",
    ),
    "confusion": ("Find {noun}.",),
    "false_positive_rate": ("Find the false-positive rate of {rule_name}.",),
    "false_negative_rate": ("Find the false-negative rate of {rule_name}.",),
    "threshold_set": ("Find the set of the points at which the margin is $0$.",),
    "contacts": (
        "The function $η$ meets its threshold at one point. {noun}",
        "Find each point at which $η$ meets its threshold. Give the order of the contact there, and its kind.",
    ),
    "tie_mass": ("Find $P(M = 0)$.",),
    "margin_gap": ("Find the greatest $h$ for which $P(0 < M < h) = 0$.",),
    "margin_cdf": ("Find ${cdf}$‹ for every ${in_t} ≥ 0$›.",),
    "margin_asymptotic": (
        "Find the first {several_terms} terms of ${cdf}$ as ${t} ↓ 0$.",
        "Find the leading term of ${cdf}$ as ${t} ↓ 0$.",
    ),
    "margin_exponent": (
        "Find the margin exponent: the supremum of the $α$ for which some constant $C$ has ${cdf_of_t} ≤ Ct^α$ for all "
        "$t > 0$.",
    ),
    "tsybakov_constant": (
        "Find the least constant $C$ with ${cdf_of_t} ≤ C{power}$ for $0 < t ≤ {up_to}$.",
        "Find the least constant $C$ with ${cdf_of_t} ≤ C{power}$ for all $t > 0$.",
    ),
    "bayes_region": ("Find the set on which the Bayes rule {takes} ${action}$.",),
    "bayes_rule": ("Find the Bayes rule.",),
    "decision_boundary": ("Find the decision boundary of the Bayes rule.",),
    "bayes_risk": ("Find the Bayes risk.",),
    "risk": ("Find the risk of ${g}$.",),
    "excess_risk": ("Find the excess risk of ${g}$ over the Bayes rule.",),
    "disagreement": ("Find the probability that ${g}$ disagrees with the Bayes rule.",),
    "least_excess_risk": (
        "A rule, which may randomise, disagrees with the Bayes rule with probability ${p}$. Find the least excess risk "
        "that it can have.",
    ),
    "knn_risk": (
        "Find the risk of the majority vote of the {several_neighbours} nearest neighbours, in the limit of a large "
        "sample.",
        "Find the risk of the nearest-neighbour rule, in the limit of a large sample.",
    ),
    "best_rule": ("Among the choices of {over}, find {noun}.",),
    "roc": (
        "Find the greatest true-positive rate of a rule, which may randomise, whose false-positive rate is at most "
        "${u}$.",
    ),
    "auc": ("Find the area under the ROC curve of the likelihood-ratio test.",),
    "neyman_pearson": (
        "The Neyman–Pearson test predicts the class ${second}$ where the likelihood ratio of that class to the other "
        "is above a cut, and may randomise at the cut. For a false-positive rate of at most ${level}$, find {noun}.",
    ),
    "minimax": ("The priors are now taken to be unknown. Find {noun}.",),
    "chernoff_bound": (
        "Find the Chernoff bound on the probability of error, at the exponent ${s}$.",
        "Find the least Chernoff bound on the probability of error.",
    ),
    "bhattacharyya_bound": ("Find the Bhattacharyya bound on the probability of error.",),
    "worst_excess_risk": (
        "An estimate is within ${eps}$ of $η$ everywhere. Find the greatest possible excess risk of its plug-in rule.",
    ),
    "plug_in": (
        "A plug-in rule uses an estimate $η̂$ with the values ${estimate_by_value}$ in place of $η$. Find {noun}.",
        "A plug-in rule uses the estimate $η̂({x}) = {estimate}$ in place of $η$. Find {noun}.",
    ),
    "rates": ("‹Take $η$ to be Hölder smooth of order ${smoothness}$. ›Find {noun}.",),
    "surrogate_risk": (
        "Take the label to be $±1$. Find the risk $E[φ(Yf)]$ of the score $f$ with the values ${score_by_value}$.",
        "Take the label to be $±1$. Find the risk $E[φ(Yf)]$ of the score $f({x}) = {score}$.",
        "Take the label to be $±1$. Find the least risk $E[φ(Yf)]$ of any score $f$.",
    ),
    "surrogate_minimiser": ("Find the score $z$ that minimises ${eta}·φ(z) + {other_share}·φ(−z)$.",),
    "conditional_surrogate_risk": ("Find the least value of ${eta}·φ(z) + {other_share}·φ(−z)$ over $z$.",),
    "psi_transform": ("Find the $ψ$-transform of $φ$ at ${t}$.",),
    "finite_class_bound": ("A class has ${size}$ rules. " + _TRAINED + "Find {noun} on its error " + _CONFIDENCE,),
    "vc_bound": (
        "A class of rules has the VC dimension ${d}$. " + _TRAINED + "Find {noun} on its error " + _CONFIDENCE,
    ),
    "rademacher_margin_bound": (_MARGINS + "Find {noun} on its error " + _CONFIDENCE,),
    "vc_margin_bound": (
        _MARGINS
        + "‹The vote length is ${M}$. ›‹{no_M}The vote length is the best one. ›Find {noun} on its error "
        + _CONFIDENCE,
    ),
    "compare_bounds": (
        _MARGINS + "‹The vote length is ${M}$. ›Compare the VC margin bound, the Rademacher margin bound and the VC "
        "bound, each with the confidence ${confidence}$.",
    ),
    "vc_margin_bound_from_margins": (
        _VOTE + "points with the margins ${margins}$. The level of the margin and the vote length are the best ones. "
        "Find {noun} on its error " + _CONFIDENCE,
    ),
    "vc_sample_size": (
        _VOTE + "a sample. ‹A share ${margin_error}$ of its training margins are at most ${gamma}$. ›"
        "‹{no_margin_error}All its training margins are above ${gamma}$. ›Find the least size of the sample at which "
        "the VC margin bound, with the best vote length and the confidence ${confidence}$, is below ${target}$.",
    ),
    "sample_size": ("Find the least whole $N ≥ 1$ such that ${bound} ≤ {target}$ for every ${n} ≥ N$.",),
    "sauer_bound": (
        "By Sauer's lemma, in at most how many ways can a class of VC dimension ${d}$ label ${n}$ points?",
    ),
    "margin_error": ("The training margins are ${margins}$. What share of them are at most ${gamma}$?",),
    "adaboost_margin_bound": (
        "AdaBoost runs for ${rounds}$ rounds, each with the weighted error ${errors}$. Find {noun} on the share of the "
        "training margins that are at most ${gamma}$.",
        "The rounds of AdaBoost have the weighted errors ${errors}$. Find {noun} on the share of the training margins "
        "that are at most ${gamma}$.",
    ),
    "adaboost": ("Run AdaBoost for ${rounds}$ rounds; a tie goes to the first rule. Find {noun}.",),
}

# The questions whose statements speak of the margin, and those that speak of η. Each is defined before the first.
OF_THE_MARGIN = frozenset(
    {WHOLE_ANALYSIS, "threshold_set", "tie_mass", "margin_gap", "margin_cdf", "margin_asymptotic", "margin_exponent"}
    | {"tsybakov_constant", "rates"}
)
OF_ETA = frozenset({"contacts", "worst_excess_risk", "plug_in", "rates"})


def _of_a_bound(bound: str) -> dict[str | None, str]:
    terms = ("margin_error", "error", "approximation", "deviation", "complexity", "confidence")
    return {
        None: bound,
        "total": bound,
        "M": f"the vote length in {bound}",
        "vc_dimension": f"the VC dimension of the short votes in {bound}",
        "sample_needed": f"the number of points that is needed for {bound}",
        "vacuous": f"whether it is vacuous to use {bound}",
        **{term: f"the {term.replace('_', ' ')} term of {bound}" for term in terms},
    }


# What is asked for with each part, and under None without one.
PARTS: dict[str, dict[str | None, str]] = {
    "contacts": {
        "location": "Find that point.",
        "order": "Find the order of the contact.",
        "kind": "Of what kind is the contact?",
        "crosses": "Does it cross the threshold there?",
    },
    "confusion": {
        None: "the confusion matrix of {rule_name}",
        "truth": "the probability with which {rule_name} takes each action in class ${truth}$",
        "truth, taken": "the probability that {rule_name} {takes} ${taken}$ in class ${truth}$",
    },
    "best_rule": {
        "at.symbol": "the ${symbol}$ that gives $g$ the least risk",
        None: "one that gives $g$ the least risk, and that risk",
        "risk": "the least risk of $g$",
        "at": "one that gives $g$ the least risk",
    },
    "neyman_pearson": {
        None: "the test and its power",
        "cut": "the cut",
        "region": "the set on which the ratio is above the cut",
        "randomisation": "the probability with which it predicts that class at the cut",
        "power": "the power of the test",
    },
    "minimax": {
        None: "the least favourable prior, the minimax rule and its risk",
        "prior": "the least favourable prior of the class ${second}$",
        "risk": "the minimax risk",
        "region": "the set on which the Bayes rule for the least favourable prior predicts ${second}$",
        "randomisation": "the probability with which the minimax rule predicts ${second}$ at a tie",
    },
    "plug_in": {
        None: "its excess risk, and the bounds on that which the error of the estimate gives",
        "region": "the set on which it predicts ${second}$",
        "excess_risk": "its excess risk",
        "l1_bound": "the bound on its excess risk that $E[|η̂ − η|]$ gives",
        "l2_bound": "the bound on its excess risk that $E[(η̂ − η)²]$ gives",
        "sup_error": "the essential supremum of $|η̂ − η|$",
        "margin_bound": "the bound on its excess risk that the law of the margin and the supremum of $|η̂ − η|$ give",
    },
    "rates": {
        None: "the margin exponent, leaving ties out, and the rates at which the excess risk can be made to fall",
        "alpha": "the margin exponent, leaving ties out",
        "kappa": "the noise exponent $κ$",
        "erm": "the exponent $r$ in the rate $n^(−r)$ of empirical risk minimisation",
        "plug_in": "the exponent $r$ in the rate $n^(−r)$ of a plug-in rule",
    },
    "finite_class_bound": _of_a_bound("the bound for a finite class"),
    "vc_bound": _of_a_bound("the VC bound"),
    "rademacher_margin_bound": _of_a_bound("the Rademacher margin bound"),
    "vc_margin_bound": _of_a_bound("the VC margin bound"),
    "vc_margin_bound_from_margins": _of_a_bound("the VC margin bound"),
    "adaboost_margin_bound": _of_a_bound("the bound"),
    "adaboost": {
        None: "the training error of the vote",
        "training_error": "the training error of the vote",
        "chosen": "the rule that is chosen in ‹round ${number}$›‹{no_number}each round›",
        "errors": "the weighted error in ‹round ${number}$›‹{no_number}each round›",
        "alphas": "the weight of the chosen rule in ‹round ${number}$›‹{no_number}each round›",
        "weights": "the weights of the points at the start of round ${number}$",
        "margins": "the normalised margin of ‹point ${number}$›‹{no_number}each point›",
    },
}
