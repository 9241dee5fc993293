"""Steps as paragraphs, displays and tables, ready for any format."""
