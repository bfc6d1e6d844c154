"""The options of strategies and families, as in `flow:lp=1,presolve=on`.

`labels.py` defines an `Option`, splits such a label, and turns its texts into typed values. Start
there. `signatures.py` reads which options a function offers from its signature and its docstring.
"""
