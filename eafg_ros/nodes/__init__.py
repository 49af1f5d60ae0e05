"""The nodes. Each puts a port that it is given behind an action or a service."""
