"""Rules on imports that import-linter's contracts cannot state."""

from graphlib import TopologicalSorter

import grimp
import pytest


@pytest.fixture(scope="module")
def graph():
    packages = "eafg", "eafg_core", "eafg_ros", "eafg_sim", "eafg_tamp"
    return grimp.build_graph(*packages, include_external_packages=True, cache_dir=None)


def test_no_modules_import_one_another_in_a_circle(graph):
    """Imports inside functions and for type checking count too. A `CycleError` lists the circle."""
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert set(TopologicalSorter(imports).static_order()) == graph.modules


def test_the_product_imports_no_testing_library(graph):
    assert not {"unittest", "pytest", "mock"} & graph.modules
