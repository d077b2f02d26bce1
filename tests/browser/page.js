// Opens the pages that the binary in $ASCRIBE writes, in the chromium on the PATH.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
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
export function pageTest(name, words, body, edit = (html) => html) {
  test(name, async () => {
    const file = join(scratch, "page.html");
    execFileSync(ascribe, [...words.split(" "), "--format", "html", "-o", file], { cwd: join(root, "tests/cli") });
    writeFileSync(file, edit(readFileSync(file, "utf8")));
    const [page, url, faults] = [await browser.newPage(), pathToFileURL(file).href, []];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => faults.push(message.text()));
    page.on("request", (request) => request.url() === url || faults.push(request.url()));
    await page.goto(url);
    await page.locator("h1").waitFor();
    await body(page);
    assert.deepEqual(faults, []);
    await page.close();
  });
}
