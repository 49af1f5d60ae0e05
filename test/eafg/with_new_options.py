"""A script: declares three options by one added line each, and prints where they arrive, as JSON."""

import inspect
import json
import sys
from importlib.util import find_spec, module_from_spec
from pathlib import Path


def add_line(name, before, line):
    """Import a module as if `line` had been typed into its source."""
    spec = find_spec(name)
    source = Path(spec.origin).read_text()
    assert source.count(before) == 1
    sys.modules[name] = module_from_spec(spec)
    exec(source.replace(before, f"    {line}\n{before}"), vars(sys.modules[name]))


def arrivals(older_sweep):
    import eafg
    from eafg.cli import main
    from eafg.evaluation.suite import load_suite
    from eafg.nodes.parameters import PARAMETERS, config_of
    from eafg.schemas import schema_text
    from eafg_ros.bags import open_record

    main(["run", "put the pot in the oven", "--glances", "7", "--grip-force", "2.5", "--out", "run"])
    scenarios = "scenarios: {a: {goal: g, outcome: halted}}"
    Path("suite.yaml").write_text(
        f"options: {{a: {{glances: 4}}}}\nmodels: {{model: 'openai:m', top_k: 9}}\n{scenarios}"
    )
    suite, recorded = load_suite("suite.yaml"), json.loads(Path("run/result.json").read_text())["options"]
    declared = {node: {each.name: each.default for each in own} for node, own in PARAMETERS.items()}
    from_ros = config_of(declared["evidence_planner"] | {"glances": 5, "top_k": 3})
    return {
        "keyword": inspect.signature(eafg.run).parameters["glances"].default,
        "result": [recorded["glances"], recorded["grip_force"]],
        "bag": open_record("run").options.glances,
        "suite": [suite.options["a"].glances, suite.models["openai:m"].keywords()["model_settings"].top_k],
        "schema": "looks at each place" in schema_text("suite"),
        "nodes": [node for node, own in declared.items() if "grip_force" in own],
        "parameter": [from_ros.glances, from_ros.model_settings.top_k, from_ros.grip_force],
        "refused": main(["run", "put the pot in the oven", "--glances", "0"]),
        "resumed": main(["eval", f"{older_sweep}/tiny.yaml", "--out", f"{older_sweep}/sweep"]),
    }


if __name__ == "__main__":
    glances = 'glances: int = option(2, "looks at each place", least=1)'
    top_k = 'top_k: int | None = option(None, "tokens to sample from", least=1)'
    force = 'grip_force: float = option(1.0, "newtons", least=0, read_by=("executor",))'
    add_line("eafg_core.executive.loop_options", "    rounds: int", glances)
    add_line("eafg_core.reasoning.model_settings", "    constrain: bool", top_k)
    add_line("eafg.config", "    gui: bool", force)
    Path("arrivals.json").write_text(json.dumps(arrivals(sys.argv[1])))
