"""Reports: from the records of a benchmark to a ranking, figures, a page and a spreadsheet.

`standings.py` scores the records, and is the place to start. It uses `selection.py` to filter them,
`competitors.py` to decide which belong together, `metrics.py` for what a run has cost, and
`starvation.py` to find runs that lacked CPU. `labels.py` applies the user's names.

`tables.py` lays the scores out, with the rows of `reach.py` and `baseline.py` and the test in
`significance.py`. `documents.py` and `latex.py` write the tables to files, under `captions.py`.

`plots.py` and `transition.py` draw the panels, in the look of `style.py`, and `layout.py` puts them
into figures.
"""
