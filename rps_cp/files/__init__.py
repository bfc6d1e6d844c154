"""Bytes in and out, whatever they mean. Nothing here knows the game.

`reading.py` opens an input and decodes it, and is the place to start. `folders.py` finds the inputs
in a folder, and `bounded_json.py` parses JSON within limits. `writing.py` has the one rule by which
an output may replace a file, for which `ledger.py` remembers what was written. `exports.py` chooses
the format and the name of an export.
"""
