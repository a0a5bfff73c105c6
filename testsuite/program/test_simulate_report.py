# SPDX-License-Identifier: GPL-2.0-or-later
"""The page of `fairway simulate --report`, in Chromium."""

import html
import json
import os
import re

import pytest

import harness
from simulation import Simulator, job

MARKUP = "</script><b id=bold>ben<!--"

#: Added to the page, to tell what it shows before and after another run is chosen.
PROBE = """<script>
function shown() {
  const painted = (canvas) => canvas.getContext("2d")
    .getImageData(0, 0, canvas.width, canvas.height).data.filter(Boolean).length;
  const charts = [...document.querySelectorAll("canvas")].filter((canvas) => canvas.offsetParent);
  return {
    painted: Object.fromEntries(charts.map((canvas) => [canvas.id, painted(canvas)])),
    data: Object.fromEntries(charts.map((canvas) =>
      [canvas.id, Chart.getChart(canvas).data.datasets.map((dataset) => dataset.data)])),
    users: [...document.getElementById("users").rows]
      .map((row) => [...row.cells].map((cell) => cell.textContent)),
    bold: document.getElementById("bold") !== null,
    loaded: performance.getEntriesByType("resource").length,
  };
}
const views = [shown()];
document.getElementById("run").selectedIndex = 0;
document.getElementById("run").dispatchEvent(new Event("change"));
views.push(shown());
document.body.replaceChildren(
  Object.assign(document.createElement("pre"), { textContent: JSON.stringify(views) }));
</script>"""


@pytest.fixture(scope="module")
def views(program, tmp_path_factory):
    """Of the second run, in which the second user passes ana, and then of the first."""
    folder = tmp_path_factory.mktemp("report")
    jobs = [job(), job(1), job(2, user=MARKUP, account="shop")]
    Simulator(program, folder)(jobs, "--vary=PriorityWeightFairshare=0,1000", "--report=page.html")
    page = folder / "page.html"
    page.write_text(page.read_text("utf-8").replace("</body>", PROBE + "</body>"), "utf-8")
    browser = harness.run(
        "chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
        "--disable-background-networking", "--disable-component-update", "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND", "--disable-dev-shm-usage",
        *(["--no-sandbox"] if os.geteuid() == 0 else []), f"--user-data-dir={folder / 'profile'}",
        "--enable-logging=stderr", "--window-size=1280,2000", "--dump-dom", page.as_uri(),
    )
    # The probe's reading of pixels draws a hint about speed.
    assert not re.findall(r"CONSOLE(?!.*Canvas2D).*", browser.stderr)
    return json.loads(html.unescape(re.search(r"<pre>(.*)</pre>", browser.stdout)[1]))


def test_every_chart_is_drawn_with_nothing_loaded(views):
    assert views[0]["painted"].keys() == {
        "comparison", "waits", "account-changes", "user-changes", "shares", "owed", "load",
        "size-waits",
    }
    assert min(views[0]["painted"].values()) > 5000
    assert views[0]["loaded"] == 0


def test_the_charts_show_the_chosen_run(views):
    assert views[0]["data"]["user-changes"] == [[-60, 30]]
    assert views[0]["data"]["shares"][1] == [0] * 40 + [100] * 40 + [0] * 40
    assert views[1]["data"]["shares"][1] == [0] * 80 + [100] * 40
    assert "user-changes" not in views[1]["data"]


def test_a_name_stays_text(views):
    rows = [view["users"][2][:3] for view in views]
    assert rows == [[MARKUP, "1", "1.0 h"], [MARKUP, "1", "2.0 h"]]
    assert not views[0]["bold"]
