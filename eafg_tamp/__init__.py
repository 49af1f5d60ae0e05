"""Task and motion planning."""
