"""The episode: the one loop that looks, asks the gate and carries out the task."""
