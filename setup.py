"""What pyproject.toml cannot hold: the files by which ROS finds the package, its nodes and its launch files."""

from glob import glob

from setuptools import setup

setup(
    python_requires=">=3.11",
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/eafg"]),
        ("share/eafg", ["package.xml"]),
        ("share/eafg/launch", sorted(glob("launch/*.launch.py"))),
        ("share/eafg/config", sorted(glob("config/*.*"))),
        # Not entry points: these run in whichever Python is active, and stay out of a pip user's PATH.
        ("lib/eafg", sorted(glob("libexec/*"))),
    ],
)
