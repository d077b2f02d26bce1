/* global element, embeddedData */

/**
 * @typedef {{solve_seconds: number, firings: number, rises: number, bytes: number, agrees: boolean | null}} Cost
 * @typedef {{seconds: number, firings: number, rises: number}} Progress
 * @typedef {{strategy: string, fixpoint_seconds: number, peak_bytes: number | null, total: Cost,
 *   attributes: Record<string, Cost>, convergence: Progress[]}} Figures
 * @typedef {(value: number) => string} Format
 */

const COLOURS = ["#2f6fd0", "#e08a00", "#1a9a6c", "#d1453b", "#8b5fc9", "#1aa7c4", "#d45fa8", "#857a3a", "#5c6675"];

/** @param {number} index */
const colour = (index) => COLOURS[index] ?? `hsl(${index * 137} 55% 50%)`;
/** @type {Format} */
const count = (value) => value.toLocaleString("en");
/** @type {Format} */
const compact = (value) => value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
/** @type {Format} */
const time = (seconds) => `${(seconds * 1000).toLocaleString("en", { maximumSignificantDigits: 3 })} ms`;
/** @type {Format} */
const size = (bytes) => (bytes < 2 ** 20 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`);

/** @type {{name: string, of: (cost: Cost) => number, format: Format}[]} */
const MEASURES = [
  { name: "Solve time", of: (cost) => cost.solve_seconds, format: time },
  { name: "Firings", of: (cost) => cost.firings, format: count },
  { name: "Rising joins", of: (cost) => cost.rises, format: count },
  { name: "Cell memory", of: (cost) => cost.bytes, format: size },
];

/** @param {Figures} figures @param {number} index */
function strategyLabel(figures, index) {
  const swatch = element("span", "swatch");
  swatch.style.background = colour(index);
  return element("span", "", swatch, figures.strategy);
}

/** One cell for each strategy, with bars on a common scale. @param {number[]} values @param {Format} format */
function barCells(values, format) {
  const largest = Math.max(...values) || 1;
  return values.map((value, index) => {
    const bar = element("div", "bar");
    bar.style.width = `${(100 * value) / largest}%`;
    bar.style.background = colour(index);
    return element("td", "", format(value), bar);
  });
}

/** @param {Cost[]} costs */
function verdictCell(costs) {
  if (costs.some((cost) => cost.agrees === false)) return element("td", "bad", "differs");
  return costs.every((cost) => cost.agrees) ? element("td", "good", "agrees") : element("td", "faint", "budget ran out");
}

/** @param {(Node | string)[]} headings @param {Node[][]} rows */
function table(headings, rows) {
  const head = element("tr", "", ...headings.map((heading) => element("th", "", heading)));
  return element("div", "scroll", element("table", "", head, ...rows.map((row) => element("tr", "", ...row))));
}

/** @param {Figures[]} strategies */
function totals(strategies) {
  const columns = [
    strategies.map((figures, index) => element("th", "", strategyLabel(figures, index))),
    barCells(strategies.map((figures) => figures.fixpoint_seconds), time),
    barCells(strategies.map((figures) => figures.peak_bytes ?? 0), size),
    ...MEASURES.map(({ of, format }) => barCells(strategies.map((figures) => of(figures.total)), format)),
    strategies.map((figures) => verdictCell([figures.total])),
  ];
  const headings = ["Strategy", "Ground + solve", "Peak memory", ...MEASURES.map(({ name }) => name), "Fixpoint"];
  return table(headings, strategies.map((_, row) => columns.map((column) => column[row])));
}

/** @param {Figures[]} strategies */
function byAttribute(strategies) {
  const choice = element("select", "", ...MEASURES.map(({ name }) => element("option", "", name)));
  choice.ariaLabel = "Measure";
  const holder = element("div", "attributes");
  const draw = () => {
    const { of, format } = MEASURES[choice.selectedIndex];
    const rows = Object.keys(strategies[0].attributes).map((name) => {
      const costs = strategies.map((figures) => figures.attributes[name]);
      return [element("th", "", name), ...barCells(costs.map(of), format), verdictCell(costs)];
    });
    holder.replaceChildren(table(["Attribute", ...strategies.map(({ strategy }) => strategy), "Fixpoint"], rows));
  };
  choice.onchange = draw;
  draw();
  return [element("h3", "", "By attribute", choice), holder];
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, String(value)));
  made.append(...children);
  return made;
}

/** Round values from zero to at least `largest`. @param {number} largest */
function ticks(largest) {
  const rough = (largest || 1) / 5;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((factor) => factor * unit >= rough) ?? 10);
  return Array.from({ length: Math.ceil((largest || 1) / step) + 1 }, (_, index) => index * step);
}

/**
 * @param {(Figures | null)[]} strategies Those that are switched off keep their places, and so their colours.
 * @param {string} caption @param {"seconds" | "firings"} along @param {Format} format
 */
function curves(strategies, caption, along, format) {
  const [left, right, top, bottom] = [48, 510, 10, 270];
  const points = strategies.flatMap((figures) => figures?.convergence ?? []);
  const across = ticks(Math.max(0, ...points.map((point) => point[along])));
  const up = ticks(Math.max(0, ...points.map((point) => point.rises)));
  const x = (/** @type {number} */ value) => left + ((right - left) * value) / Math.max(...across);
  const y = (/** @type {number} */ value) => bottom - ((bottom - top) * value) / Math.max(...up);
  const chart = shape("svg", { viewBox: "0 0 540 296", role: "img", "aria-label": caption });
  for (const tick of up) {
    chart.append(shape("line", { x1: left, x2: right, y1: y(tick), y2: y(tick) }));
    chart.append(shape("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, compact(tick)));
  }
  chart.append(...across.map((tick) => shape("text", { x: x(tick), y: 288, "text-anchor": "middle" }, format(tick))));
  strategies.forEach((figures, index) => {
    if (!figures) return;
    const path = figures.convergence.map((point) => `${x(point[along])},${y(point.rises)}`).join(" ");
    chart.append(shape("polyline", { points: path, stroke: colour(index) }, shape("title", {}, figures.strategy)));
  });
  return element("figure", "", element("figcaption", "", caption), chart);
}

/** The curves, and a legend that switches a strategy off, so that a slow one need not squeeze the rest. */
function convergence(/** @type {Figures[]} */ strategies) {
  const holder = element("div", "curves");
  const boxes = strategies.map(() => Object.assign(element("input", ""), { type: "checkbox", checked: true }));
  const draw = () => {
    const shown = strategies.map((figures, index) => (boxes[index].checked ? figures : null));
    holder.replaceChildren(
      curves(shown, "Convergence: rising joins against firings", "firings", compact),
      curves(shown, "Convergence: rising joins against solve time", "seconds", time),
    );
  };
  const labels = strategies.map((figures, index) => element("label", "", boxes[index], strategyLabel(figures, index)));
  const legend = element("div", "legend", ...labels);
  legend.onchange = draw;
  draw();
  return [holder, legend];
}

/** @type {{runs: number, agree: boolean, inputs: {name: string, strategies: Figures[]}[]}} */
const comparison = embeddedData();
const cutShort = comparison.inputs.some((input) => input.strategies.some(({ total }) => total.agrees === null));
const agreement = cutShort ? "Solves that ran out of budget are not compared." : "All fixpoints agree.";
document.body.append(
  element("h1", "", "Strategies compared"),
  element(
    "p",
    "",
    comparison.agree ? element("b", "good", agreement) : element("b", "bad", "The fixpoints disagree."),
    element("span", "faint", comparison.runs > 1 ? ` The fastest of ${comparison.runs} runs.` : " One run each."),
  ),
);
for (const { name, strategies } of comparison.inputs) {
  document.body.append(element("h2", "", name), totals(strategies), ...convergence(strategies), ...byAttribute(strategies));
}
