"""Look inside a CP-SAT or a SAT model as it is written, with no help from its author.

`stacks.py` records the author's calls behind each variable and constraint, and is the place to
start. `groups.py` divides a model into groups by that record, and `timing.py` divides the time of
building among them. `option.py` defines the option `without`. `relaxations.py` removes constraints
from a built model, and lists the solutions that it then has.
"""
