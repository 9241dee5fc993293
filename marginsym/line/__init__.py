"""Models with one real feature: densities, atoms and any mixture of them."""
