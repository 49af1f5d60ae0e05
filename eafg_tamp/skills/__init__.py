"""The robot's actions. Each skill brings its PDDL and its streams, and says whether it may gather evidence."""

from eafg_tamp.skills import draw, hold_up, look, move, operate, pick, place, put, slide, sprinkle
from eafg_tamp.skills.skill import Skill

SKILLS = (
    Skill.bundled("move", move.streams, evidence=True),
    Skill.bundled("look", look.streams, evidence=True),
    Skill.bundled("pick", pick.streams, evidence=True),
    Skill.bundled("place", place.streams, evidence=True),
    Skill.bundled("hold_up", hold_up.streams, evidence=True),
    Skill.bundled("slide", slide.streams, evidence=True),
    Skill.bundled("draw", draw.streams, evidence=True),
    Skill.bundled("open", operate.opening_streams, evidence=True),
    Skill.bundled("turn", operate.turning_streams, evidence=False),
    Skill.bundled("put", put.streams, evidence=False),
    Skill.bundled("sprinkle", sprinkle.streams, evidence=False),
)
