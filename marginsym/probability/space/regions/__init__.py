"""Regions that inequalities cut out: whether they are empty, the common zeros in them, and integrals over them."""
