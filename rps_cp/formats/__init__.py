"""The readers of the two problems, which find tests in any text by one rule.

A line that holds only values is data, and every other line is prose. Data lines that form an input
are a test, and the first answer after it is its stated answer. Prose and a few stray numbers are
passed over. More data than that is a damaged test, and is refused.

`lines.py` splits a text into lines of values, and says which of them state an answer.
`match_lines.py` and `rounds.py` apply the rule to each problem. `input_files.py` brings them the
texts of files, folders and JSON. `strict.py` holds an input to the judge's own format.

Start with `match.py`, which has the public functions, or with `match_lines.py` for the rule.
"""
