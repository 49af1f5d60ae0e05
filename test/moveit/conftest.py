"""The tests here need the real MoveIt, and `make test-moveit` runs them. They start their graphs as test/ros does."""

import runpy
import sys
from pathlib import Path

import pytest

from eafg_ros.moveit import is_installed

_ROS_TESTS = Path(__file__).parents[1] / "ros"
sys.path.append(str(_ROS_TESTS))

collect_ignore_glob = [] if is_installed() else ["test_*.py"]
pytest_runtest_setup = runpy.run_path(str(_ROS_TESTS / "conftest.py"))["pytest_runtest_setup"]


@pytest.fixture(scope="module")
def _bench(tmp_path_factory):
    from bench_robot import Bench
    from ros_graph import graph_in

    with graph_in(tmp_path_factory.mktemp("bench")) as graph:
        yield Bench(graph)


@pytest.fixture
def bench(_bench):
    _bench.reset()
    return _bench
