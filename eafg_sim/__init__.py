"""The truth: scenes, the simulator and its judge."""
