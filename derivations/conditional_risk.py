"""The decision at one point"""

from marginsym import bayes_decision, conditional_regret, conditional_risk, explain

eta = 0.73

print(explain(bayes_decision, eta).latex())
print(explain(conditional_risk, eta, 1).latex())
print(explain(conditional_regret, eta, 0).latex())
