"""This folder is on the PYTHONPATH of a benchmark's runs, so it has `sitecustomize.py` alone."""
