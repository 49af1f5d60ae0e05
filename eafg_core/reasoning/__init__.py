"""Reasoners: the port through which a model is asked, and the models behind it."""
