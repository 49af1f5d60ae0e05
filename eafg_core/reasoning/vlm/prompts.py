"""Prompts are data files with `$name` placeholders. A user's folder replaces them file by file."""

import re
from pathlib import Path
from string import Template

from eafg_core.errors import InputError, unknown
from eafg_core.files import DATA, read_text

_SITUATION = ("goal", "predicates", "pictures", "history", "objects", "holding", "requirements", "feedback")
PLACEHOLDERS = {
    "system": ("layout",),
    "requirements": ("goal", "predicates", "kinds", "feedback"),
    "propose": (*_SITUATION, "rounds"),
    "assess": (*_SITUATION, "rounds", "round", "evidence", "binding"),
    "steps": (*_SITUATION, "evidence"),
    "translate": (*(name for name in _SITUATION if name != "pictures"), "steps"),
    "detect_system": (),
    "detect": ("kinds", "words"),
    "repair": ("problem",),
    "part_pictures": ("panels",),
    "part_objects": ("labels",),
    "part_evidence": ("summary", "findings"),
    "part_no_evidence": (),
    "part_requirements": ("needs", "literals", "bindings"),
    "part_places": ("places",),
    "part_costs": ("places",),
    "part_binding": (),
    "part_open": (),
    "part_instances": ("instances",),
    "part_feedback": ("reasons",),
}
"""Each prompt, and what it may use."""
_ESSENTIAL = {"requirements": "goal", "propose": "goal", "assess": "goal", "steps": "goal", "translate": "steps"}
_SUFFIXES = (".md", ".txt")


class Prompts:
    def __init__(self, folder: Path | str | None = None) -> None:
        """Reads and checks every file, so that a mistake shows before anything moves."""
        files = _files(DATA / "prompts") | (_files(Path(folder).expanduser()) if folder is not None else {})
        self._templates = {name: _template(name, path) for name, path in files.items()}

    def fill(self, prompt: str, /, **values: str) -> str:
        """Values are put in as they are: a `$` in one means nothing."""
        return re.sub(r"\n{3,}", "\n\n", self._templates[prompt].substitute(values)).strip()


def _files(folder: Path) -> dict[str, Path]:
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise InputError(f"cannot read the folder of prompts {str(folder)!r}: {error.strerror}") from None
    if not paths:
        raise InputError(f"the folder of prompts {str(folder)!r} is empty: copy files from {DATA / 'prompts'}")
    files: dict[str, Path] = {}
    for path in paths:
        if path.stem not in PLACEHOLDERS or path.suffix not in _SUFFIXES:
            raise unknown("prompt file", path.name, (f"{name}.md" for name in PLACEHOLDERS))
        if path.stem in files:
            raise InputError(f"{files[path.stem]} and {path} are the same prompt: keep one")
        files[path.stem] = path
    return files


def _template(name: str, path: Path) -> Template:
    template = Template(read_text(path))
    if not template.is_valid():
        raise InputError(f"{path} has a $ that starts no placeholder: write $$ for a dollar sign")
    used = template.get_identifiers()
    for placeholder in used:
        if placeholder not in PLACEHOLDERS[name]:
            problem = unknown("placeholder", f"${placeholder}", (f"${known}" for known in PLACEHOLDERS[name]))
            raise InputError(f"{path}: {problem}")
    if name in _ESSENTIAL and _ESSENTIAL[name] not in used:
        raise InputError(f"{path} must use the placeholder ${_ESSENTIAL[name]}")
    return template
