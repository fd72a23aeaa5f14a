// The studio in headless Chromium, on the real models. VERSEWAVE names the binary; SCREENSHOTS may name a folder.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, before, beforeEach, test } from "node:test";
import axe from "axe-core";
import { chromium } from "playwright-core";

const binary = process.env.VERSEWAVE ?? "versewave";
const home = mkdtempSync(join(tmpdir(), "versewave-"));
const env = { ...process.env, VERSEWAVE_HOME: home };
const poem = new URL("../../../docs/examples/poem.txt", import.meta.url).pathname;
const reading = join(home, "reading.wav");
let [server, address, browser, page, errors] = [];

before(async () => {
  // The notebook is new, but models that are converted already are used.
  if (process.env.VERSEWAVE_HOME) {
    mkdirSync(join(process.env.VERSEWAVE_HOME, "cache"), { recursive: true });
    symlinkSync(join(process.env.VERSEWAVE_HOME, "cache"), join(home, "cache"));
  }
  execFileSync("espeak-ng", ["-l", "60", "-f", poem, "-w", reading]);
  server = spawn(binary, ["studio", "--port", "0", "--no-open"], { env });
  address = String(await once(server.stdout, "data")).trim();
  const microphone = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"];
  const executablePath = process.env.CHROMIUM ?? String(execFileSync("sh", ["-c", "command -v chromium"])).trim();
  browser = await chromium.launch({ executablePath, args: microphone });
});

after(async () => {
  await browser?.close();
  server?.kill();
});

beforeEach(async () => {
  page = await (await browser.newContext({ viewport: { width: 1200, height: 820 } })).newPage();
  page.setDefaultTimeout(120_000);
  errors = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
});

afterEach(async () => {
  await page.context().close();
  assert.deepEqual(errors, []);
});

const press = (name) => page.getByRole("button", { name, exact: true }).click();
const field = (label) => page.getByLabel(label, { exact: true });
const saved = () => page.getByText("Saved", { exact: true }).waitFor();
const idle = () => page.locator("#working").waitFor({ state: "hidden" });
const verses = () => page.locator("#lines textarea").evaluateAll((fields) => fields.map((one) => one.value));

async function exported(name) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(name)]);
  return download.path();
}

/** No serious finding and no sideways scrolling, in light and dark, wide and on a phone. */
async function inspect(name) {
  await page.evaluate(axe.source);
  for (const [colorScheme, width] of [
    ["dark", 390],
    ["light", 1200],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 820 });
    const { violations } = await page.evaluate(() => globalThis.axe.run());
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`), fullPage: true });
    assert.deepEqual(
      serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
      [],
    );
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  }
}

test("a poet writes with the model, and finds the poem again", async () => {
  await page.goto(`${address}#write/new`);
  await page.locator("#welcome").waitFor();
  await inspect("empty");
  await press("Show me an example");
  await page.locator("#lines .steered").first().waitFor();
  await press("Suggest next lines");
  await idle();
  await inspect("write");
  await page.locator("#offer-list button").first().click();
  assert.equal((await verses()).length, 3);
  assert.ok(await page.locator("#lines li:last-child .by-model").count());
  await press("Lock line 1");
  await press("Lock line 3");
  const mine = await verses();
  await press("Rewrite line 2");
  await idle();
  await page.locator("#offer-list button").first().click();
  assert.deepEqual(
    (await verses()).map((line, index) => line === mine[index]),
    [true, false, true],
  );
  await press("Undo");
  await field("Line 2").click({ position: { x: 60, y: 18 } });
  await page.getByText("In place of “laid”").waitFor();
  await idle();
  await page.locator("#offer-list button").first().click();
  assert.match((await verses())[1], /^and (?!laid)\w+ it in the cupboard/);
  await press("Write a whole poem");
  await field("Line 4").waitFor();
  await saved();
  const written = await verses();
  await page.reload();
  await field("Line 4").waitFor();
  assert.deepEqual([await verses(), written[0]], [written, mine[0]]);
  await press("Notebook");
  await page.locator("#versions button").waitFor();
  await inspect("notebook");
});

test("waves and words can be changed, work can be cancelled, and a recipe replays", async () => {
  await page.goto(`${address}#write/new`);
  for (const topic of ["grief", "ocean"]) {
    await field("A new topic").fill(topic);
    await page.keyboard.press("Enter");
  }
  const dot = await page.locator("#waves circle").last().boundingBox();
  await page.mouse.move(dot.x + dot.width / 2, dot.y + dot.height / 2);
  await page.mouse.down();
  await page.mouse.move(dot.x + dot.width / 2 + 12, dot.y + dot.height / 2 - 11);
  await page.mouse.up();
  assert.deepEqual(
    [await field("Height α of ocean").inputValue(), await field("Length β of ocean").inputValue()],
    ["9", "3"],
  );
  await page.locator("summary").last().click();
  await press("sea");
  await page.locator(".chips [aria-pressed=true]").waitFor();
  await field("Lines").fill("40");
  await press("Write a whole poem");
  await page.keyboard.press("Escape");
  await idle();
  await field("Lines").fill("4");
  await press("Write a whole poem");
  await field("Line 4").waitFor();
  await idle();
  const replayed = execFileSync(binary, ["compose", "--recipe", await exported("Recipe")], { env, stdio: "pipe" });
  assert.equal(String(replayed).trim(), (await verses()).join("\n"));
  await press("Close");
  await press("Metaphors");
  await idle();
  assert.equal(await page.locator("#offer-list button").count(), 20);
  await inspect("metaphors");
});

test("markup stays text, and a second tab loses nothing of the first", async () => {
  await page.goto(`${address}#write/new`);
  await field("Line 1").pressSequentially("<img src=x onerror=alert(1)> the\nsecond line");
  await saved();
  const other = await page.context().newPage();
  await other.goto(page.url());
  await other.getByLabel("Line 2", { exact: true }).fill("from the other tab");
  await other.getByText("Saved", { exact: true }).waitFor();
  await field("Line 2").fill("from this tab");
  await page.getByText("yours goes on as a copy").waitFor();
  await other.reload();
  assert.equal(await other.getByLabel("Line 2", { exact: true }).inputValue(), "from the other tab");
  assert.equal(await page.locator("main img").count(), 0);
  assert.match(readFileSync(await exported("Printable page"), "utf8"), /&lt;img src=x/);
});

test("a reader hears a line, corrects it, and exports the correction", async () => {
  await page.goto(`${address}#read/new`);
  await page.locator("#read-text").waitFor();
  await page.locator("#read-file").setInputFiles(poem);
  await page.getByText("set aside the title").waitFor();
  await page.locator("#read-audio").setInputFiles(reading);
  await press("Play line 3");
  const start = Number(await page.locator("tr[data-line='2']").getAttribute("data-start"));
  assert.ok(Math.abs((await page.locator("audio").evaluate((audio) => audio.currentTime)) - start) < 1);
  await inspect("read");
  const handle = await field("The end of line 2").boundingBox();
  await page.mouse.move(handle.x + 6, handle.y + 20);
  await page.mouse.down();
  await page.mouse.move(0, handle.y + 20);
  await page.mouse.up();
  await field("Break after line 1").selectOption("none");
  await page.locator(".overruled").waitFor();
  await page.locator("#read-text").press("Control+End");
  await page.keyboard.type(" ");
  await saved();
  await page.reload();
  await page.locator(".overruled").waitFor();
  const grid = readFileSync(await exported("TextGrid"), "utf8");
  const intervals = [...grid.split("item [2]")[0].matchAll(/xmin = (\S+)\s+xmax = (\S+)\s+text = "(.*)"/g)];
  assert.ok(
    intervals.every(([, from, to], index) => Number(from) < Number(to) && from === (intervals[index - 1]?.[2] ?? "0")),
  );
  const [, from, to] = intervals.filter((interval) => interval[3])[1];
  assert.equal((to - from).toFixed(2), "0.02");
  copyFileSync(await exported("Export report"), join(home, "report.html"));
  await page.goto(`file://${home}/report.html`);
  await press("Play line 1");
  await inspect("report");
});

test("the last line of a ten-minute MP3 of variable rate plays from its start", async () => {
  const long = join(home, "long.mp3");
  execFileSync("ffmpeg", ["-v", "error", "-y", "-i", reading, "-af", "adelay=590s", "-q:a", "5", long]);
  await page.goto(`${address}#read/new`);
  await page.locator("#read-text").waitFor();
  await page.locator("#read-file").setInputFiles(poem);
  await page.getByText("set aside the title").waitFor();
  await page.locator("#read-audio").setInputFiles(long);
  await page.locator("button.play").last().click();
  const start = Number(await page.locator("tr[data-start]").last().getAttribute("data-start"));
  await page.waitForFunction((time) => document.querySelector("audio").currentTime > time, start);
  const playing = await page.locator("audio").evaluate((audio) => audio.currentTime);
  assert.ok(start > 595 && playing - start < 1, `${playing} against ${start}`);
  await saved();
});

test("a recording is made in the browser, and a bad file gets advice", async () => {
  await page.goto(`${address}#read/new`);
  await press("Record");
  await page.getByText("Stop recording").waitFor();
  await page.waitForFunction((began) => Date.now() > began + 1200, Date.now());
  await press("Stop recording");
  await page.getByText("The recording is here").waitFor();
  await page
    .locator("#read-file")
    .setInputFiles({ name: "a.pdf", mimeType: "application/pdf", buffer: Buffer.from("%PDF-1.7") });
  assert.match(await page.getByText("this is a PDF").textContent(), /save it as \.docx/);
});

test("a translator edits, sees the verdict move, and corrects the pairing", async () => {
  await page.goto(`${address}#compare/new`);
  await press("Example");
  await page.getByText("more fluent than its source").waitFor();
  await inspect("compare");
  await page
    .locator("#sides textarea")
    .last()
    .fill("In the evening we carried the\ntable out into the wet\ngarden and waited for the\nlight.\nNobody spoke.");
  await page.getByText("as fluent as its source").waitFor();
  await press("Correct the pairing");
  await press("Join with next, row 1");
  await page.locator(".pairs tbody tr").nth(4).waitFor({ state: "detached" });
  await inspect("pairing");
  assert.equal(readFileSync(await exported("Export report"), "utf8").match(/data-pair=/g).length, 4);
});
