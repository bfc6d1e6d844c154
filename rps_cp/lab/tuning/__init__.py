"""Find a strategy's best setting, and test its gain on instances that the search has not seen.

`procedure.py` has the steps in order, and is the place to start. `space.py` says what may be
varied, `search.py` chooses the settings to try, and `trials.py` runs them and judges their answers.
"""
