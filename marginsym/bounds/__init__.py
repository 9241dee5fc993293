"""Generalisation bounds, the samples that they need, and an exact run of AdaBoost.

    sample_size/       the least n from which any formula meets a target
    boosting/          a run of AdaBoost on a sample
    adaboost           the bound on its margin error; `held` keeps long products from being multiplied out
    classical          the finite-class, VC and Rademacher bounds, and Sauer's lemma
    vc_margin          the VC margin bound, with `vc_margin_terms`, `search` and `vc_margin_steps`
    margins            training margins, and the margin error
    results            the objects that the bounds return
    hypotheses         the arguments, and the ranges that they must lie in
    wording            the letters, decimals and sentences that the derivations share

Users' pickles name the classes in `adaboost`, `boosting.run`, `classical`, `held`, `results` and `search`.
"""
