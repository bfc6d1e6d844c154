"""The readers of the two problems.

`lines.py` splits text into lines of values. On it stand the readers of an instance (`match.py`,
`match_lines.py`) and of rounds (`rounds.py`). `strict.py` holds an input to the judge's own format.

Tests with their answers are read in one way for both problems. `input_files.py` finds the files,
and `pasted.py` divides a text into tests, with `pasted_lines.py` and `titles.py`. What differs is
listed in `problem_format.py`, and stated in `pasted_match.py` and `pasted_rounds.py`. Commands call
`inputs.py` for the match and `rounds_inputs.py` for the rounds.

Start with `match.py`, or with `input_files.py` to see what a FILE argument may be.
"""
