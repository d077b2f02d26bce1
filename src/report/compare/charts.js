/* global element, embeddedData, totals, convergence, byAttribute */

/** @param {Figures[]} rows */
function verdict(rows) {
  const differing = rows.filter(({ total }) => total.agrees === false);
  if (differing.some((row) => !row.order_matters)) return element("b", "bad", "The fixpoints disagree.");
  if (differing.length > 0) return element("b", "", "The results differ by strategy, as classic widening allows.");
  if (rows.some(({ total }) => total.agrees === null)) return element("b", "", "Solves that ran out of budget are not compared.");
  const hasSettings = rows.some(({ setting }) => setting !== "default");
  return element("b", "good", hasSettings ? "Within each setting, all fixpoints agree." : "All fixpoints agree.");
}

/** @type {{runs: number, inputs: {name: string, strategies: Figures[]}[]}} */
const comparison = embeddedData();
const method = comparison.runs > 1 ? ` Medians of ${comparison.runs} runs, with the least and the greatest.` : " One run each.";
document.body.append(
  element("h1", "", "Strategies compared"),
  element("p", "", verdict(comparison.inputs.flatMap(({ strategies }) => strategies)), element("span", "faint", method)),
);
for (const { name, strategies } of comparison.inputs) {
  document.body.append(element("h2", "", name), totals(strategies), ...convergence(strategies), ...byAttribute(strategies));
}
