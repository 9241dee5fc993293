"""A sheet as it is handed out: each model, each question and, for the solutions, each derivation."""
