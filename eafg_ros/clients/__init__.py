"""The ports of the loop and of the executor, as clients of other nodes."""
