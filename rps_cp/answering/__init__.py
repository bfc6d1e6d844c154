"""Answer one instance: choose a strategy, run it, check its answer, and explain it.

`steps.py` has those four steps, from top to bottom, and is the place to start. The command `solve`
calls it, and so do the Python functions in `api.py`. The third step is `cross_check.py`, and the
fourth is `explanation.py`. Both get their time and their certificates from `evidence.py`. If a
shortest play is wanted, the second step is `shortest.py`, which runs the strategy repeatedly.

`rounds.py` answers the other problem.
"""
