"""Look inside a CP-SAT or a SAT model as it is written, with no help from its author.

`origins.py` records which line of a model states what, and is the place to start. `relaxations.py`
solves the model without some of that.
"""
