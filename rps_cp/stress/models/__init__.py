"""The part of `stress` that only models and searches need.

`subject.py` judges verdicts and sets of plays, and is the place to start. `deep_inputs.py` adds
large matches, `loss_bound.py` tests for a bound on losses, and `suspects.py` names the line that
excludes a winning play.
"""
