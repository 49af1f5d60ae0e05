"""The front door: a robot that looks before it plans."""
