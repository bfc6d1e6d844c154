"""Look inside a CP-SAT or a SAT model as it is written, with no help from its author.

`origins.py` records where in a model each variable and constraint comes from, and is the place to
start. `groups.py` uses that to divide a model into groups, and `timing.py` divides the time of
building among them. `option.py` defines the option `without`, and `without.py` carries it out.
`relaxations.py` removes constraints from a built model, and lists the solutions that it then has.
"""
