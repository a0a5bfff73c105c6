// SPDX-License-Identifier: GPL-2.0-or-later
// The part of the page that is about one run.
/* global byId, span, percent, count, jobCount, short, element, fillTable, COLUMNS, figureColumns,
   COLOURS, draw, spanAxis, timeAxis, percentAxis, drawWaitRanges, fitRows */
/* exported dateTime, showRun */
"use strict";

const MOST_BARS = 12;
const MOST_PERIODS = 30;

const dateTime = (epoch) => new Date(epoch * 1000).toISOString().slice(0, 16).replace("T", " ");
const sum = (values) => values.reduce((total, value) => total + value, 0);
const nameAxis = { ticks: { autoSkip: false }, grid: { display: false } };

function showChanges(id, changes) {
  const half = MOST_BARS / 2;
  const shown =
    changes.length > MOST_BARS ? [...changes.slice(0, half), ...changes.slice(-half)] : changes;
  const data = shown.map((row) => row.after - row.before);
  fitRows(id, shown.length);
  draw(id, "bar", {
    labels: shown.map((row) => short(row.name, 20)),
    series: [{
      data, maxBarThickness: 22,
      colour: data.map((each) => (each < 0 ? COLOURS.gain : COLOURS.loss)),
    }],
    indexAxis: "y",
    scales: { x: spanAxis([0, ...data], "+"), y: nameAxis },
    tips: {
      label({ dataIndex }) {
        const { before, after, jobs } = shown[dataIndex];
        return `${span(before)} to ${span(after)}, over ${jobCount(jobs)}`;
      },
    },
  });
}

// A line of steps, each the mean of `together` steps of the timeline. Without weight it has a gap.
function steps(run, values, together = 1, weights = values.map(() => 1)) {
  const points = [];
  for (let at = 0; at < values.length; at += together) {
    const part = weights.slice(at, at + together);
    const total = sum(part.map((weight, more) => weight * values[at + more]));
    const y = sum(part) > 0 ? total / sum(part) : null;
    const time = (step) => Math.min(run.begin + step * run.timeline.step, run.end);
    points.push({ x: time(at), y }, { x: time(at + together), y });
  }
  return points;
}

function drawOverTime(canvas, run, series, y, format) {
  draw(canvas, "line", {
    series,
    scales: { x: timeAxis(run.begin, Math.max(run.end, run.begin + 1)), y },
    tips: {
      title: ([item]) => `${dateTime(item.raw.x)} UTC`,
      label: (item) => `${item.dataset.label}: ${format(item.raw.y)}`,
    },
  });
}

const area = (label, data, colour) =>
  ({ label, data, colour, fill: true, borderWidth: 0, order: 1 });
const inPercent = (parts) => parts.map((part) => part * 100);
const percentTip = (value) => percent(value / 100);

function showShares(run, colour) {
  const { shares, owed, usage, utilisation } = run.timeline;
  const together = Math.ceil(utilisation.length / MOST_PERIODS);
  // The first release saved neither the usage nor what was owed over time.
  const line = (parts) =>
    steps(run, inPercent(parts), together, usage.length > 0 ? usage : utilisation);
  const panels = shares.map((received, at) => {
    const flat = line(received).map(({ x }) => ({ x, y: run.accounts[at].share_owed * 100 }));
    return [
      area("Received", line(received), colour),
      ...owed.slice(at, at + 1).map((parts) =>
        ({ label: "Owed then", data: line(parts), colour: COLOURS.owed })),
      {
        label: "Owed overall", data: flat, colour: COLOURS.owed, borderWidth: 1,
        borderDash: [4, 4],
      },
    ];
  });
  const highest = Math.max(1, ...panels.flat().flatMap(({ data }) => data.map(({ y }) => y)));
  const max = [5, 10, 20, 30, 40, 50, 60, 80].find((each) => each >= highest) || 100;

  byId("shares-key").textContent = "The coloured area is an account's part of the usage. " +
    (owed.length > 0 ?
      "The solid line is what it was owed, given who had jobs at the time: colour " +
      "above the line is more than that, and white under it is less. " : "") +
    "The dashed line is its share among all who ran jobs." +
    (run.accounts.length > shares.length ?
      ` These are the ${shares.length} busiest of ${count(run.accounts.length)} accounts.` : "");
  for (const canvas of byId("shares").querySelectorAll("canvas")) Chart.getChart(canvas).destroy();
  byId("shares").replaceChildren();
  const canvases = panels.map((_, at) => {
    const figure = byId("shares").appendChild(element("figure", ""));
    const { name, competed } = run.accounts[at];
    figure.appendChild(element("figcaption", `Account ${short(name, 40)}`))
      .append(element("small", competed ?
        `While users competed it received ${percent(competed.received)}, ` +
        `and was owed ${percent(competed.owed)}` : ""));
    const canvas = figure.appendChild(element("div", "")).appendChild(element("canvas", ""));
    canvas.id = `shares-${at}`;
    canvas.setAttribute("role", "img");
    canvas.setAttribute("aria-label", `Share of ${name} over time`);
    return canvas;
  });
  canvases.forEach((canvas, at) =>
    drawOverTime(canvas, run, panels[at], percentAxis({ min: 0, max }), percentTip));
}

function showOwed(run, colour) {
  const accounts = run.accounts.slice(0, MOST_BARS);
  const competed = accounts.every((account) => account.competed);
  const claims = accounts.map((account) =>
    (competed ? account.competed : { received: account.share_received, owed: account.share_owed }));
  byId("owed-key").textContent = `The bar is an account's part of the usage${
    competed ? " while users competed" : ""}, and the mark what it was owed${
    accounts.length < run.accounts.length ? `. These are the ${accounts.length} busiest` : ""}`;
  fitRows("owed", accounts.length);
  draw("owed", "bar", {
    labels: accounts.map((account) => short(account.name, 20)),
    series: [
      {
        label: "Received", data: inPercent(claims.map((claim) => claim.received)), colour,
        order: 1, maxBarThickness: 14,
      },
      {
        label: "Owed", data: inPercent(claims.map((claim) => claim.owed)),
        colour: COLOURS.owed, clip: false,
        type: "line", showLine: false, pointStyle: "line", pointRotation: 90, pointRadius: 9,
        pointHoverRadius: 9, pointBorderWidth: 3, pointHoverBorderWidth: 3,
      },
    ],
    indexAxis: "y",
    scales: { x: percentAxis({ min: 0 }), y: nameAxis },
    tips: { label: (item) => `${item.dataset.label}: ${percentTip(item.raw)}` },
  });
}

function showTables(run) {
  const share = (heading, key) => ({ heading, cell: (row) => percent(row[key]) });
  for (const [id, heading] of [["accounts", "Account"], ["users", "User"], ["sizes", "CPUs"]]) {
    const ofSizes = id === "sizes";
    fillTable(id, [
      { heading, style: "text", cell: (row) => row.name },
      ...figureColumns(run[id]).filter((key) => !ofSizes || key !== "fairness")
        .map((key) => COLUMNS[key]),
      share("Received", "share_received"), share("Contested", "share_contested"),
      ...(ofSizes ? [] : [share("Owed", "share_owed")]),
    ], run[id]);
  }
}

function showPools(run) {
  const pools = run.pools || [];
  byId("by-pool").hidden = pools.length === 0;
  const rows = pools.flatMap(({ overall, accounts }) => [
    { ...overall, pool: overall.name, name: "All" },
    ...accounts.map((account) => ({ ...account, pool: overall.name })),
  ]);
  if (rows.length === 0) return;
  fillTable("pools", [
    { heading: "Pool", style: "text", cell: (row) => row.pool },
    { heading: "Account", style: "text", cell: (row) => row.name },
    ...figureColumns(rows).map((key) => COLUMNS[key]),
  ], rows);
}

function showRun(run, colour) {
  byId("changes").hidden = !run.against_first;
  if (run.against_first) {
    showChanges("account-changes", run.against_first.accounts);
    showChanges("user-changes", run.against_first.users);
  }
  showShares(run, colour);
  showOwed(run, colour);
  drawWaitRanges("size-waits", run.sizes.filter((size) => size.jobs > 0).map(({ name, wait }) =>
    ({ label: `${name} CPU${name === "1" ? "" : "s"}`, wait, colour })));
  const { utilisation, waiting } = run.timeline;
  drawOverTime("load", run, [area("In use", steps(run, inPercent(utilisation)), colour)],
    percentAxis({ min: 0, max: 100 }), percentTip);
  drawOverTime("queue", run, [area("Waiting", steps(run, waiting), colour)],
    { min: 0, ticks: { maxTicksLimit: 6, precision: 0 } }, count);
  showTables(run);
  showPools(run);
}
