"""The checkers of proofs that Jiwoo cannot win, and the formats of those proofs.

To believe a NO that `verify` accepts, you must trust this folder, the rules in `game/referee.py`
and `game/instance.py`, and the readers in `formats/`, `files/` and `arguments.py`. Nothing here
imports a search, a model or their graphs, and those import nothing from here but
`certificate_format.py`. The import rules enforce both.

`api.py` reads a proof and hands it to `reasons.py`, which checks a reason case by case. A case
may rest on a certificate, which `certificates.py` checks. Both compute cheapest paths in the graph
of `states.py`. Start with `certificates.py`; docs/proofs.md has the argument.
"""
