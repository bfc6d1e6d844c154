"""The score lattice, and the tools for giving its demands distinct hands."""
