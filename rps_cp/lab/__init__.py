"""The laboratory, for comparing strategies on many instances.

An experiment passes through its four folders in this order. `families/` generates instances.
`bench/` runs strategies on them. `results/` stores each run as a record, and audits the answers.
`report/` ranks the strategies and draws the figures. `api.py` offers all this to Python callers,
and is the place to start.

`profile.py` measures the groups of one model. `ablation.py` leaves each out in turn, and `roles.py`
finds which are needed. `scene.py` works out what a picture of a match shows, and `drawing.py` draws
it.
"""
