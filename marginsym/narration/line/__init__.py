"""The steps of each answer on the line, told from the data that the computation left."""
