"""The results file of a benchmark, which has one record for each run.

`records.py` defines a record, and is the place to start. `schema.py` says what each of its keys
may hold. `file.py` reads the file and appends to it. `audit.py` finds the wrong answers in it,
and `versions.py` the versions of a model. `grouping.py` sorts runs into groups.
"""
