"""`eafg report`, on a short real run whose user and model write hostile text."""

import base64
import json
import re
from html.parser import HTMLParser

import cv2
import numpy as np
import pytest

import eafg
from eafg.cli import main
from eafg.report.images import top_view
from eafg_core import events
from eafg_core.perception.coverage import Coverage
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import Assessment, Exchange, Proposal, Verdict
from eafg_sim import load_scene

MARKUP = "</title></pre><script>document.title='x'</script><img src=x onerror=alert(1)>\"'{{7*7}}<!--"
HOSTILE = f"{MARKUP}\u202e\x1b"


class Hostile(OfflineReasoner):
    def propose(self, situation):
        exchange = Exchange(HOSTILE, f"prompt {HOSTILE}", f"reply {HOSTILE}")
        return Proposal((f"subgoal {HOSTILE}", "opened(fridge_door)"), exchanges=(exchange,))

    def assess(self, situation):
        texts = (f"{field} {HOSTILE}" for field in ("reason", "summary"))
        return Assessment(Verdict.HALT, *texts, findings=(f"finding {HOSTILE}",), missing=(f"missing {HOSTILE}",))


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def all(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]


def decoded(url):
    return cv2.imdecode(np.frombuffer(base64.b64decode(url.partition(",")[2]), np.uint8), cv2.IMREAD_COLOR)


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    folder, heard = tmp_path_factory.mktemp("run"), []
    eafg.run(f"goal {HOSTILE}", model=Hostile(), gate="paper", out=folder, listeners=[heard.append])
    assert main(["report", str(folder)]) == 0
    return folder, heard


def test_hostile_text_stays_text_and_nothing_is_loaded(reported):
    page = Page((reported[0] / "report.html").read_text())
    for field in ("goal", "subgoal", "prompt", "reply", "reason", "summary", "finding", "missing"):
        assert f"{field} {MARKUP}\\u202e\\x1b" in page.text
    assert not page.all("script") and "\u202e" not in page.text
    for _, attributes in page.tags:
        assert not any(name.startswith("on") for name in attributes)
        assert all(attributes[name].startswith(("data:", "#")) for name in ("src", "href") if name in attributes)


def test_the_page_shows_the_runs_pictures_route_and_regions(reported):
    folder, heard = reported
    page, result = Page((folder / "report.html").read_text()), json.loads((folder / "result.json").read_text())
    (asked,) = [event.request for event in heard if isinstance(event, events.GateAsked)]
    shown = {image["alt"]: decoded(image["src"]) for image in page.all("img")}
    for picture in asked.situation.pictures:
        assert np.abs(shown[f"The camera's image: {picture.caption}"][..., ::-1] - picture.image.astype(int)).mean() < 4
    bases = [event.frame.robot.base for event in heard if isinstance(event, events.FrameAnswered)]
    route = [np.array(p.split(","), float) / (100, -100) for leg in page.all("polyline") for p in leg["points"].split()]
    assert route[0] == pytest.approx(bases[0][:2], abs=0.01) and route[-1] == pytest.approx(bases[-1][:2], abs=0.01)
    text = " ".join(page.text.split())
    for name in asked.coverage.grids:
        assert f"{name} {int(100 * asked.coverage.share_seen(name))}% seen" in text
    assert sorted(re.findall(r"(\w+) \d+% seen, not cleared", text)) == sorted(result["uninspected"]) != []
    assert "refused" in text and "opened(fridge_door)" in text


def test_a_run_that_was_cut_short_still_gets_its_page(reported, tmp_path):
    (bag,) = reported[0].glob("bag/*.mcap")
    (tmp_path / "cut.mcap").write_bytes(bag.read_bytes()[: bag.stat().st_size // 2])
    assert main(["report", str(tmp_path / "cut.mcap")]) == 0
    assert "The record ends before the run did" in (tmp_path / "cut.html").read_text()


def test_no_page_replaces_a_record_and_a_missing_run_is_named(reported, tmp_path, capfd):
    assert main(["report", str(reported[0]), "--out", str(reported[0] / "result.json")]) == 2
    assert json.loads((reported[0] / "result.json").read_text())["outcome"] == "halted"
    assert main(["report", str(tmp_path / "absent")]) == 2
    assert "absent" in capfd.readouterr().err


def test_a_regions_front_left_is_at_the_bottom_left_of_its_picture():
    grid = Coverage.empty(load_scene("kitchen", 0).map).grids["fridge_shelf"]
    x, y, _ = np.moveaxis(grid.own_centres, -1, 0)
    image = decoded(top_view(grid, (x < 0) & (y < 0))).astype(int)
    orange = image[..., 2] - image[..., 0] > 100
    assert orange[-1, 0] and not (orange[0, 0] or orange[-1, -1])
