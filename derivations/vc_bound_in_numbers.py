"""The VC margin bound for a hundred million points, and the least sample for which it says anything"""

from marginsym import explain, vc_margin_bound, vc_sample_size

setting = {"n": 10**8, "d": 1, "gamma": 1 / 2, "delta": 0.05, "margin_error": 0.02}
bound = vc_margin_bound(**setting)  # bound.plot() draws its terms

print(explain(vc_margin_bound, **setting).latex(detail="result"))
print(r"\paragraph{The least sample.}")
print(explain(vc_sample_size, target=1, d=1, gamma=1 / 2, delta=0.05).latex())
