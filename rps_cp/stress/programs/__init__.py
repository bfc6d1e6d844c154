"""The part of `stress` that only contestants' programs need.

`subject.py` runs a program as a judge would, and is the place to start. `output.py` finds the
answer in what it prints, and `source_hints.py` and `sanitizers.py` point at its lines.
"""
