"""`eafg eval`: suites of runs, scored from the facts and summed up in tables."""
