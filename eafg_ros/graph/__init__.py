"""What every node needs of the graph: a spinning thread, parameters, calls, and word of the other nodes."""
