"""Runs generated episodes, and checks each result against the truth. `make hunt` runs it; see docs/evaluation.md."""

import argparse
import json
import shutil
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from unittest.mock import patch

from hunt_checker import faults_of
from hunt_episodes import draw

import eafg
from eafg_core import events
from eafg_sim import Simulation, load_scene


def play(seed, folder):
    """One episode's row. The scene and the run stay in `folder`."""
    episode, path = draw(seed, folder)
    row = {"seed": seed, "family": episode.family, "goal": episode.goal, "within_means": episode.within_means}
    in_view, truths, judge = set(), [], Simulation.truth

    def watch(event):
        if isinstance(event, events.FrameAnswered):
            in_view.update(label.name for label in event.frame.legend)

    def keep(simulation):
        truths.append(judge(simulation))
        return truths[-1]

    began = time.process_time()
    try:
        with patch.object(Simulation, "truth", keep):
            result = eafg.run(episode.goal, scene=path, seed=seed, out=folder / f"run-{seed}", listeners=[watch])
    except eafg.InputError as refusal:
        return row | {"outcome": "refused", "reason": str(refusal), "faults": []}
    scene = load_scene(path, seed)
    faults = faults_of(episode, result, scene.map, scene.world, truths[-1].world, in_view)
    if not faults:
        shutil.rmtree(result.folder / "bag")
    row["cpu_seconds"] = round(time.process_time() - began, 1)
    return row | {"outcome": str(result.outcome), "reason": result.reason, "faults": faults}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int)
    parser.add_argument("--out", type=Path, required=True, help="a new folder; only faulty runs keep their bags")
    parser.add_argument("--workers", type=int, default=2)
    given = parser.parse_args()
    given.out.mkdir(parents=True)
    rows = []
    with ProcessPoolExecutor(given.workers) as pool, (given.out / "rows.jsonl").open("w", buffering=1) as file:
        for row in pool.map(partial(play, folder=given.out), range(given.first, given.first + given.count)):
            rows.append(row)
            file.write(json.dumps(row) + "\n")
            print(row["seed"], row["family"], repr(row["goal"]), row["outcome"], *row["faults"], sep=" | ", flush=True)
    fair = [row for row in rows if row["within_means"] and row["outcome"] != "refused"]
    answered = sum(row["outcome"] in ("completed", "halted") for row in fair)
    faulty = [row["seed"] for row in rows if row["faults"]]
    print(dict(Counter(row["outcome"] for row in rows)))
    print(f"Understood and within the hand's means: {len(fair)}, of which {answered} completed or halted.")
    print(f"Episodes with a fault: {faulty or 'none'}")
    return 1 if faulty else 0


if __name__ == "__main__":
    sys.exit(main())
