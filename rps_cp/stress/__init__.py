"""Find an input on which a solution or a model is wrong, shrink it, and name the mistake.

`api.py` has `stress_test`, which returns the data in `findings.py`. `wording.py` and `causes.py`
put that into words. `testing.py` is the loop over the inputs, and the place to start. It tests a
subject, as `subjects.py` defines it, on one of the `problems.py`, and `history.py` remembers the
runs. `inputs.py` generates matches, and `shrink.py` makes a failing input small.

`diagnosis.py` names a mistake by holding the answers against the known `misreadings.py` of the
rules, which `simulator.py` plays out. If none fits, `patterns.py` finds which of the `features.py`
the failing inputs share, and tests that on their `neighbours.py`.

That much is shared. What only one kind of subject needs is in `programs/` or in `models/`.
"""
