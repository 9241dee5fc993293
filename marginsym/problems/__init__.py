"""Each way to pose a model, with its parameters still open. For their values it gives a population or a geometry."""
