"""The search `matching`: find a winning path in the grid whose demands can have distinct hands.

`stages.py` runs its stages, cheapest first, and is the place to start. `path_search.py` is a
depth-first search that settles easy instances without NumPy. `branch_and_bound.py` settles the
others. It works on the sets of paths in `region.py`, with the Lagrangian bound in `bound.py`.

Only those decide an answer. The other files are heuristics, which can cost time but never a play:
`marginals.py` and `pricing.py` choose the prices for the bound, and `beam.py` looks for a play.
`demands.py` has the arrays that all of these share. docs/matching.md describes the method.

The search reports these counters:
    scores: The states on all winning paths.
    nodes: The visits of the depth-first search.
    reach_cuts, memo_cuts: The times that the options `reach` and `memo` turned that search back.
    regions, splits: The subproblems of branch and bound, and its splits.
    trims, price_cuts, beams: The trims that left something, the leaves, and the beam searches.
"""
