"""The layout tree: a document is a list of parts, and a formula is a row of nested boxes."""
