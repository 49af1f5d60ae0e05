"""The commands of `eafg scene`, one to a module."""
