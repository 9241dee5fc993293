"""The VC margin bound in numbers"""

from sympy import Rational

from marginsym import explain, latex, vc_margin_bound, vc_sample_size

setting = {"d": 1, "gamma": Rational(1, 2), "delta": Rational(1, 20)}
bound = vc_margin_bound(10**8, **setting, margin_error=Rational(1, 50))  # bound.plot() draws its terms

print(rf"Take $n = {latex(bound.n)}$, $d = {bound.d}$, $\gamma = {bound.gamma}$ and $\delta = {bound.delta}$,")
print(rf"and a vote with $P_n(Yf \le \gamma) = {bound.margin_error}$.")
print(f"The best vote length is $M = {bound.M}$, which gives")
print(rf"\[ {latex(bound)} \]")
print(r"\paragraph{The least sample for which it says anything.}")
print(explain(vc_sample_size, target=1, **setting).latex())
