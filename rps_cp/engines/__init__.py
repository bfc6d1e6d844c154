"""How to run a model: CP-SAT, python-constraint, a SAT solver, or an outside program."""
