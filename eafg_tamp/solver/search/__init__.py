"""Classical planning over a finite set of facts: the port, and its two implementations."""
