"""One encoding a file. They are loaded by path; see README.md in this folder."""
