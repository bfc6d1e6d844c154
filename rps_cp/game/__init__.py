"""The two problems themselves, with no solving and no reading of files.

`instance.py` defines an instance of the match, and `referee.py` states its rules and replays a
play, which `replay_table.py` holds and shows. `rounds.py` is the table that answers plain rounds.
`judge.py` has the limits of the contest problems, which are far below those of this package.
Start with `referee.py`.
"""
