// SPDX-License-Identifier: GPL-2.0-or-later
// The top of the page, which compares the runs, and the choice of one.
/* global byId, percent, span, count, jobCount, visible, short, element, fillTable, COLUMNS,
   figureColumns, COLOURS, draw, waitPlace, waitAxis, spanAxis, percentAxis, drawWaitRanges,
   dateTime, showRun */
"use strict";

const { trace, conclusion, ranking, runs } = JSON.parse(byId("results").textContent);
const places = ranking.order.map((place) => ({ ...place, run: runs[place.run - 1] }));
const [first] = runs;
const several = runs.length > 1;
const isOverall = ranking.account === null && ranking.user === null;
const varied = Object.keys(first.varied);
const MOST_SIDE_BY_SIDE = 4;
const MOST_CHARTED = 12;

const causes = (skipped) => Object.entries(skipped).map((entry) => entry.join(" ")).join(", ");
const title = (run) => `${run.number}: ${run.name}`;
const namesFit = runs.length <= MOST_SIDE_BY_SIDE && runs.every((run) => run.name.length <= 24);
const label = (run) => (namesFit ? visible(title(run)) : `Run ${run.number}`);
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const textColumn = (heading, cell) => ({ heading, cell, style: "text" });
const setting = (run, key) => ({ ...run.varied, ...run.settings }[key] || "not set");

function colourOf(run, chosen) {
  if (run === first) return COLOURS.firstRun;
  return run === chosen ? COLOURS.chosenRun : COLOURS.otherRun;
}

function showConclusion() {
  const skipped = causes(trace.skipped);
  const dated = runs.filter((run) => run.end > run.begin);
  const period = () => `, replayed from ${dateTime(Math.min(...dated.map((run) => run.begin)))} ` +
    `to ${dateTime(Math.max(...dated.map((run) => run.end)))} UTC`;
  byId("trace").textContent =
    `Fairway simulation of ${visible(trace.file)}: ${jobCount(trace.jobs)}` +
    `${dated.length > 0 ? period() : ""}.${skipped && ` Rows skipped: ${skipped}.`}`;
  byId("verdict").textContent = visible(conclusion[0]);
  byId("conclusion").append(...conclusion.slice(1).map((sentence) => element("li", sentence)));
}

function showSettings() {
  const keys = [...new Set(runs.flatMap((run) => Object.keys({ ...run.varied, ...run.settings })))]
    .filter((key) => runs.some((run) => setting(run, key) !== setting(first, key)));
  byId("differences").hidden = keys.length === 0;
  const best = places[0].run;
  const few = runs.length <= MOST_SIDE_BY_SIDE;
  const tried = (key) => [...new Set(runs.map((run) => setting(run, key)))]
    .sort(new Intl.Collator("en", { numeric: true }).compare).join(" · ");
  fillTable("settings", [
    textColumn("Setting", (key) => key),
    ...(few ? runs : [...new Set([first, best])]).map((run) =>
      textColumn(`Run ${run.number}${run === best && places[1]?.rank > 1 ? " (best)" : ""}`,
        (key) => setting(run, key))),
    ...(few ? [] : [textColumn("All values tried", tried)]),
  ], keys);
}

// What was varied gets a column for each key, so that a row stays one line.
function runColumns() {
  if (varied.length === 0) return [textColumn("Run", (place) => title(place.run))];
  const files = runs.some((run) => run.config !== first.config);
  return [
    textColumn("Run", (place) => place.run.number),
    ...(files ? [textColumn("File", (place) => place.run.config)] : []),
    ...varied.map((key) => textColumn(key, (place) => place.run.varied[key] || "not set")),
  ];
}

function showRanking() {
  const overall = (key) =>
    ({ ...COLUMNS[key], key, cell: (place) => COLUMNS[key].cell(place.run.overall) });
  const { heading, format } = COLUMNS[ranking.figure];
  const goal = {
    heading: isOverall ? heading : capital(short(ranking.title, 50)), style: several ? "goal" : "",
    key: isOverall ? ranking.figure : "",
    cell: ({ value }) => (value === null ? "–" : format(value)),
  };
  const keys =
    new Set(["fairness", "longest-wait", ...figureColumns(runs.map((run) => run.overall))]);
  keys.delete(goal.key);
  const columns = [
    ...(several ? [{ heading: "Rank", cell: (place) => place.rank ?? "–" }] : []),
    ...runColumns(),
    goal,
    ...[...keys].filter((key) => key !== "jobs").map(overall),
    {
      heading: "Jobs",
      cell: ({ run, jobs_missing: missing }) =>
        count(run.overall.jobs) + (missing > 0 ? ` (${count(missing)} fewer)` : ""),
    },
    ...(varied.length > 0 ? [] : [textColumn("Policy", (place) => place.run.policy)]),
  ];
  byId("ranked-by").textContent =
    several ? `${count(runs.length)} runs, ranked by ${short(ranking.title, 60)}` : "Figures";
  fillTable("overview", columns, places).forEach((row, at) => {
    row.dataset.run = places[at].run.number;
    row.addEventListener("click", () => choose(places[at].run));
  });
  if (!first.recorded_wait) return;
  const recorded = { wait: first.recorded_wait };
  byId("overview").appendChild(element("tr", "", "note")).append(...columns.map((column) => {
    if (column.heading === "Run") return element("td", "As recorded", "text");
    return element("td", column.key?.endsWith("-wait") ? COLUMNS[column.key].cell(recorded) : "");
  }));
}

// Each remark once, with the runs that it concerns unless it concerns all.
function showRemarks() {
  const runsOf = new Map();
  for (const run of runs) {
    const remarks = [...run.notes];
    if (causes(run.skipped)) remarks.push(`Jobs skipped: ${causes(run.skipped)}`);
    if (run.not_modelled.length > 0) remarks.push(`Not modelled: ${run.not_modelled.join("; ")}`);
    for (const remark of remarks) {
      if (!runsOf.has(remark)) runsOf.set(remark, []);
      runsOf.get(remark).push(run.number);
    }
  }
  for (const [remark, numbers] of runsOf) {
    const which = numbers.length < runs.length ? `Run ${numbers.join(", ")}: ` : "";
    byId("remarks").append(element("li", which + remark));
  }
}

function showWaits(chosen) {
  const shown = places.map((place) => place.run)
    .filter((run, at) =>
      run.overall.jobs > 0 && (at < MOST_CHARTED || run === first || run === chosen));
  byId("waits-title").textContent =
    runs.length > MOST_CHARTED ?
      `Waits of the ${MOST_CHARTED} best runs, and of run 1` : "Waits by run";
  drawWaitRanges("comparison",
    shown.map((run) =>
      ({ label: label(run), wait: run.overall.wait, colour: colourOf(run, chosen) })));
  const named = (run) => run === first || run === chosen;
  draw("waits", "line", {
    series: shown.map((run) => ({
      label: label(run), colour: colourOf(run, chosen), borderWidth: named(run) ? 2.5 : 1,
      order: named(run) ? 0 : 1,
      data: run.wait_percentiles.map((wait, x) => ({ x, y: waitPlace(wait), wait })),
    })),
    scales: {
      x: {
        type: "linear", min: 0, max: 100,
        ticks: {
          stepSize: 25, maxRotation: 0,
          callback: (part) => (part === 50 ? "median" : `${part}%`),
        },
      },
      y: waitAxis(Math.max(0, ...shown.map((run) => run.overall.wait.longest))),
    },
    plugins: {
      legend: { display: several, labels: { filter: (item) => named(shown[item.datasetIndex]) } },
    },
    tips: {
      title: ([item]) => `${item.raw.x}% of jobs wait at most`,
      label: (item) => `${item.dataset.label}: ${span(item.raw.wait)}`,
    },
  });
}

// What each run pays in fairness for the ranked figure; if that is fairness, in the mean wait.
function showTrade(chosen) {
  const byFairness = isOverall && ranking.figure === "fairness";
  const key = byFairness ? "mean-wait" : ranking.figure;
  const { format } = COLUMNS[key];
  const dots = places
    .map(({ run, value }) =>
      ({ run, x: byFairness ? run.overall.wait.mean : value, y: run.overall.fairness }))
    .filter(({ x, y }) => x !== null && y !== null);
  byId("trade").closest("figure").hidden = dots.length < 3;
  if (dots.length < 3) return;
  byId("waits").closest("figure").style.gridColumn = "1 / -1";
  byId("trade-title").textContent =
    `Fairness against ${byFairness ? "mean wait" : short(ranking.title, 50)}`;
  const [least, most] = [Math.min, Math.max].map((pick) => pick(...dots.map((dot) => dot.x)));
  const series = [...new Set([first, chosen]), null].map((run) => ({
    label: run ? label(run) : "Other runs", colour: colourOf(run, chosen), clip: false,
    pointRadius: run ? 7 : 4, pointHoverRadius: 8, order: run ? 0 : 1,
    data: dots.filter((dot) => (run ? dot.run === run : dot.run !== first && dot.run !== chosen))
      .map((dot) => ({ x: dot.x, y: dot.y * 100, number: dot.run.number })),
  }));
  draw("trade", "scatter", {
    series,
    interaction: { mode: "nearest", intersect: true },
    scales: {
      x: key.endsWith("-wait") ? spanAxis([least, most]) :
        { ticks: { maxTicksLimit: 6, callback: format } },
      y: percentAxis({ title: { display: true, text: "Fairness" } }),
    },
    plugins: { legend: { display: true } },
    tips: {
      title: ([item]) => short(title(runs[item.raw.number - 1]), 70),
      label: ({ raw }) => `${format(raw.x)}, fairness ${percent(raw.y / 100)}`,
    },
    onClick(_, [dot]) {
      // Choosing replaces this chart, which must first finish with the click.
      if (dot) setTimeout(choose, 0, runs[series[dot.datasetIndex].data[dot.index].number - 1]);
    },
  });
}

function choose(chosen) {
  byId("run").selectedIndex = chosen.number - 1;
  byId("chooser").style.borderBottom = `4px solid ${colourOf(chosen, chosen)}`;
  for (const row of byId("overview").querySelectorAll("[data-run]")) {
    row.style.setProperty("--run", colourOf(runs[row.dataset.run - 1], chosen));
  }
  showTrade(chosen);
  showWaits(chosen);
  showRun(chosen, colourOf(chosen, chosen));
}

showConclusion();
showSettings();
showRanking();
showRemarks();
byId("chooser").hidden = !several;
for (const run of runs) byId("run").append(element("option", short(title(run), 120)));
byId("run").addEventListener("change", () => choose(runs[byId("run").selectedIndex]));
choose(places.find((place) => place.run !== first)?.run ?? first);
