"""What pyproject.toml cannot hold."""

from setuptools import setup

setup(python_requires=">=3.11")
