"""Campaigns: instances x strategies under limits, into a results file that can resume."""
