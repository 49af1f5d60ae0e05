"""The public names are kept for good, so each is a decision: it is on the API's page, or it is not exported."""

import inspect
import re
from importlib import import_module
from pathlib import Path

import pytest

import eafg
from eafg_core import events

PAGE = (Path(__file__).parents[2] / "docs" / "api.md").read_text()
LISTED = {module: re.findall(r"`(\w+)`", names) for module, names in re.findall(r"^\| `(eafg\S*)` \|(.*)", PAGE, re.M)}


@pytest.mark.parametrize(
    "name", ["eafg", "eafg.gates", "eafg.reasoners", "eafg.detectors", "eafg.actions", "eafg.world", "eafg_sim"]
)
def test_a_public_module_exports_just_what_the_page_lists(name):
    module = import_module(name)
    assert sorted(module.__all__) == sorted(LISTED[name])
    assert all(getattr(module, each) for each in module.__all__)


def test_every_keyword_and_event_is_on_the_page():
    keywords = {
        name for function in (eafg.run, eafg.replay) for name in list(inspect.signature(function).parameters)[1:]
    }
    kinds = {kind.__name__ for base in (events.Event, events.Answer) for kind in base.__subclasses__()} - {"Answer"}
    assert [name for name in sorted(keywords | kinds) if f"`{name}`" not in PAGE] == []
