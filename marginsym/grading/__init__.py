"""Judge an answer, or a sheet of them: equality is proved, a difference has a witness, and known slips are named."""
