"""Strategies: everything that can answer an instance, behind one interface, and how to run one.

`run.py` runs a strategy and turns its events into a `Result`, and is the place to start. `base.py`
defines a `Strategy`, and `catalogue.py` finds the one that a user names. There are four kinds:

- a built-in search, in `catalogue.py`;
- a model, in `model.py`, which `user_code.py` loads with its `neighbours.py`, or in
  `function_model.py` if it has no file;
- `auto.py`, which runs others side by side in a `race.py`;
- a contestant's program, in `programs/`.

`numbering.py` renumbers the hands for a seed.
"""
