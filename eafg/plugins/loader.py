"""The plugin loader: from `module:Class` to an object that has the methods of its port.

Loading runs the user's code. A name must therefore come from a command line, a call or a node's parameter, and never
from a file that we read.
"""

import hashlib
import importlib
import importlib.machinery
import importlib.util
import inspect
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias, TypeVar

from eafg_core.errors import InputError, unknown

_Port = TypeVar("_Port")
Part: TypeAlias = str | _Port | Callable[..., _Port]
"""A bundled component's name, `module:Class`, `file.py:Class`, an object, or a class or function that makes one."""

_DOTTED = r"[^\W\d]\w*(?:\.[^\W\d]\w*)*"
_NAME = re.compile(rf"(?:.+\.py|{_DOTTED}):{_DOTTED}")


def names_code(name: object) -> bool:
    """Whether this is text of the form `module:Class` or `file.py:Class`."""
    return isinstance(name, str) and _NAME.fullmatch(name) is not None


def name_of(part: object) -> str:
    """How the record names a part that was given by name or path, as a class or as an object."""
    if isinstance(part, str | Path):
        return str(part)
    maker: Any = part if inspect.isclass(part) or inspect.isfunction(part) else type(part)
    return f"{maker.__module__}:{maker.__qualname__}"


def find(what: str, part: object) -> Any:
    """The class, function or object that a name stands for. What is not a name stands for itself."""
    if not isinstance(part, str):
        return part
    if not names_code(part):
        raise InputError(f"the {what} {part!r} is not of the form module:Class or file.py:Class")
    home, _, path = part.rpartition(":")
    with blamed_on(what, part):
        found: Any = _module(home)
        for attribute in path.split("."):
            if not hasattr(found, attribute):
                module = getattr(found, "__name__", "")
                own = [name for name, value in vars(found).items() if getattr(value, "__module__", None) == module]
                raise unknown("name", attribute, (name for name in own if not name.startswith("_")))
            found = getattr(found, attribute)
    return found


def build(what: str, part: object, port: type, **offered: object) -> Any:
    """An object with the methods of `port`. A class or a function is called with those of `offered` that it names."""
    found, methods = find(what, part), _methods(port)
    with blamed_on(what, part):
        if inspect.isclass(found):
            _require(found, port)
        if inspect.isclass(found) or (callable(found) and not any(hasattr(found, name) for name in methods)):
            found = found(**_asked_for(found, offered))
        _require(found, port)
        for name, parameters in methods.items():
            if not _takes(getattr(found, name), len(parameters)):
                raise InputError(f"its method must be {name}({', '.join(['self', *parameters])})")
    return found


def source_of(what: str, name: str) -> list[str]:
    """The lines of the module that a name points into. There are none for compiled code."""
    find(what, name)
    try:
        return inspect.getsource(_module(name.rpartition(":")[0])).splitlines()
    except (OSError, TypeError):
        return []


def from_anywhere(name: str) -> str:
    """The name as a process with another working folder needs it."""
    home, _, path = name.rpartition(":")
    return f"{Path(home).expanduser().absolute()}:{path}" if home.endswith(".py") else name


@contextmanager
def blamed_on(what: str, part: object) -> Iterator[None]:
    """Turn whatever goes wrong in a part's code into one line that names the part, and the place in its source."""
    try:
        yield
    except InputError as error:
        raise InputError(f"cannot use the {what} {name_of(part)}: {error}") from error
    except (Exception, SystemExit) as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if _is_theirs(frame.filename)]
        place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
        raise InputError(f"cannot use the {what} {name_of(part)}: {type(error).__name__}: {error}{place}") from error


def _module(home: str) -> ModuleType:
    return _from_file(Path(home).expanduser().absolute()) if home.endswith(".py") else _from_module(home)


def _from_module(name: str) -> ModuleType:
    top, here = name.partition(".")[0], os.getcwd()
    importlib.invalidate_caches()
    # A console script, unlike `python -m`, does not search the working folder.
    if top not in sys.modules and not importlib.util.find_spec(top):
        if not importlib.machinery.PathFinder.find_spec(top, [here]):
            raise InputError(f"there is no module {top}, either installed or in {here}")
        sys.path.append(here)
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if f"{name}.".startswith(f"{error.name}."):
            raise InputError(f"there is no module {error.name}") from error
        raise


def _from_file(path: Path) -> ModuleType:
    # Two users' files may share a name with each other, or with a library.
    name = f"{path.stem}_{hashlib.sha256(bytes(path.resolve())).hexdigest()[:8]}"
    if name in sys.modules:
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise InputError(f"there is no file {path}")
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(sys.modules[name])
    except BaseException:
        del sys.modules[name]
        raise
    return sys.modules[name]


def _methods(port: type) -> dict[str, list[str]]:
    """The parameters of each of a protocol's methods."""
    public = {name: member for name, member in vars(port).items() if inspect.isfunction(member) and name[0] != "_"}
    signatures = {name: list(inspect.signature(method).parameters.values())[1:] for name, method in public.items()}
    return {name: [str(each.replace(annotation=each.empty)) for each in own] for name, own in signatures.items()}


def _require(found: object, port: type) -> None:
    """What is only inherited from the protocol is an empty stub."""
    methods = _methods(port)
    had = {name: getattr(found, name, None) for name in methods}
    lacking = [name for name, it in had.items() if not callable(it) or getattr(it, "__func__", it) is vars(port)[name]]
    if lacking:
        wanted = ", ".join(f"{name}({', '.join(methods[name])})" for name in lacking)
        raise InputError(f"it lacks the method{'s' * (len(lacking) > 1)} {wanted}")


def _takes(method: Any, count: int) -> bool:
    try:
        inspect.signature(method).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # compiled code may have no signature
        pass
    return True


def _asked_for(maker: Any, offered: dict[str, object]) -> dict[str, object]:
    parameters = inspect.signature(maker).parameters
    for name, each in parameters.items():
        starred = each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        if name not in offered and each.default is each.empty and not starred:
            given = f"only {' and '.join(offered)}" if offered else "no argument"
            raise InputError(f"its parameter {name} needs a default, since it is given {given}")
    return {name: value for name, value in offered.items() if name in parameters}


def _is_theirs(filename: str) -> bool:
    ours = Path(__file__).parents[2]
    hidden = (*(f"{ours / package}{os.sep}" for package in ("eafg", "eafg_core", "eafg_tamp")), "<")
    return not filename.startswith((*hidden, os.path.dirname(os.__file__)))
