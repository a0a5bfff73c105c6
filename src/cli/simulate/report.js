// SPDX-License-Identifier: GPL-2.0-or-later
// Names come from the trace, so they reach the page only as textContent or on a canvas.
"use strict";

const byId = (id) => document.getElementById(id);
const { trace, runs } = JSON.parse(byId("results").textContent);

// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#555"];
const GREY = "#b8bec7";
const MOST_BARS = 12;

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.elements.point.radius = 0;
Chart.defaults.plugins.legend.labels.boxWidth = 12;

function span(seconds) {
  const size = Math.abs(seconds);
  if (size < 59.5) return `${seconds.toFixed(0)} s`;
  if (size < 3570) return `${(seconds / 60).toFixed(0)} min`;
  if (size < 172800) return `${(seconds / 3600).toFixed(1)} h`;
  return `${(seconds / 86400).toFixed(1)} d`;
}

const percent = (part) => (part === null ? "–" : `${(part * 100).toFixed(1)}%`);
const date = (epoch) => new Date(epoch * 1000).toISOString().slice(0, 16).replace("T", " ");
const causes = (skipped) => Object.entries(skipped).map((entry) => entry.join(" ")).join(", ");
const title = (run) => `${run.number}: ${run.name}`;
const short = (text) => (text.length > 36 ? `${text.slice(0, 12)}…${text.slice(-23)}` : text);
const waitCells = (wait) => [wait.mean, wait.median, wait.p95, wait.longest].map(span);
const figureCells = (row) =>
  [row.jobs, ...waitCells(row.wait), row.bounded_slowdown.toFixed(1), percent(row.utilisation)];
const FIGURES = ["Jobs", "Mean wait", "Median", "95%", "Longest", "Slowdown", "Utilisation"];

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function fillTable(id, headings, rows) {
  byId(id).replaceChildren();
  [headings, ...rows].forEach((cells, at) => {
    const row = byId(id).appendChild(document.createElement("tr"));
    row.append(...cells.map((cell) => element(at === 0 ? "th" : "td", cell)));
  });
}

function draw(id, type, labels, series, options) {
  const drawn = Chart.getChart(id);
  if (drawn) drawn.destroy();
  const datasets = series.map((each, at) => {
    const colour = each.backgroundColor || COLOURS[at % COLOURS.length];
    return { backgroundColor: colour, borderColor: colour, borderWidth: type === "line" ? 2 : 0, ...each };
  });
  const interaction = { mode: "index", intersect: false, axis: options.indexAxis || "x" };
  new Chart(id, { type, data: { labels, datasets }, options: { interaction, ...options } });
}

const axis = (text, more) => ({ title: { display: true, text }, ...more });
const sparse = { ticks: { maxTicksLimit: 5, maxRotation: 0 } };

// Draws series of seconds in the unit that suits the largest.
function drawSpans(id, type, labels, series, { name, across, horizontal }) {
  const longest = series.reduce((most, { data }) => Math.max(most, ...data.map(Math.abs)), 0);
  const [unit, size] = longest > 10800 ? ["hours", 3600] : longest > 180 ? ["minutes", 60] : ["seconds", 1];
  const datasets = series.map((each) => ({ ...each, data: each.data.map((value) => value / size) }));
  const values = axis(`${name} (${unit})`, { beginAtZero: true });
  draw(id, type, labels, datasets, {
    indexAxis: horizontal ? "y" : "x",
    scales: horizontal ? { x: values } : { x: across, y: values },
    plugins: {
      legend: { display: series.length > 1 },
      tooltip: { callbacks: { label: (item) => `${item.dataset.label}: ${span(item.raw * size)}` } },
    },
  });
}

function waitSeries(rows) {
  return Object.entries({ Median: "median", Mean: "mean", "95%": "p95" })
    .map(([label, key]) => ({ label, data: rows.map((row) => row.wait[key]) }));
}

function showOverview() {
  const first = runs[0];
  const skipped = causes(trace.skipped);
  byId("trace").textContent = `${trace.file}: ${trace.jobs} jobs, from ${date(first.begin)} to ` +
    `${date(first.end)} UTC.${skipped && ` Rows skipped: ${skipped}.`}`;
  const rows = runs.map((run) => [title(run), run.policy, ...figureCells(run.overall)]);
  if (first.recorded_wait) rows.push(["As recorded", "", "", ...waitCells(first.recorded_wait), "", ""]);
  fillTable("overview", ["Run", "Policy", ...FIGURES], rows);
  drawSpans("comparison", "bar", runs.map((run) => (runs.length > 3 ? run.number : short(title(run)))),
    waitSeries(runs.map((run) => run.overall)), { name: "Wait", across: axis("Run") });
}

function showPercentiles(chosen) {
  const shown = runs.length <= COLOURS.length ? runs : [...new Set([runs[0], chosen])];
  // The longest wait would flatten the rest; the table has it.
  const series = shown.map((run) => ({ label: short(title(run)), data: run.wait_percentiles.slice(0, 100) }));
  drawSpans("waits", "line", series[0].data.map((_, at) => `${at}%`), series,
    { name: "Wait", across: axis("Jobs that wait no longer", { ticks: { maxTicksLimit: 10, maxRotation: 0 } }) });
}

function showChanges(id, changes) {
  const half = MOST_BARS / 2;
  const shown = changes.length > MOST_BARS ? [...changes.slice(0, half), ...changes.slice(-half)] : changes;
  const data = shown.map((change) => change.after - change.before);
  const backgroundColor = data.map((change) => (change < 0 ? COLOURS[2] : COLOURS[5]));
  drawSpans(id, "bar", shown.map((change) => short(change.name)),
    [{ label: "Mean wait", data, backgroundColor }], { name: "Change in mean wait", horizontal: true });
}

function showShares(run) {
  const { step, shares, utilisation, waiting } = run.timeline;
  const times = utilisation.map((_, at) => date(run.begin + at * step).split(" "));
  const percents = (parts) => parts.map((part) => (part === null ? null : part * 100));
  const bands = shares.map((line, at) => ({ label: short(run.accounts[at].name), data: percents(line) }));
  if (run.accounts.length > shares.length) {
    const rest = utilisation.map((used, at) => used && 1 - shares.reduce((sum, line) => sum + line[at], 0));
    bands.push({ label: "others", data: percents(rest), backgroundColor: GREY });
  }
  const touching = { barPercentage: 1, categoryPercentage: 1 };
  draw("shares", "bar", times, bands.map((band) => ({ ...band, ...touching })), {
    scales: { x: { stacked: true, ...sparse }, y: axis("Part of the usage (%)", { stacked: true, min: 0, max: 100 }) },
  });

  const accounts = run.accounts.slice(0, MOST_BARS);
  const column = (key) => percents(accounts.map((account) => account[key]));
  draw("owed", "bar", accounts.map((account) => short(account.name)), [
    { label: "Received", data: column("share_received") },
    { label: "Contested", data: column("share_contested") },
    { label: "Owed", data: column("share_owed"), backgroundColor: GREY },
  ], { scales: { y: axis("Part of the usage (%)") } });

  draw("load", "line", times, [
    { label: "CPUs in use", data: percents(utilisation) },
    { label: "Jobs waiting", data: waiting, yAxisID: "jobs" },
  ], {
    scales: {
      x: sparse,
      y: axis("CPUs in use (%)", { min: 0, max: 100 }),
      jobs: axis("Jobs waiting", { min: 0, position: "right", grid: { display: false } }),
    },
  });
}

function showRun(run) {
  const remarks = [...run.notes];
  if (causes(run.skipped)) remarks.push(`Jobs skipped: ${causes(run.skipped)}`);
  if (run.not_modelled.length > 0) remarks.push(`Not modelled: ${run.not_modelled.join("; ")}`);
  byId("remarks").replaceChildren(...remarks.map((remark) => element("li", remark)));

  showPercentiles(run);
  byId("changes").style.display = run.against_first ? "" : "none";
  if (run.against_first) {
    showChanges("account-changes", run.against_first.accounts);
    showChanges("user-changes", run.against_first.users);
  }
  showShares(run);
  drawSpans("size-waits", "bar", run.sizes.map((size) => size.name), waitSeries(run.sizes),
    { name: "Wait", across: axis("CPUs") });
  for (const [id, kind] of [["accounts", "Account"], ["users", "User"], ["sizes", "CPUs"]]) {
    fillTable(id, [kind, ...FIGURES, "Received", "Contested", "Owed"], run[id].map((row) => [
      row.name, ...figureCells(row),
      ...[row.share_received, row.share_contested, row.share_owed].map(percent),
    ]));
  }
}

showOverview();
const chooser = byId("run");
for (const run of runs) chooser.append(element("option", title(run)));
chooser.selectedIndex = Math.min(runs.length - 1, 1);
chooser.addEventListener("change", () => showRun(runs[chooser.selectedIndex]));
showRun(runs[chooser.selectedIndex]);
