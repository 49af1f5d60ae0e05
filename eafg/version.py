"""The product's version."""

from importlib import metadata


def version() -> str:
    try:
        return metadata.version("eafg")
    except metadata.PackageNotFoundError:
        return "(not installed)"
