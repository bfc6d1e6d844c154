"""Reasons for a NO: their types, the finder, the checker and the wording."""
