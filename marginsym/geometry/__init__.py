"""A statistic against its cut: which method answers each question about it and its margin, and with which steps."""
