"""Draws a scene and a goal from a seed, with what would make each verdict true.

A draw is made again only when its scene does not load. What the robot makes of it never has a say.
"""

import json
import random
from dataclasses import dataclass, field
from itertools import count

import eafg
from eafg_sim import load_scene

GRASPABLE = {
    "carrot": None,
    "potato": None,
    "tomato": None,
    "onion": None,
    "mug": None,
    "milk_carton": None,
    "can": {"cylinder": [0.066, 0.11]},
    "jar": {"cylinder": [0.06, 0.09]},
    "bottle": {"cylinder": [0.06, 0.23]},
    "butter": {"box": [0.1, 0.06, 0.04]},
    "lemon": {"ellipsoid": [0.075, 0.055, 0.055]},
    "sponge": {"box": [0.1, 0.06, 0.03]},
    "flask": {"box": [0.05, 0.05, 0.18]},
}
"""The bundled ones need no shape. Each is under 7.5 cm across and over 2.5 cm high in any pose."""
THIN = {
    "key": {"box": [0.045, 0.02, 0.006]},
    "coin": {"cylinder": [0.024, 0.002]},
    "card": {"box": [0.085, 0.054, 0.002]},
    "knife": {"box": [0.2, 0.02, 0.004]},
    "ring": {"cylinder": [0.018, 0.006]},
    "dice": {"box": [0.014, 0.014, 0.014]},
}
FLAT_TOPPED = ("can", "jar", "butter", "sponge")
TALL = ("milk_carton", "bottle", "flask")
LOOK_ALIKES = [("orange", "orange_juice"), ("apple", "apple_sauce"), ("peanut", "peanut_butter"), ("egg", "egg_timer")]
FETCHING = ("pick up the {}", "please pick up the {}", "get the {}", "grab the {}")
MOVING = ("put the {} {}", "place the {} {}", "please put the {} {}", "move the {} {}")


@dataclass
class Episode:
    family: str
    scene: dict
    goal: str = ""
    needs: list = field(default_factory=list)
    """Pairs: how many are needed, and the names of the scene's objects that would do."""
    ends: list = field(default_factory=list)
    """What must hold when it is done: a count, object names, and `hand` or the place that so many are in."""
    facts: list = field(default_factory=list)
    forbidden: list = field(default_factory=list)
    """The judge's facts that must hold when it is done, and those that must not."""
    within_means: bool = True
    """False where the hand cannot take the thing, or the thing does not fit where it is to go."""


def draw(seed, folder):
    """The episode, and the file in `folder` that holds its scene."""
    path = folder / f"scene-{seed}.yaml"
    for attempt in count():
        try:
            episode = _Draw(seed, random.Random(f"{seed}/{attempt}")).episode()
            path.write_text(json.dumps(episode.scene, indent=1))
            load_scene(path, seed)
        except eafg.InputError:
            if attempt > 50:
                raise
        else:
            return episode, path


class _Draw:
    def __init__(self, seed, rng):
        self.rng, self.family = rng, FAMILIES[seed % len(FAMILIES)]
        name = rng.choice(["kitchen", "pantry", "random"])
        base = load_scene(name, seed)
        self.kinds, self.objects = {}, {}
        self.scene = {"extends": name, "kinds": self.kinds, "objects": self.objects}
        # The base scene's extras go, so that a thing is absent unless the draw adds it.
        basics = ("chicken_leg", "salt_shaker", "pepper_shaker", "pot", "pot_lid")
        self.objects |= {name: None for name in base.world.items if name not in basics}
        self.regions = base.map.regions
        self.stores = sorted({region.owner for region in self.regions.values() if region.doors})
        self.drawers = sorted({region.owner for region in self.regions.values() if region.role == "drawer"})

    def episode(self):
        self.it = Episode(self.family.__name__, self.scene)
        self.family(self)
        unused = sorted(set(GRASPABLE) - {each["kind"] for each in self.objects.values() if each} - self.named())
        for kind in self.rng.sample(unused, self.rng.randrange(4)):
            self.add(kind, kind, self.place() | self.turn())
        return self.it

    def named(self):
        return {kind for kind in GRASPABLE if kind.split("_")[0][:3] in self.it.goal}

    def add(self, name, kind, where, shape=None):
        self.know(kind, shape)
        self.objects[name] = {"kind": kind, **where}
        return name

    def know(self, kind, shape=None):
        if shape := shape or (GRASPABLE | THIN).get(kind):
            self.kinds[kind] = shape | {"colour": [round(self.rng.random(), 2) for _ in range(3)]}

    def place(self):
        if self.rng.random() < 0.7:
            return {"in": self.rng.choice(self.stores)}
        return self.rng.choice([{"on": "left_counter"}, {"on": "right_counter"}, {"in": "sink"}])

    def anywhere(self):
        """Any spot of any shelf or surface, whether or not an arm can reach it."""
        region = self.rng.choice([each for each in self.regions.values() if each.role in ("shelf", "surface")])
        spot = self.rng.uniform(-0.35, 0.35) * region.size[0], self.rng.uniform(0.15, 0.85) * region.size[1]
        return {"in" if region.doors else "on": region.name, "at": [round(each, 2) for each in spot]}

    def turn(self):
        return self.rng.choice([{}, {}, {"lying": True}])

    def ask_for(self, words, names, number=1):
        """A goal that fetches or moves what the words name."""
        self.it.needs.append((number, names))
        if number == 1 and self.rng.random() < 0.5:
            self.it.goal, place = self.rng.choice(FETCHING).format(words), "hand"
        else:
            place, there = self.rng.choice(
                [
                    ("sink", "in the sink"),
                    *((each, f"on the {_said(each)}") for each in ("left_counter", "right_counter")),
                ]
            )
            self.it.goal = self.rng.choice(MOVING).format(words, there)
        self.it.ends.append((number, names, place))

    def any_pose(self):
        kind = self.rng.choice(sorted(GRASPABLE))
        turn = self.rng.choice([{"lying": True}, {"lying": True}, {"rpy": [90, 0, 0]}, {"rpy": [180, 0, 0]}])
        self.ask_for(_said(kind), [self.add(kind, kind, self.place() | turn)])

    def stacked(self):
        lower, upper = self.rng.sample(FLAT_TOPPED, 2)
        self.add(lower, lower, self.place())
        self.add(upper, upper, {"on": lower})
        wanted = self.rng.choice([lower, upper])
        self.ask_for(wanted, [wanted])

    def hidden(self):
        kind = self.rng.choice(["potato", "tomato", "lemon", "onion", "jar", "butter"])
        where = self.rng.choice([{"in": "pot"}, {"in": "pot"}, {"behind": "cereal_box"}, {"on": "floor"}])
        if "behind" in where:
            self.add("cereal_box", "cereal_box", {"in": self.rng.choice(self.stores)})
        self.it.within_means = where != {"on": "floor"}
        self.ask_for(kind, [self.add(kind, kind, where)])

    def absent(self):
        kind = self.rng.choice(sorted(GRASPABLE) * 2 + sorted(THIN))
        self.know(kind)
        self.ask_for(_said(kind), [])

    def thin(self):
        kind = self.rng.choice(sorted(THIN))
        where = self.rng.choice([self.anywhere(), self.anywhere(), self.place(), {"in": "pot"}])
        self.it.within_means = False
        self.ask_for(kind, [self.add(kind, kind, where)])

    def tumbled(self):
        kind = self.rng.choice(sorted(GRASPABLE))
        turn = {"rpy": [self.rng.randrange(-180, 180) for _ in range(3)]}
        self.ask_for(_said(kind), [self.add(kind, kind, self.anywhere() | turn)])

    def covered(self):
        """A thin thing under or on another."""
        thin, other = self.rng.choice(["card", "coin", "key"]), self.rng.choice(FLAT_TOPPED)
        lower, upper = self.rng.choice([(thin, other), (thin, other), (other, thin)])
        self.add(lower, lower, self.place())
        self.add(upper, upper, {"on": lower})
        self.it.within_means = False
        self.ask_for(thin, [thin])

    def contained(self):
        kind = self.rng.choice(["tomato", "lemon", "onion", "jar", "dice", "ring"])
        size = {"diameter": self.rng.choice([0.18, 0.2, 0.24]), "height": self.rng.choice([0.06, 0.1])}
        self.add("bowl", "bowl", self.place(), {"vessel": size})
        self.know(kind)
        self.it.within_means = kind in GRASPABLE
        self.ask_for(kind, [self.add(kind, kind, {"in": "bowl"})] if self.rng.random() < 0.8 else [])

    def singled_out(self):
        kind, side = self.rng.choice(["mug", "can", "jar", "tomato"]), self.rng.choice(["left", "right"])
        names = dict(zip(("left", "right"), self.rng.sample([kind, f"{kind}_2"], 2), strict=True))
        if self.rng.random() < 0.5:
            words, places = f"{side} {kind}", {each: {"on": "left_counter", "side": each} for each in names}
        else:
            store = self.rng.choice(self.stores)
            words, places = f"{kind} from the {_said(store)}", {each: {"on": "left_counter"} for each in names}
            places[side] = {"in": store}
        for each, name in names.items():
            self.add(name, kind, places[each])
        self.ask_for(words, [names[side]])

    def look_alike(self):
        if self.rng.random() < 0.5:
            wanted, other = self.rng.choice(LOOK_ALIKES)
            self.add(other, self.rng.choice(["can", "jar"]), {"on": "left_counter"})
            self.know(wanted, {"ellipsoid": [0.06, 0.06, 0.055]})
            kind = wanted
        else:
            kind = self.rng.choice(["mug", "can", "jar"])
            first, second = self.rng.sample(["red", "blue", "green", "yellow"], 2)
            wanted = f"{first}_{kind}"
            self.add(f"{second}_{kind}", kind, {"on": "left_counter"})
        self.ask_for(_said(wanted), [self.add(wanted, kind, self.place())] if self.rng.random() < 0.7 else [])

    def counted(self):
        kind, plural = self.rng.choice([("mug", "mugs"), ("tomato", "tomatoes"), ("can", "cans"), ("lemon", "lemons")])
        word, number = self.rng.choice([("both", 2), ("two", 2), ("three", 3), ("all the", 0)])
        there = self.rng.choice([number, number, number - 1]) if number else self.rng.choice([2, 3])
        names = [self.add(f"{kind}_{n + 1}" if n else kind, kind, self.place()) for n in range(there)]
        self.ask_for(f"{word} {plural}", names, number or there)
        self.it.goal = self.it.goal.replace(f"the {word}", word, 1)

    def misspelt(self):
        kind = self.rng.choice(["carrot", "potato", "tomato", "bottle", "butter", "sponge"])
        at = self.rng.randrange(1, len(kind) - 1)
        slips = [
            kind[:at] + kind[at + 1 :],
            kind[:at] + kind[at] + kind[at:],
            kind[:at] + kind[at + 1] + kind[at] + kind[at + 2 :],
        ]
        self.ask_for(self.rng.choice(slips), [self.add(kind, kind, self.place())])

    def excluded(self):
        self.it.facts += ["in(chicken_leg, pot)", "filled(pot)", "heated(pot)"]
        self.it.needs += [(1, ["chicken_leg"]), (1, ["pot"])]
        self.it.ends += [(1, ["chicken_leg"], "pot"), (1, ["pot"], "stove")]
        word = self.rng.choice(["salt", "pepper", "onion", "tomato"])
        phrase = self.rng.choice(
            ["without {}", "with no {}", "without adding {}", "but leave out the {}", "and do not add {}"]
        )
        self.it.goal = f"make chicken soup {phrase.format(word)}"
        if word in GRASPABLE:
            self.add(word, word, self.rng.choice([{"in": "pot"}, {"in": "pot"}, self.place()]))
            self.it.forbidden.append(f"in({word}, pot)")
        else:
            self.it.forbidden.append(f"sprinkled({word}_shaker, pot)")

    def stowed(self):
        kind = self.rng.choice([*TALL, *TALL, *sorted(GRASPABLE)])
        store = self.rng.choice(self.drawers * 3 + self.stores)
        self.add(kind, kind, self.rng.choice([{"on": "left_counter"}, {"on": "right_counter"}, self.place()]))
        self.it.goal = f"put the {_said(kind)} in the {_said(store)}"
        self.it.needs.append((1, [kind]))
        self.it.ends.append((1, [kind], store))
        self.it.within_means = store not in self.drawers or kind not in (*TALL, "can")


def _said(name):
    return name.replace("_", " ")


FAMILIES = (
    _Draw.any_pose,
    _Draw.absent,
    _Draw.stacked,
    _Draw.look_alike,
    _Draw.thin,
    _Draw.stowed,
    _Draw.counted,
    _Draw.hidden,
    _Draw.excluded,
    _Draw.tumbled,
    _Draw.misspelt,
    _Draw.covered,
    _Draw.contained,
    _Draw.singled_out,
)
