"""Reading and writing: every file format of the package, and nothing that solves.

Reading goes through three layers. `reading.py` opens a file and decodes its bytes. `lines.py`
splits text into lines of values, and `bounded_json.py` parses JSON. On these stand the readers of
an instance (`match.py`, `match_lines.py`), of rounds (`rounds.py`) and of proofs (`certificate.py`,
`reason.py`). `strict.py` validates an input against the judge's own format. `writing.py` says
which file an output may replace, and writes it. `export_formats.py` and `export_folder.py` choose
the format and the name of an export.

Tests with their answers are read in one way for both problems. `input_files.py` finds the files,
and `pasted.py` divides a text into tests, with `pasted_lines.py` and `titles.py`. What differs is
listed in `problem_format.py`, and stated in `pasted_match.py` and `pasted_rounds.py`. Commands call
`inputs.py` for the match and `rounds_inputs.py` for the rounds.

Start with `match.py`, or with `input_files.py` to see what a FILE argument may be.
"""
