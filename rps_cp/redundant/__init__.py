"""Constraints that make a built-in model faster and change no answer. Read the model first."""
