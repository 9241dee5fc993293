"""The textbook's way to an answer that the engine has proved, chosen by the structure of the model.

A route works each value out by its own method, and shows it only once it is proved equal to the engine's. Where it has
no way, it raises `OffRoute`, and the engine's own steps are told.
"""
