"""Reasoning about evidence with no model: the words of subgoals, requirements, bindings and places to search."""
