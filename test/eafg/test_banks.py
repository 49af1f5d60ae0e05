"""Open stores that stand side by side are taken in by one view."""

from itertools import count

import eafg

ROOM = """
floor: [-3, -3, 4, 0.6]
start: {x: -0.3, y: -1.0, heading: -90}
fixtures:
  rack:
    type: run
    from: [0, 0]
    bottom: 0.85
    height: 0.4
    units: {a: {width: 0.6, stack: shelves}, b: {width: 0.6, stack: shelves}, c: {width: 0.6, stack: shelves}}
  wall: {type: wall, at: [0.5, 0.35], size: [7, 0.1, 2.4]}
"""


def test_a_bank_of_open_shelves_is_cleared_sooner_than_one_shelf_after_another(tmp_path, monkeypatch):
    (tmp_path / "room.yaml").write_text(ROOM)

    def seconds(seed):
        result = eafg.run("pick up the tomato", scene=tmp_path / "room.yaml", seed=seed, out=tmp_path / next(folders))
        assert (result.outcome, result.truth.collisions) == ("halted", 0)
        return result.seconds.robot_motion

    folders = map(str, count())
    together = [seconds(seed) for seed in range(6)]
    monkeypatch.setattr("eafg_tamp.manipulation.goals.bank_view", lambda *_: ())
    apart = [seconds(seed) for seed in range(6)]
    assert sum(together) < sum(apart)
