"""Following each page of the manual from top to bottom, in an empty folder."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from manual_pages import PAGES, ROOT, blocks_of, prose_of

from eafg.cli import main
from eafg.cli.parser import parser
from eafg.evaluation.suite import load_suite
from eafg_core.errors import InputError

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def arguments_of(text):
    """Of `eafg`, wherever it is the program on a line."""
    called = re.match(r"(?:\w+=\S* +)*(?:\S*/|python -m )?eafg +(.*?)(?: [|>&].*)?$", text)
    return shlex.split(called[1]) if called else None


def cheapened(arguments):
    """A sweep is cut to one run, in this process, of its last scenario and gate unless it names its own."""
    options = vars(parser().parse_args(arguments))
    if options["command"] != "eval" or "bags" in options:
        return arguments
    suite, more = load_suite(options["suite"]), ["--runs", "1", "--jobs", "1"]
    more += [] if "--scenario" in arguments else ["--scenario", list(suite.scenarios)[-1]]
    return [*arguments, *more, *([] if "--gate" in arguments else ["--gate", suite.gates[-1]])]


def status_of(text):
    if text.startswith("eafg ") and not re.search(r"[|>&$*]", re.sub(r"'[^']*'", "", text)):
        # In this process, which has the libraries and the compiled kernels loaded.
        try:
            return main(cheapened(arguments_of(text)))
        except SystemExit as end:
            return end.code
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(["bash", "-eo", "pipefail", "-c", text], env=os.environ | {"PATH": path}).returncode


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for name in [name for name in os.environ if name.endswith("_API_KEY")]:
        monkeypatch.delenv(name)
    yield tmp_path
    for name, module in list(sys.modules.items()):
        if name == "examples" or str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


@each_page
def test_the_commands_work_as_written(page, folder):
    names = {"__name__": "__main__"}
    for block in blocks_of(page):
        if block.file_name:
            (folder / block.file_name).parent.mkdir(parents=True, exist_ok=True)
            (folder / block.file_name).write_text(block.text, encoding="utf-8")
        elif block.language == "python" and block.runs:
            exec(compile(block.text, page.name, "exec"), names)
        for command in block.commands:
            if command.runs:
                assert status_of(command.text) == command.status, command.text


@each_page
def test_what_cannot_run_here_is_well_formed(page):
    for block in blocks_of(page):
        assert block.language, f"say which language this is, or `text`:\n{block.text}"
        if block.language == "python":
            compile(block.text, page.name, "exec")
        for arguments in filter(None, (arguments_of(command.text) for command in block.commands)):
            with suppress(SystemExit):
                parser().parse_args(arguments)


@each_page
def test_the_commands_in_the_prose_have_known_options(page):
    for text in re.findall(r"`(eafg [^`]+)`", prose_of(page)):
        try:
            parser().parse_args(arguments_of(" ".join(text.split())))
        except InputError as error:
            # Prose leaves arguments out, and has placeholders for numbers.
            assert not re.match("unrecognized arguments: -|argument (COMMAND|ACTION): invalid", str(error)), text
        except SystemExit:
            pass


@each_page
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", prose_of(path))
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], anchor
