"""Whole episodes, each run once and shared."""

from functools import cache
from typing import NamedTuple

import pytest

import eafg

SCENARIOS = {
    "S1": "make chicken soup with salt and pepper",
    "S2": "make chicken soup",
    "S3": "make chicken soup with salt, pepper, and carrot",
}


class Episode(NamedTuple):
    result: eafg.Result
    events: list


@pytest.fixture(scope="session")
def episode(tmp_path_factory):
    @cache
    def run(scenario):
        heard = []
        result = eafg.run(SCENARIOS[scenario], out=tmp_path_factory.mktemp(scenario), listeners=[heard.append])
        return Episode(result, heard)

    return run


@pytest.fixture(scope="session")
def soup(episode):
    return episode("S2")
