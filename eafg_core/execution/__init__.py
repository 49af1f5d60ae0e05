"""Running plans on a robot."""
