"""Command-line flags for the options of `RunConfig`."""

import argparse
import json
from typing import Any

from eafg.config import OPTIONS, VLM_OPTIONS
from eafg_core.option import Option


def add_flags(parser: "argparse._ActionsContainer", *names: str, **reworded: str) -> None:
    """Add a flag for each option. A keyword gives another help text, for a command that reads the option otherwise."""
    for name in (*reworded, *names):
        each = OPTIONS[name]
        flag = "--" + (each.alias or name).replace("_", "-").removesuffix("s" * (each.kind is list))
        parser.add_argument(flag, dest=name, help=reworded.get(name, _help(each)).replace("%", "%%"), **_reading(each))


def add_run_flags(parser: argparse.ArgumentParser) -> None:
    """Add all but those of `add_vlm_flags`, each under its heading."""
    own = [each for name, each in OPTIONS.items() if name not in VLM_OPTIONS]
    for group in dict.fromkeys(each.group for each in own):
        names = [each.name for each in own if each.group == group]
        add_flags(parser.add_argument_group(group) if group else parser, *names)


def add_vlm_flags(parser: argparse.ArgumentParser) -> None:
    add_flags(parser.add_argument_group("for openai:ID and gemini:ID"), *VLM_OPTIONS)


def _help(each: Option) -> str:
    if each.kind is bool and each.default is not False:
        return f"{each.help} (default: {'on' if each.default else 'on in the audited loop only'})"
    if each.kind is list:
        return f"{each.help}; may be given again"
    return each.help if each.kind in (bool, dict) or each.default is None else f"{each.help} (default {each.default})"


def _reading(each: Option) -> dict[str, Any]:
    """How argparse reads the value."""
    if each.kind is bool:
        return {"action": "store_true" if each.default is False else argparse.BooleanOptionalAction}
    if each.choices and not each.plugin:
        return {"choices": each.choices}
    how = {"action": "append"} if each.kind is list else {"type": _json if each.kind is dict else each.kind}
    return {"metavar": each.metavar or ("N" if each.kind is int else None), **how}


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        # The text itself stays out of the message, since it may hold a key.
        raise argparse.ArgumentTypeError(f"not JSON: {error}") from None
