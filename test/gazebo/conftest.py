"""These tests need Gazebo, and fail without it: see docs/gazebo.md."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "sim"))
