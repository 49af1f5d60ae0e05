"""Renders a run's HTML report."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import jinja2

from eafg.crops import Crops
from eafg.instances import score_text
from eafg.report.floor_plan import floor_plan
from eafg.report.images import photo
from eafg.report.model_calls import ModelCalls
from eafg.report.observations import Observations
from eafg.report.timeline import Timeline
from eafg.result import Result
from eafg_core.events import Event
from eafg_core.evidence.requirements import kinds_missing
from eafg_core.world.map import Map
from eafg_core.world.robot import RobotDescription


def page(
    result: Result, stream: Iterable[Event], world_map: Map, robot: RobotDescription, versions: Mapping[str, str]
) -> str:
    calls, timeline, observations, crops = ModelCalls(), Timeline(), Observations(world_map, robot), Crops()
    for event in stream:
        for listener in (calls, timeline, observations, crops):
            listener(event)
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        finalize=_visible,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["clock"] = lambda seconds: "{}:{:02}".format(*divmod(round(seconds), 60))
    templates.filters["percent"] = lambda share: f"{int(100 * share)}%"
    templates.filters |= {"photo": photo, "score": score_text}
    return templates.get_template("page.html").render(
        result=result,
        grounds=result.rounds[-1].grounds if result.rounds else (),
        calls=calls.all,
        timeline=timeline,
        observations=observations,
        crops=crops,
        regions=observations.regions(result.uninspected, kinds_missing(world_map, result.requirements, result.missing)),
        floor=floor_plan(world_map, timeline),
        versions=versions,
    )


def _visible(value: object) -> object:
    """Spell out control characters, which could reorder or hide the text around them. Markup is the templates' own."""
    if not isinstance(value, str) or hasattr(value, "__html__") or value.isprintable():
        return value
    return "".join(c if c.isprintable() or c in "\n\t" else " " if c.isspace() else ascii(c)[1:-1] for c in value)
