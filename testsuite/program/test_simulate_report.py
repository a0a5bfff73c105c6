# SPDX-License-Identifier: GPL-2.0-or-later
"""The page of `fairway simulate --report`, in Chromium."""

import calendar
import html
import json
import os
import re

import pytest

import harness
from simulation import HOUR, ONE_NODE, ORIGIN, Simulator, job

MARKUP = "</script><b id=bold>ben<!--"
DAY = 24 * HOUR

#: Added to the page, to tell what it shows at first, and then with run 1 and run 3 chosen.
PROBE = """<script>
function shown() {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const byId = (nodes, read) => Object.fromEntries(nodes.map((node) => [node.id, read(node)]));
  const painted = (canvas) => canvas.getContext("2d")
    .getImageData(0, 0, canvas.width, canvas.height).data.filter(Boolean).length;
  const chart = ({ canvas, data, scales, chartArea }) => ({
    painted: painted(canvas),
    labels: data.labels,
    series: data.datasets.map(({ label, data, backgroundColor }, at) => ({
      label, data, colour: backgroundColor,
      across: Chart.getChart(canvas).getDatasetMeta(at).data
        .map(({ x }) => (x - chartArea.left) / chartArea.width),
    })),
    ticks: scales.x.ticks.map(({ value, label }) => ({
      value, label, across: (scales.x.getPixelForValue(value) - chartArea.left) / chartArea.width,
    })),
  });
  return {
    charts: byId(all("canvas").filter((canvas) => canvas.offsetParent),
      (canvas) => chart(Chart.getChart(canvas))),
    tables: byId(all("table"), (table) =>
      [...table.rows].map((row) => [...row.cells].map((cell) => cell.textContent))),
    text: document.body.innerText,
    overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    bold: document.getElementById("bold") !== null,
    loaded: performance.getEntriesByType("resource").length,
  };
}
const views = [shown()];
document.getElementById("run").selectedIndex = 0;
document.getElementById("run").dispatchEvent(new Event("change"));
views.push(shown());
document.querySelector("#overview [data-run='3']")?.click();
views.push(shown());
const ticks = Object.fromEntries([1 / 24, 1, 5, 30, 90, 340, 3000].map((days) =>
  [days, timeTicks(ORIGIN + 1234, ORIGIN + 1234 + days * 86400, 6)]));
document.body.replaceChildren(
  Object.assign(document.createElement("pre"), { textContent: JSON.stringify({ views, ticks }) }));
</script>""".replace("ORIGIN", str(ORIGIN))


def probe(folder, width):
    page = folder / "page.html"
    page.write_text(page.read_text("utf-8").replace("</body>", PROBE + "</body>"), "utf-8")
    browser = harness.run(
        "chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
        "--disable-background-networking", "--disable-component-update", "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND", "--disable-dev-shm-usage",
        *(["--no-sandbox"] if os.geteuid() == 0 else []), f"--user-data-dir={folder / 'profile'}",
        "--enable-logging=stderr", f"--window-size={width},2000", "--dump-dom", page.as_uri(),
    )
    # The probe's reading of pixels draws a hint about speed.
    assert not re.findall(r"CONSOLE(?!.*Canvas2D).*", browser.stderr)
    return json.loads(html.unescape(re.search(r"<pre>(.*)</pre>", browser.stdout)[1]))


@pytest.fixture(scope="module")
def sweep(program, tmp_path_factory):
    """In runs 2 and 3 the second user passes ana. Only run 3 has a topology."""
    simulate = Simulator(program, tmp_path_factory.mktemp("sweep"))
    simulate.write("fair.conf", ONE_NODE + "PriorityWeightFairshare=1000\n")
    simulate.write("tree.conf", "Include fair.conf\nTopologyPlugin=topology/tree\n")
    jobs = [job(), job(), job(user=MARKUP, account="\u202eshop")]
    simulate(jobs, "--config=fair.conf", "--config=tree.conf", "--report=page.html")
    return probe(simulate.folder, 1280)


@pytest.fixture(scope="module")
def views(sweep):
    return sweep["views"]


@pytest.fixture(scope="module")
def alone(program, tmp_path_factory):
    """One run in a narrow window. Its waits are 0, 1, 2 and 3 minutes, and a month."""
    simulate = Simulator(program, tmp_path_factory.mktemp("alone"))
    jobs = [job(17, 60)] * 3 + [job(17, 30 * DAY), job(17, 60, user="W" * 200, account="W" * 200)]
    simulate(jobs, "--report=page.html", conf=ONE_NODE + "PriorityType=priority/basic\n")
    return probe(simulate.folder, 500)["views"][0]


def colours(chart):
    lists = [each["colour"] if isinstance(each["colour"], list) else [each["colour"]]
             for each in chart["series"]]
    return set().union(*lists)


def test_every_chart_is_drawn_with_nothing_loaded(views, alone):
    of_one = {"comparison", "waits", "shares-0", "shares-1", "owed", "size-waits", "load", "queue"}
    assert alone["charts"].keys() == of_one
    assert views[0]["charts"].keys() == of_one | {"trade", "account-changes", "user-changes"}
    for view in (views[0], alone):
        assert min(chart["painted"] for chart in view["charts"].values()) > 5000
        assert view["loaded"] == 0


def test_the_page_opens_with_its_conclusion(views, alone):
    lines = [line for line in views[0]["text"].splitlines() if line]
    assert lines[1] == "All 3 runs have the same mean wait: 1.0 h."
    assert [row[:5] for row in views[0]["tables"]["overview"]] == [
        ["Rank", "Run", "Mean wait", "Fairness", "Longest wait"],
        ["1", "2: fair.conf", "1.0 h", "100.0%", "2.0 h"],
        ["1", "3: tree.conf", "1.0 h", "100.0%", "2.0 h"],
        ["1", "1: slurm.conf", "1.0 h", "50.0%", "2.0 h"],
    ]
    assert "The median wait is 2 min" in alone["text"][:200]
    assert "Settings that differ" not in alone["text"]


def test_what_a_run_leaves_out_is_shown_whichever_is_chosen(views):
    for view in views:
        assert re.search(r"Run 3: Not modelled: .*topology/tree", view["text"])


def test_the_charts_show_the_chosen_run(views):
    assert views[0]["charts"]["user-changes"]["series"][0]["data"] == [-HOUR, HOUR / 2]
    assert "user-changes" not in views[1]["charts"]
    assert views[2]["charts"]["waits"]["series"][1]["colour"] in colours(views[2]["charts"]["load"])


def test_each_account_is_shown_against_what_it_was_owed(views):
    def by_hour(view):
        return {each["label"]: [each["data"][at]["y"] for at in (10, 30, 50)]
                for each in view["charts"]["shares-1"]["series"]}

    assert by_hour(views[0]) == {
        "Received": [0, 100, 0], "Owed then": [50, 50, 0], "Owed overall": [50, 50, 50]}
    assert by_hour(views[1]) == {
        "Received": [0, 0, 100], "Owed then": [50, 50, 100], "Owed overall": [50, 50, 50]}


def test_a_median_of_minutes_shows_beside_a_wait_of_a_month(alone):
    chart = alone["charts"]["comparison"]
    (median,) = chart["series"][0]["across"]
    across = {tick["label"]: tick["across"] for tick in chart["ticks"]}
    assert 0.1 < median < across["10 min"]


def test_a_colour_keeps_one_meaning(views):
    second, first = (colours(view["charts"]["load"]) for view in views[:2])
    owed = colours(views[0]["charts"]["owed"]) - second
    changes = colours(views[0]["charts"]["user-changes"])
    assert len(first | second | owed | changes) == 5
    for view, own in zip(views, (second, first)):
        charts = view["charts"]
        for name in ("shares-0", "shares-1", "owed", "size-waits", "queue"):
            assert colours(charts[name]) - owed == own
        by_run = charts["comparison"]
        bars = dict(zip(by_run["labels"], by_run["series"][0]["colour"]))
        assert {bars["1: slurm.conf"]} == first
        assert bars == {each["label"]: each["colour"] for each in charts["waits"]["series"]}
        assert not set(bars.values()) & (owed | changes)


def test_ticks_fall_on_round_dates(sweep, alone):
    # The trace begins just after midnight on Monday 6 January.
    for name in ("shares-0", "load", "queue"):
        assert [(tick["value"], tick["label"]) for tick in alone["charts"][name]["ticks"]] == [
            (ORIGIN + 7 * DAY * week, label)
            for week, label in enumerate(["13 Jan", "20 Jan", "27 Jan", "3 Feb"], 1)]
    assert [[label for _, label in ticks] for _, ticks in sorted(
        sweep["ticks"].items(), key=lambda entry: float(entry[0]))] == [
        ["00:30", "00:40", "00:50", "01:00", "01:10", "01:20"],
        ["06:00", "12:00", "18:00", "7 Jan"],
        ["7 Jan", "8 Jan", "9 Jan", "10 Jan", "11 Jan"],
        ["13 Jan", "20 Jan", "27 Jan", "3 Feb"],
        ["1 Feb", "1 Mar", "1 Apr"],
        ["1 Mar", "1 May", "1 Jul", "1 Sep", "1 Nov"],
        ["2026", "2028", "2030", "2032"],
    ]
    assert sweep["ticks"]["90"][1][0] == calendar.timegm((2025, 3, 1, 0, 0, 0))


def test_a_long_name_does_not_widen_a_narrow_page(alone):
    assert alone["overflow"] == 0


def test_a_name_stays_text(views):
    rows = [view["tables"]["users"][2][:3] for view in views[:2]]
    assert rows == [[MARKUP, "1", "1.0 h"], [MARKUP, "1", "2.0 h"]]
    assert not views[0]["bold"]
    # That mark would have the rest of the sentence read backwards.
    assert "account \\u202eshop gains" in views[0]["text"]


def test_the_settings_that_differ_come_before_the_figures(views):
    (row,) = [row for row in views[0]["tables"]["settings"] if row[0] == "PriorityWeightFairshare"]
    assert row[1] in ("0", "not set") and row[2:] == ["1000", "1000"]
    assert views[0]["text"].index("Settings that differ") < views[0]["text"].index("ranked by")
