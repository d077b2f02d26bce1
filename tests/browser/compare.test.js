// The page of `compare`.

import assert from "node:assert/strict";
import { pageTest } from "./page.js";

const TWO = "compare sample.ll --strategies worklist,wto";

/** Changes the figures that a page is drawn from. */
const withFigures = (change) => (html) =>
  html.replace(/(id="data">)(.*)(<\/script>)/, (_, start, json, end) => {
    const data = JSON.parse(json);
    change(data.inputs[0].strategies);
    return start + JSON.stringify(data) + end;
  });

const widths = (locator) => locator.evaluateAll((all) => all.map((it) => it.getBoundingClientRect().width));

pageTest("curves have labelled axes, and the legend switches them off", TWO, async (page) => {
  assert.equal(await page.getByText("All fixpoints agree.").count(), 1);
  assert.deepEqual(await page.locator(".axis").allTextContents(), ["Firings", "Rising joins", "Solve time", "Rising joins"]);
  assert.equal(await page.locator("polyline").count(), 4);
  assert.doesNotMatch(await page.locator(".curves").innerHTML(), /NaN/);
  await page.getByRole("checkbox", { name: "wto" }).uncheck();
  assert.deepEqual(await page.locator("polyline title").allTextContents(), ["worklist", "worklist"]);
});

pageTest("all rows share one scale, and a heading sorts them", TWO, async (page) => {
  assert.equal(await page.locator(".attributes tbody th").first().textContent(), "(set-up)");
  await page.getByLabel("Measure").selectOption("Firings");
  const column = page.locator(".attributes tbody td:nth-child(2)");
  const counts = async () => (await column.allTextContents()).map((text) => Number(text.replaceAll(",", "")));
  const rising = (await counts()).sort((a, b) => a - b);
  const heading = page.locator(".attributes").getByRole("button", { name: "worklist" });
  await heading.click();
  assert.deepEqual(await counts(), rising);
  await heading.press("Enter");
  const falling = rising.toReversed();
  assert.deepEqual(await counts(), falling);
  const bars = await widths(column.locator(".bar"));
  bars.forEach((width, row) => assert.ok(Math.abs(width - (bars[0] * falling[row]) / falling[0]) <= 1, `${bars}`));
});

pageTest(
  "the spread is written and drawn",
  `${TWO} --runs 2`,
  async (page) => {
    const cell = page.locator(".totals tbody td").first();
    assert.equal(await cell.textContent(), "20 ms10 ms to 40 ms");
    const [bar, whisker] = await widths(cell.locator(".bar, .whisker"));
    assert.ok(Math.abs(whisker - 1.5 * bar) <= 1);
  },
  withFigures((rows) => rows.forEach((row) => (row.summary.seconds = { median: 0.02, min: 0.01, max: 0.04 }))),
);

pageTest(
  "a strategy that disagrees is named, with its attribute",
  TWO,
  async (page) => {
    assert.equal(await page.getByText("The fixpoints disagree.").count(), 1);
    assert.deepEqual(await page.locator("tr:has(.bad) th").allTextContents(), ["wto", "nonnull"]);
  },
  withFigures(([, second]) => (second.total.agrees = second.attributes.nonnull.agrees = false)),
);

pageTest("settings have their counts of cells", "compare deep.ll --settings default,deep", async (page) => {
  const headings = await page.locator(".totals thead th").allTextContents();
  const cells = await page.locator(".totals tbody tr").last().locator("> *").allTextContents();
  assert.deepEqual([headings[0], cells[0]], ["Setting", "deep"]);
  assert.ok(Number(cells[headings.indexOf("More precise")]) > 0);
});
