/* global element, colour, compact, time, rowLabel */
/* exported convergence */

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
  const [left, right, top, bottom] = [66, 510, 10, 270];
  const points = strategies.flatMap((figures) => figures?.convergence ?? []);
  const across = ticks(Math.max(0, ...points.map((point) => point[along])));
  const up = ticks(Math.max(0, ...points.map((point) => point.rises)));
  const x = (/** @type {number} */ value) => left + ((right - left) * value) / Math.max(...across);
  const y = (/** @type {number} */ value) => bottom - ((bottom - top) * value) / Math.max(...up);
  const chart = shape("svg", { viewBox: "0 0 540 316", role: "img", "aria-label": caption });
  for (const tick of up) {
    chart.append(shape("line", { x1: left, x2: right, y1: y(tick), y2: y(tick) }));
    chart.append(shape("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, compact(tick)));
  }
  chart.append(...across.map((tick) => shape("text", { x: x(tick), y: 288, "text-anchor": "middle" }, format(tick))));
  const title = { class: "axis", "text-anchor": "middle" };
  chart.append(shape("text", { ...title, x: (left + right) / 2, y: 310 }, along === "firings" ? "Firings" : "Solve time"));
  chart.append(shape("text", { ...title, transform: `translate(14 ${(top + bottom) / 2}) rotate(-90)` }, "Rising joins"));
  strategies.forEach((figures, index) => {
    if (!figures) return;
    const path = figures.convergence.map((point) => `${x(point[along])},${y(point.rises)}`).join(" ");
    chart.append(shape("polyline", { points: path, stroke: colour(index) }, shape("title", {}, figures.label)));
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
  const labels = strategies.map((figures, index) => element("label", "", boxes[index], rowLabel(figures, index)));
  const legend = element("div", "legend", ...labels);
  legend.onchange = draw;
  draw();
  return [holder, legend];
}
