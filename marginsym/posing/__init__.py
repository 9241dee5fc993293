"""What the caller passes to a model, made exact: the `problems` that it poses, and the `arguments` beside them."""
