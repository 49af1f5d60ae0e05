"""A run, as RViz shows it."""
