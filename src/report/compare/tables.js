/* global element */
/* exported count, compact, time, size, colour, rowLabel, totals, byAttribute */

/**
 * @typedef {{derive_seconds: number, ground_seconds: number, solve_seconds: number, rows: number, firings: number,
 *   rises: number, bytes: number, heap_bytes: number | null, agrees: boolean | null,
 *   precision: {more: number, less: number, incomparable: number}}} Cost
 * @typedef {{seconds: number, firings: number, rises: number}} Progress
 * @typedef {{median: number, min: number, max: number}} Spread
 * @typedef {{label: string, setting: string, order_matters: boolean, setup_seconds: number, split_seconds: number,
 *   total: Cost, attributes: Record<string, Cost>, summary: Record<string, Spread | null>, convergence: Progress[]}} Figures
 * @typedef {(value: number) => string} Format
 * @typedef {{node: HTMLElement, order: number | string}} Cell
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

/** @typedef {{name: string, of: (cost: Cost) => number | null, format: Format, hasOverhead?: boolean}} Measure */

/** @type {Measure[]} */
const PRECISION = [
  { name: "More precise", of: (cost) => cost.precision.more, format: count },
  { name: "Less precise", of: (cost) => cost.precision.less, format: count },
  { name: "Incomparable", of: (cost) => cost.precision.incomparable, format: count },
];

/** @type {Measure[]} */
const MEASURES = [
  { name: "Time", of: (cost) => cost.derive_seconds + cost.ground_seconds + cost.solve_seconds, format: time, hasOverhead: true },
  { name: "Solve time", of: (cost) => cost.solve_seconds, format: time, hasOverhead: true },
  { name: "Time in plain rules", of: (cost) => cost.derive_seconds, format: time },
  { name: "Rows", of: (cost) => cost.rows, format: count },
  { name: "Firings", of: (cost) => cost.firings, format: count },
  { name: "Rising joins", of: (cost) => cost.rises, format: count },
  { name: "Heap", of: (cost) => cost.heap_bytes, format: size },
  { name: "Cell memory", of: (cost) => cost.bytes, format: size },
];

/** The measures of precision, if there is any to compare. @param {Figures[]} rows */
function precisionOf(rows) {
  const differs = (/** @type {Figures} */ { setting, total }) => setting !== "default" || PRECISION.some(({ of }) => of(total));
  return rows.some(differs) ? PRECISION : [];
}

/** @param {Figures} figures @param {number} index */
function rowLabel(figures, index) {
  const swatch = element("span", "swatch");
  swatch.style.background = colour(index);
  return element("span", "", swatch, figures.label);
}

/** @param {number | null | undefined} value @returns {Spread | null} */
const exactly = (value) => (typeof value === "number" ? { median: value, min: value, max: value } : null);

/** @param {(Spread | null)[]} spreads */
const scaleOf = (spreads) => Math.max(0, ...spreads.map((spread) => spread?.max ?? 0)) || 1;

/**
 * A median as a bar, and a whisker from the least run to the greatest.
 * @param {Spread | null} spread @param {number} scale @param {Format} format @param {number} index
 * @returns {Cell}
 */
function barCell(spread, scale, format, index) {
  if (!spread) return { node: element("td", "faint", "–"), order: -1 };
  const { median, min, max } = spread;
  const share = (/** @type {number} */ value) => `${(100 * value) / scale}%`;
  const [bar, whisker] = [element("div", "bar"), element("div", "whisker")];
  Object.assign(bar.style, { width: share(median), background: colour(index) });
  Object.assign(whisker.style, { left: share(min), width: share(max - min) });
  const node = element("td", "", format(median), element("div", "track", bar, ...(min < max ? [whisker] : [])));
  if (min < max) node.append(element("div", "faint spread", `${format(min)} to ${format(max)}`));
  return { node, order: median };
}

/** @param {Cost[]} costs @returns {Cell} */
function verdictCell(costs) {
  const cell = (/** @type {string} */ look, /** @type {string} */ text) => ({ node: element("td", look, text), order: text });
  if (costs.length === 0) return cell("", "");
  if (costs.some((cost) => cost.agrees === false)) return cell("bad", "differs");
  return costs.every((cost) => cost.agrees) ? cell("good", "agrees") : cell("faint", "budget ran out");
}

/** A table that a click on a heading sorts, and a second click reverses. @param {string[]} headings @param {Cell[][]} rows */
function table(headings, rows) {
  const lines = rows.map((cells) => ({ cells, node: element("tr", "", ...cells.map(({ node }) => node)) }));
  const body = element("tbody", "", ...lines.map(({ node }) => node));
  const heads = headings.map((heading) => element("th", "", element("button", "", heading)));
  heads.forEach((head, column) => {
    head.onclick = () => {
      const sign = head.ariaSort === "ascending" ? -1 : 1;
      heads.forEach((other) => (other.ariaSort = null));
      head.ariaSort = sign > 0 ? "ascending" : "descending";
      lines.sort(({ cells: a }, { cells: b }) => sign * (Number(a[column].order > b[column].order) - Number(a[column].order < b[column].order)));
      body.replaceChildren(...lines.map(({ node }) => node));
    };
  });
  return element("div", "scroll", element("table", "", element("thead", "", element("tr", "", ...heads)), body));
}

/** @param {Figures[]} rows */
function totals(rows) {
  const summed = (/** @type {string} */ name) => rows.map(({ summary }) => summary[name]);
  const counted = (/** @type {Measure["of"]} */ of) => rows.map(({ total }) => exactly(of(total)));
  /** @type {{name: string, spreads: (Spread | null)[], format: Format}[]} */
  const columns = [
    { name: "Time", spreads: summed("seconds"), format: time },
    { name: "Processor time", spreads: summed("cpu_seconds"), format: time },
    { name: "Solve time", spreads: summed("solve_seconds"), format: time },
    { name: "Heap", spreads: summed("heap_bytes"), format: size },
    { name: "Firings", spreads: counted((cost) => cost.firings), format: count },
    { name: "Rising joins", spreads: counted((cost) => cost.rises), format: count },
    ...precisionOf(rows).map(({ name, of, format }) => ({ name, spreads: counted(of), format })),
  ];
  const lines = rows.map((figures, index) => [
    { node: element("th", "", rowLabel(figures, index)), order: figures.label },
    ...columns.map(({ spreads, format }) => barCell(spreads[index], scaleOf(spreads), format, index)),
    verdictCell([figures.total]),
  ]);
  const first = rows.some(({ setting }) => setting !== "default") ? "Setting" : "Strategy";
  return element("div", "totals", table([first, ...columns.map(({ name }) => name), "Fixpoint"], lines));
}

/** All bars of the table are on one scale. @param {Figures[]} rows @param {Measure} measure */
function attributeTable(rows, { of, format, hasOverhead }) {
  const names = [...new Set(rows.flatMap(({ attributes }) => Object.keys(attributes)))].sort();
  const overhead = [
    { name: "(set-up)", values: rows.map((figures) => figures.setup_seconds), costs: [] },
    { name: "(split)", values: rows.map((figures) => figures.split_seconds), costs: [] },
  ];
  const lines = [
    ...overhead.filter(({ values }) => hasOverhead && values.some(Boolean)),
    ...names.map((name) => {
      const costs = rows.map(({ attributes }) => attributes[name]);
      return { name, values: costs.map((cost) => cost && of(cost)), costs: costs.filter(Boolean) };
    }),
  ];
  const scale = scaleOf(lines.flatMap(({ values }) => values.map(exactly)));
  const cells = lines.map(({ name, values, costs }) => [
    { node: element("th", "", name), order: name },
    ...values.map((value, index) => barCell(exactly(value), scale, format, index)),
    verdictCell(costs),
  ]);
  return table(["Attribute", ...rows.map(({ label }) => label), "Fixpoint"], cells);
}

/** @param {Figures[]} rows */
function byAttribute(rows) {
  const measures = [...MEASURES, ...precisionOf(rows)];
  const choice = element("select", "", ...measures.map(({ name }) => element("option", "", name)));
  choice.ariaLabel = "Measure";
  const holder = element("div", "attributes");
  const draw = () => holder.replaceChildren(attributeTable(rows, measures[choice.selectedIndex]));
  choice.onchange = draw;
  draw();
  return [element("h3", "", "By attribute, in the fastest run", choice), holder];
}
