"""`eafg bench`: our planner and the usual stack, side by side. `docs/benchmark.md` gives the method."""
