"""Each question, written once for all kinds of model."""
