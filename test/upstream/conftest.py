"""The tests here need upstream PDDLStream in PDDLSTREAM_PATH: `make test-upstream` runs them."""

import pytest

from eafg_core.errors import InputError
from eafg_tamp.upstream import checkout


@pytest.fixture(scope="session", autouse=True)
def upstream_checkout():
    try:
        return checkout()
    except InputError as error:
        pytest.exit(str(error), returncode=2)
