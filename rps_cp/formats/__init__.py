"""The readers of the two problems, which find tests in any text and account for the rest of it.

A line that holds only values is data, and every other line is prose. A text is a series of tests,
each perhaps with an answer after it, and with prose in between. A reader need not know every form
in which people keep tests. It refuses a damaged test, and names each other line of values.

`lines.py` splits a text into lines of values, and `hands.py` has the words for the hands. The tests
are found by `match_lines.py` with `match_layout.py`, and by `rounds.py`. `answers.py` finds the
stated answers, and `account.py` says what was read. `input_files.py` joins these steps, and is the
place to start. `strict.py` validates an input, and `match.py` has the public functions.
"""
