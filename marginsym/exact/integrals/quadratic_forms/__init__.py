"""The law of a quadratic polynomial of normal variables, which is also called the generalised chi-squared law."""
