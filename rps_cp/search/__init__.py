"""The two strategies that are written in Python, and need no solver library.

`dfs.py` is plain backtracking, the reference for everything else. Read it first. `matching/` is a
search over the paths of the grid, which takes far larger instances.
"""
