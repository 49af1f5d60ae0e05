"""Importing a package's public names on demand."""

from importlib import import_module


def imported(module: str, name: str) -> object:
    """For a package's `__getattr__`, out of which an `AttributeError` would only say that the name does not exist."""
    try:
        return getattr(import_module(module), name)
    except AttributeError as error:
        raise ImportError(f"{module} failed to import: AttributeError: {error}", name=module) from error
