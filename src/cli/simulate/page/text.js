// SPDX-License-Identifier: GPL-2.0-or-later
// Figures as text, and tables. Names come from the trace, so they reach the page only as
// textContent or on a canvas.
/* exported byId, span, percent, count, jobCount, visible, short, element, fillTable, COLUMNS,
   figureColumns */
"use strict";

const byId = (id) => document.getElementById(id);

function span(seconds) {
  const size = Math.abs(seconds);
  if (size < 59.5) return `${seconds.toFixed(0)} s`;
  if (size < 3570) return `${(seconds / 60).toFixed(0)} min`;
  if (size < 172800) return `${(seconds / 3600).toFixed(1)} h`;
  return `${(seconds / 86400).toFixed(1)} d`;
}

const percent = (part) => (part === null ? "–" : `${(part * 100).toFixed(1)}%`);
const count = (number) =>
  number.toLocaleString("en", { maximumFractionDigits: number < 100 ? 1 : 0 });
const jobCount = (jobs) => `${count(jobs)} job${jobs === 1 ? "" : "s"}`;

// Spells out control characters, and the marks that would reverse the figures after a name.
const visible = (text) => String(text).replace(/[\p{Cc}\p{Bidi_Control}]/gu,
  (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`);

function short(text, most) {
  const letters = [...visible(text)];
  if (letters.length <= most) return letters.join("");
  return `${letters.slice(0, most / 2).join("")}…${letters.slice(1 - most / 2).join("")}`;
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: visible(text), className });
}

// A column has a `heading`, gives the `cell` of a row, and may have a `style`. Returns the rows.
function fillTable(id, columns, rows) {
  const table = byId(id);
  const add = (tag, text) => {
    const line = table.appendChild(document.createElement("tr"));
    line.append(...columns.map((column) => element(tag, text(column), column.style)));
    return line;
  };
  table.replaceChildren();
  // A long heading such as PriorityDecayHalfLife may break between its words.
  for (const cell of add("th", (column) => column.heading).cells) {
    const words = cell.textContent.split(/(?<=[a-z_:])(?=[A-Z])/);
    cell.replaceChildren(...words.flatMap((word) => [word, document.createElement("wbr")]));
  }
  return rows.map((row) => add("td", (column) => column.cell(row)));
}

function figureColumn(heading, format, value) {
  return { heading, format, cell: (row) => (row.jobs === 0 ? "–" : format(value(row))) };
}

// By the names that --rank-by takes.
const COLUMNS = {
  jobs: { heading: "Jobs", cell: (row) => count(row.jobs) },
  "mean-wait": figureColumn("Mean wait", span, (row) => row.wait.mean),
  "median-wait": figureColumn("Median", span, (row) => row.wait.median),
  "p95-wait": figureColumn("95%", span, (row) => row.wait.p95),
  "longest-wait": figureColumn("Longest wait", span, (row) => row.wait.longest),
  slowdown: figureColumn("Slowdown", (ratio) => ratio.toFixed(1), (row) => row.bounded_slowdown),
  utilisation: figureColumn("Utilisation", percent, (row) => row.utilisation),
  fairness: figureColumn("Fairness", percent, (row) => row.fairness),
  interrupted: { heading: "Interrupted", cell: (row) => count(row.interrupted) },
  "lost-work": figureColumn("Lost work", (seconds) => `${count(seconds / 3600)} CPU-h`,
    (row) => row.lost_cpu_seconds),
};

// The names of the columns that say something of these rows.
function figureColumns(rows) {
  const idle = rows.some((row) => row.interrupted > 0) ? [] : ["interrupted", "lost-work"];
  return Object.keys(COLUMNS).filter((key) => !idle.includes(key));
}
