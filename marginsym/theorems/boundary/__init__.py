"""The boundary theorem: its statement and proof, and its six hypotheses on the line and with several features."""
