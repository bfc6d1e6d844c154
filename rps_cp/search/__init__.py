"""Strategies that need no solver library."""
