// SPDX-License-Identifier: GPL-2.0-or-later
// Colours, axes and kinds of chart.
/* global byId, span */
/* exported COLOURS, draw, waitPlace, waitAxis, spanAxis, timeAxis, percentAxis, drawWaitRanges,
   fitRows */
"use strict";

// Each has one meaning on the whole page, so accounts and figures have none of their own.
const COLOURS = {
  firstRun: "#0072b2",
  chosenRun: "#e69f00",
  otherRun: "#a9b1bc",
  owed: "#1c2430",
  gain: "#009e73",
  loss: "#b2182b",
};
const [MINUTE, HOUR, DAY] = [60, 3600, 86400];

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.color = "#4a5565";
Chart.defaults.elements.point.radius = 0;
Chart.defaults.elements.line.borderWidth = 2;
Chart.defaults.plugins.legend.display = false;
Chart.defaults.plugins.legend.labels.boxWidth = 12;

// Each of `series` has a `colour`. `tips` gives the tooltip's `title` and each `label`.
function draw(canvas, type, { labels, series, tips, ...options }) {
  Chart.getChart(canvas)?.destroy();
  const datasets = series.map(({ colour, ...rest }) =>
    ({ backgroundColor: colour, borderColor: colour, ...rest }));
  const interaction = { mode: "index", intersect: false, axis: options.indexAxis || "x" };
  const plugins = { tooltip: { callbacks: tips || {} }, ...options.plugins };
  new Chart(canvas,
    { type, data: { labels, datasets }, options: { interaction, ...options, plugins } });
}

function fitRows(id, rows) {
  byId(id).parentElement.style.height = `${Math.max(rows * 1.25 + 3, 12)}rem`;
}

// A linear axis with the ticks that `choose` gives for its length in pixels.
function axisWithTicks(min, max, choose) {
  let ticks = new Map();
  return {
    type: "linear", min, max,
    afterBuildTicks(scale) {
      ticks = new Map(choose(scale.isHorizontal() ? scale.maxWidth : 2 * scale.chart.height));
      scale.ticks = [...ticks.keys()].map((value) => ({ value }));
    },
    ticks: { autoSkip: false, maxRotation: 0, callback: (value) => ticks.get(value) },
  };
}

// In the largest unit that divides `step`.
function roundSpan(seconds, step = seconds) {
  const [size, unit] = [[DAY, "d"], [HOUR, "h"], [MINUTE, "min"]]
    .find(([each]) => step % each === 0) || [1, "s"];
  return seconds === 0 ? "0" : `${seconds / size} ${unit}`;
}

// Waits run from none to weeks. This is logarithmic from about a minute up, and still has a 0.
const waitPlace = (seconds) => Math.log10(1 + seconds / 20);

function waitAxis(longest) {
  const marks =
    [0, MINUTE, 10 * MINUTE, HOUR, 6 * HOUR, ...[1, 7, 30, 365, 3650].map((days) => days * DAY)];
  const top = Math.max(waitPlace(longest) * 1.03, waitPlace(MINUTE));
  const last = marks.findIndex((mark) => mark >= longest && mark > 0);
  const max = last > 0 ? Math.max(top, waitPlace(marks[last])) : top;
  return axisWithTicks(0, max, (pixels) => {
    const ticks = [];
    for (const mark of marks.filter((each) => waitPlace(each) <= max)) {
      const gap = ticks.length > 0 ? (waitPlace(mark) - ticks[ticks.length - 1][0]) / max : 1;
      if (gap * pixels > 42) ticks.push([waitPlace(mark), roundSpan(mark)]);
    }
    return ticks;
  });
}

const ROUND_SPANS = [
  ...[1, 2, 5, 10, 30], ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR),
  ...[1, 2, 7, 14, 50, 100, 500, 5000].map((days) => days * DAY),
];

function multiples(step, min, max, origin = 0) {
  const first = Math.ceil((min - origin) / step);
  const length = Math.max(Math.floor((max - origin) / step) - first + 1, 0);
  return Array.from({ length }, (_, at) => origin + (first + at) * step);
}

// Seconds on an even scale that holds `values`.
function spanAxis(values, sign = "") {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const step = ROUND_SPANS.find((each) => (most - least) / each <= 5);
  const [min, max] = [Math.ceil(least / step - 1.01) * step, Math.floor(most / step + 1.01) * step];
  const floor = least >= 0 ? Math.max(min, 0) : min;
  return axisWithTicks(floor, max, (pixels) =>
    multiples(step * Math.ceil((60 * (max - floor)) / step / Math.max(pixels, 60)), floor, max)
      .map((value) => [value, (value > 0 ? sign : "") + roundSpan(value, step)]));
}

// Ticks fall on full hours, midnights, Mondays, or the first of a month or year, in UTC.
function timeTicks(begin, end, most) {
  const date = (time) => new Date(time * 1000);
  const month = (time) => date(time).toUTCString().slice(8, 11);
  const day = (time) => `${date(time).getUTCDate()} ${month(time)}`;
  const step = ROUND_SPANS.find((each) => each <= 14 * DAY && (end - begin) / each <= most);
  if (step) {
    const clock = (time) => date(time).toISOString().slice(11, step < MINUTE ? 19 : 16);
    const firstMonday = 4 * DAY;
    return multiples(step, begin, end, firstMonday)
      .map((time) => [time, time % DAY === 0 ? day(time) : clock(time)]);
  }
  const months = [1, 2, 3, 6, 12, 24, 60, 120, 600]
    .find((each) => (end - begin) / (each * 31 * DAY) <= most);
  const monthOf = (time) => date(time).getUTCFullYear() * 12 + date(time).getUTCMonth();
  return multiples(months, monthOf(begin), monthOf(end))
    .map((number) => Date.UTC(Math.floor(number / 12), number % 12) / 1000)
    .filter((time) => time >= begin)
    .map((time) =>
      [time, month(time) === "Jan" ? `${date(time).getUTCFullYear()}` : `1 ${month(time)}`]);
}

const timeAxis = (begin, end) =>
  axisWithTicks(begin, end, (pixels) => timeTicks(begin, end, Math.max(pixels / 70, 3)));

const percentAxis = (more) =>
  ({ ticks: { maxTicksLimit: 6, callback: (value) => `${Number(value.toFixed(2))}%` }, ...more });

// A row for each of `rows`, which have a `label`, a `wait` and a `colour`.
function drawWaitRanges(id, rows) {
  const colour = rows.map((row) => row.colour);
  const range = (from, to, barThickness) => ({
    colour, barThickness, grouped: false, order: 1,
    data: rows.map(({ wait }) => [waitPlace(wait[from]), waitPlace(wait[to])]),
  });
  const medians = {
    type: "line", showLine: false, colour, pointRadius: 7, pointHoverRadius: 7, clip: false,
    borderColor: "#fff", pointBorderWidth: 1.5,
    data: rows.map(({ wait }) => waitPlace(wait.median)),
  };
  const keys = [["Median", "median"], ["95%", "p95"], ["Longest", "longest"]];
  fitRows(id, rows.length);
  draw(id, "bar", {
    labels: rows.map((row) => row.label),
    series: [medians, range("median", "p95", 7), range("p95", "longest", 2)],
    indexAxis: "y",
    scales: {
      x: waitAxis(Math.max(0, ...rows.map((row) => row.wait.longest))),
      y: { ticks: { autoSkip: false, padding: 6 }, grid: { display: false } },
    },
    tips: {
      label({ datasetIndex, dataIndex }) {
        const [name, key] = keys[datasetIndex];
        return `${name}: ${span(rows[dataIndex].wait[key])}`;
      },
    },
  });
}
