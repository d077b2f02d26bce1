// Drives the pages that the binary in $ASCRIBE writes, in the chromium on the PATH.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const root = fileURLToPath(new URL("../..", import.meta.url));
const ascribe = resolve(root, process.env.ASCRIBE ?? "target/debug/ascribe");
const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
const executablePath = candidates.find(existsSync) ?? assert.fail("no chromium on the PATH");
const browser = await chromium.launch({ executablePath });
const scratch = mkdtempSync(join(tmpdir(), "ascribe-"));
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** Opens what a command writes, and fails if the page has an error or asks for anything else. */
function pageTest(name, words, body) {
  test(name, async () => {
    const file = join(scratch, "page.html");
    execFileSync(ascribe, [...words.split(" "), "--format", "html", "-o", file], { cwd: join(root, "tests/cli") });
    const [page, url, faults] = [await browser.newPage(), pathToFileURL(file).href, []];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => faults.push(message.text()));
    page.on("request", (request) => request.url() === url || faults.push(request.url()));
    await page.goto(url);
    await body(page);
    assert.deepEqual(faults, []);
    await page.close();
  });
}

async function openFunction(page, name) {
  await page.locator("nav").getByText(name, { exact: true }).click();
  await page.locator("main h2", { hasText: name }).waitFor();
}

pageTest("dead code is grey, and a value opens its derivation", "show sample.ll", async (page) => {
  await openFunction(page, "run");
  const dead = await page.locator(".line.dead .code").allTextContents();
  assert.deepEqual(dead.map((code) => code.trim()), ["never:", "ret i32 99"]);
  await page.getByRole("button", { name: "%x", exact: true }).last().click();
  await page.locator("aside summary", { hasText: "values[@pick:%odd] = {1, 3}" }).click();
  assert.match(await page.locator(".line.chosen").textContent(), /%x = call/);
  await page.getByRole("link", { name: "@pick" }).click();
  await page.locator("main h2", { hasText: "@pick" }).waitFor();
});

pageTest("a missing fact leads to what spoiled it", "show sample.ll", async (page) => {
  await openFunction(page, "careful");
  await page.getByRole("button", { name: "@careful" }).click();
  const row = page.locator(".fact", { has: page.locator(".attribute", { hasText: "nounwind" }) });
  await row.getByText("why not?").click();
  await row.getByText("because @unknown is only declared here").waitFor();
  assert.equal(await row.locator(".link").count(), 4);
});

pageTest("a parameter that may be null leads to the caller", "show sample.ll", async (page) => {
  await openFunction(page, "sink");
  await page.getByRole("button", { name: "%p" }).first().click();
  const row = page.locator(".fact", { has: page.locator(".attribute", { hasText: "nonnull" }) });
  await row.getByText("why not?").click();
  await row.getByText("@careless:`call void @sink(ptr null)`").waitFor();
});

pageTest("Enter goes from match to match", "show sample.ll", async (page) => {
  await openFunction(page, "run");
  await page.getByRole("searchbox").fill("icmp");
  for (const name of ["%two", "%small", "%two"]) {
    await page.getByRole("searchbox").press("Enter");
    assert.equal((await page.locator("aside h2").textContent()).trim(), name);
  }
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

pageTest("names are demangled and stay text", "show names.ll", async (page) => {
  const hostile = "</script><img src=x onerror=alert(1)><!--";
  const names = await page.locator("nav a").allTextContents();
  assert.deepEqual(names.slice(0, 3), ["shapes::area(int)", "core::fmt::write", `"${hostile}"`]);
  await openFunction(page, `"${hostile}"`);
  await page.getByRole("button", { name: '%"<b>&amp;"' }).first().click();
  assert.match(await page.locator("aside h2").textContent(), /<b>&amp;/);
  assert.equal(await page.locator("img").count(), 0);
});

pageTest("a comparison has curves and a table", "compare sample.ll --strategies worklist,wto", async (page) => {
  assert.equal(await page.getByText("All fixpoints agree.").count(), 1);
  assert.equal(await page.locator("polyline").count(), 4);
  assert.doesNotMatch(await page.locator(".curves").innerHTML(), /NaN/);
  await page.getByRole("checkbox", { name: "wto" }).uncheck();
  assert.deepEqual(await page.locator("polyline title").allTextContents(), ["worklist", "worklist"]);
  await page.getByLabel("Measure").selectOption("Cell memory");
  assert.match(await page.locator(".attributes tr", { hasText: "nonnull" }).textContent(), /KiB.*agrees/);
});
