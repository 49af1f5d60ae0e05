"""Reads a kitchen layout of RoboCasa's as a scene."""
