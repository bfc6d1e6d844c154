"""From records to a ranking, plots, a page and a spreadsheet."""
