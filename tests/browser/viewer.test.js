// The page of `show`.

import assert from "node:assert/strict";
import { pageTest } from "./page.js";

async function openFunction(page, name) {
  await page.locator("nav").getByText(name, { exact: true }).click();
  await page.locator("main h2", { hasText: name }).waitFor();
}

const inCode = (page, name) => page.locator("main").getByRole("link", { name, exact: true });
const isAt = (page, text) => page.locator(".line.chosen", { hasText: text }).waitFor();
const address = (page) => decodeURIComponent(new URL(page.url()).hash);

async function go(page, position) {
  await page.goto(`${page.url().split("#")[0]}#${encodeURI(position)}`);
  await page.reload();
  await page.locator(".line.chosen").waitFor();
}

/** The row of an attribute, opened. */
async function fact(page, attribute) {
  const row = page.locator(".fact", { has: page.locator(".attribute").getByText(attribute, { exact: true }) }).first();
  if (!(await row.evaluate((details) => details.open))) await row.locator(".attribute").click();
  return row;
}

pageTest("each position in an explanation leads to its code", "show sample.ll", async (page) => {
  await openFunction(page, "run");
  await inCode(page, "%x").last().click();
  await isAt(page, "%x = call");
  await (await fact(page, "potential-values")).getByRole("link", { name: "@pick:%odd" }).click();
  await isAt(page, "%odd = select");
});

pageTest("a callee's and a block's name lead to them", "show sample.ll", async (page) => {
  await openFunction(page, "run");
  await inCode(page, "%high").first().click();
  await isAt(page, "high:");
  await inCode(page, "@pick").click();
  await isAt(page, "define internal i32 @pick");
});

pageTest("the address holds the value, for Back and for a shared link", "show sample.ll", async (page) => {
  await openFunction(page, "run");
  await inCode(page, "%x").first().click();
  await isAt(page, "%x = call");
  await inCode(page, "%sum").first().click();
  await isAt(page, "%sum = add");
  assert.equal(address(page), "#@run:%sum");
  await page.goBack();
  await isAt(page, "%x = call");
  await fact(page, "range");
  await page.reload();
  await isAt(page, "%x = call");
  assert.deepEqual(await page.locator(".fact[open] .attribute").allTextContents(), ["range"]);
  await go(page, "@gone");
  await page.getByText("This page has no @gone").waitFor();
});

pageTest("a missing fact leads to what spoiled it", "show sample.ll", async (page) => {
  await go(page, "@careful");
  const row = await fact(page, "nounwind");
  await row.getByText("because @unknown is only declared here").waitFor();
  assert.equal(await row.locator(".link").count(), 4);
});

pageTest("a parameter that may be null leads to the caller", "show sample.ll", async (page) => {
  await go(page, "@sink:%p");
  await (await fact(page, "nonnull")).getByRole("link", { name: "@careless" }).click();
  await isAt(page, "call void @sink(ptr null)");
});

pageTest("a dead edge is explained by its condition", "show sample.ll", async (page) => {
  await openFunction(page, "run");
  await page.locator(".comment", { hasText: "never goes to %never" }).click();
  await isAt(page, "br i1 %two");
  await (await fact(page, "liveness")).getByText("values[@run:%two] = {false}").waitFor();
});

pageTest("a redundant value is explained as such", "show viewer.ll", async (page) => {
  await go(page, "@masked:%same");
  const row = await fact(page, "simplify");
  await row.getByText("because the operation gives back an operand as it is").waitFor();
  assert.match(await row.textContent(), /redundant.*range\[@masked:%low\]/);
});

pageTest("further reasons can be opened", "show viewer.ll", async (page) => {
  await go(page, "@popular:%n");
  const row = await fact(page, "range");
  await row.getByRole("button", { name: "and 2 more" }).click();
  assert.equal(await row.getByRole("link", { name: "@callers:" }).count(), 8);
});

pageTest("a fact of every context leads into the contexts", "show deep.ll --deep", async (page) => {
  await go(page, "@memory:%p");
  await (await fact(page, "points-to")).getByText("points_to[memory behind @memory:%p]").first().waitFor();
  await page.locator("aside").getByRole("link", { name: "@memory:%pair" }).first().click();
  await isAt(page, "%pair = alloca");
});

pageTest("Enter goes from match to match, into the next function", "show sample.ll", async (page) => {
  await page.getByRole("searchbox").fill("call void");
  for (const text of ["@unknown(ptr %p)", "@sink(ptr %slot)", "@sink(ptr @cell)", "@sink(ptr null)", "@unknown(ptr %p)"]) {
    await page.getByRole("searchbox").press("Enter");
    await isAt(page, text);
  }
});

pageTest("an exact match is listed first", "show viewer.ll", async (page) => {
  await page.getByRole("searchbox").fill("popular");
  assert.deepEqual(await page.locator("nav a").allTextContents(), ["popular", "unpopular", "callers"]);
  await page.getByRole("searchbox").press("Enter");
  await isAt(page, "define internal i32 @popular");
});

pageTest("search finds names, code and facts", "show sample.ll", async (page) => {
  const found = async (query) => {
    await page.getByRole("searchbox").fill(query);
    return page.locator("nav a:visible").allTextContents();
  };
  assert.deepEqual(await found("CARE"), ["careful", "careless"]);
  assert.deepEqual(await found("never goes"), ["run"]);
  assert.deepEqual(await found("no such thing"), []);
});

pageTest("a C++ name is whole in the list and readable in explanations", "show viewer.ll", async (page) => {
  const name = "geometry::polygons::triangulation::count_of_inner_triangles(int)";
  const link = page.locator("nav").getByText(name);
  assert.ok(await link.evaluate((it) => it.scrollWidth <= it.clientWidth && it.offsetWidth <= it.parentElement.offsetWidth));
  await go(page, "@unpopular:%count");
  await (await fact(page, "potential-values")).getByRole("link", { name: `${name}:ret` }).waitFor();
});

pageTest("names stay text", "show names.ll", async (page) => {
  const hostile = "</script><img src=x onerror=alert(1)><!--";
  const names = await page.locator("nav a").allTextContents();
  assert.deepEqual(names.slice(0, 3), ["shapes::area(int)", "core::fmt::write", `"${hostile}"`]);
  await openFunction(page, `"${hostile}"`);
  await inCode(page, '%"<b>&amp;"').first().click();
  await page.locator("aside h2", { hasText: "<b>&amp;" }).waitFor();
  assert.equal(await page.locator("img").count(), 0);
});

/** As WCAG defines it, for a colour such as `rgb(1, 2, 3)`. */
function luminance(colour) {
  const linear = (part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
  const [red, green, blue] = colour.match(/\d+/g).map((part) => linear(part / 255));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

pageTest("dead code is marked and can be read", "show sample.ll", async (page) => {
  await openFunction(page, "run");
  const dead = page.locator(".line.dead .code");
  assert.deepEqual((await dead.allTextContents()).map((code) => code.trim()), ["never:", "ret i32 99"]);
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const colours = await dead.first().evaluate((code) => {
      const style = (node) => code.ownerDocument.defaultView.getComputedStyle(node);
      return [style(code).color, style(code.parentElement).backgroundColor];
    });
    const [dark, light] = colours.map(luminance).sort((a, b) => a - b);
    assert.ok((light + 0.05) / (dark + 0.05) >= 4.5, `${colorScheme}: ${colours}`);
  }
});

pageTest("the keyboard reaches a value and its explanation", "show sample.ll", async (page) => {
  await page.keyboard.press("/");
  await page.keyboard.type("run");
  for (const key of ["Enter", "Escape", "ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
  await isAt(page, "%x = call");
  await page.keyboard.press("Enter");
  assert.equal(await page.locator("aside summary:focus").count(), 1);
});
