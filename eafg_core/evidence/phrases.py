"""Literals and lengths in plain words, for the sentences that a person reads."""

from eafg_core.errors import InputError
from eafg_core.world.literals import Literal

_DEEDS = {
    ("opened", "pull"): "open {0}",
    ("closed", "push"): "shut {0}",
    ("turned_on",): "turn on {0}",
    ("turned_off",): "turn off {0}",
    ("turn",): "turn {0}",
    ("inspected",): "see all of {0}",
    ("look",): "look at {0}",
    ("seen_closer",): "look closer at {0}",
    ("seen_under",): "look under {0}",
    ("holding", "pick"): "pick up {0}",
    ("on",): "put {0} on {1}",
    ("in",): "put {0} in {1}",
    ("place", "put"): "bring {0} to {1}",
    ("sprinkled", "sprinkle"): "sprinkle {0} into {1}",
    ("filled",): "fill {0}",
    ("heated",): "heat {0}",
    ("slide",): "slide {0} aside",
    ("draw",): "push {0} to where it has a grasp",
    ("move",): "move the {0}",
}
_STATES: dict[tuple[str, ...], str] = {
    ("opened",): "{0} {verb} open",
    ("closed",): "{0} {verb} shut",
    ("turned_on",): "{0} {verb} on",
    ("turned_off",): "{0} {verb} off",
    ("inspected",): "{0} {verb} searched",
    ("holding",): "{0} {verb} in the hand",
    ("on",): "{0} {verb} on {1}",
    ("in",): "{0} {verb} in {1}",
    ("sprinkled",): "{0} {verb} sprinkled into {1}",
    ("filled",): "{0} {verb} filled",
    ("heated",): "{0} {verb} heated",
}


def deed(goal: Literal | str) -> str:
    """What achieves a subgoal, or what an action does, for after `to`: `put onion in pot`."""
    return _filled(_DEEDS, goal) or f"achieve {goal}"


def state(fact: Literal | str, *, true: bool = True) -> str:
    """A fact, or its denial, as a clause: `onion is not in pot`."""
    verb = "is" if true else "is not"
    return _filled(_STATES, fact, verb=verb) or f"{fact} {'holds' if true else 'does not hold'}"


def length(metres: float) -> str:
    """To the precision that tells two such lengths apart: `6 mm`, `7.1 cm`, `42 cm` or `1.75 m`."""
    if metres < 0.0095:
        return f"{1000 * metres:.0f} mm"
    return f"{metres:.2f} m" if metres >= 0.995 else f"{round(100 * metres, 1 if metres < 0.15 else None):g} cm"


def _filled(forms: dict[tuple[str, ...], str], goal: Literal | str, **words: str) -> str:
    """Nothing for a user's own predicate, or for a model's text that is no literal of ours."""
    try:
        parsed = Literal.parse(goal) if isinstance(goal, str) else goal
    except InputError:
        return ""
    form = next((form for names, form in forms.items() if parsed.predicate in names), "")
    return form.format(*parsed.args, **words) if len(parsed.args) == 1 + ("{1}" in form) else ""
