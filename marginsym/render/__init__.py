"""Printing: values and steps become boxes, and boxes become LaTeX, Markdown or plain text."""
