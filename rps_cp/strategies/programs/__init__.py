"""Contestants' solutions in C, C++, Java, Python and JavaScript, and commands, as strategies.

No model or search needs anything here. `program.py` is the strategy, and the place to start.
`command_line.py` splits a `cmd:` command. `languages.py` is the table of languages, `build.py`
compiles a source file, and `compiler_errors.py` finds the first error if that fails. `crashes.py`
reads the exception and its line out of what a dying program wrote.
"""
