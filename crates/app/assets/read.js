// The Read view: one poem, its reading, and the reader's own corrections.

import { base64, Channel, openPoems } from "./api.js";
import { addBoundaries } from "./boundaries.js";
import { download, find, make, onClick, onDrop, onFile, part, tell } from "./dom.js";
import { Page } from "./page.js";

/**
 * @typedef {{text: string, break: string | null, start: number | null, end: number | null}} Line
 * @typedef {{report: {lines: Line[], reading: {duration: number | null} | null}, html: string, file: string}} Analyzed
 * @typedef {object} Reading
 * @property {number} format
 * @property {string} text
 * @property {string} language
 * @property {boolean} keepAll
 * @property {string[]} notices How its file was understood.
 * @property {string | null} recording
 * @property {string | null} timings
 * @property {Record<string, string>} breaks By `keys`, so that they follow their lines through an edit.
 * @property {Record<string, [number, number]>} times
 */

const EXAMPLE =
  "Low Water\n\nWe waited on the steps for the\ntide to give back the boat,\nand the light, which had come so far,\nlay down in the wet\nsand and was quiet.";

/** @type {Reading} */
const blank = {
  format: 1,
  text: "",
  language: "",
  keepAll: false,
  notices: [],
  recording: null,
  timings: null,
  breaks: {},
  times: {},
};
export const page = new Page("read", blank, ({ text }) => text.trim().split("\n")[0], draw);

const [field, language, keepAll] = [
  find("read-text", HTMLTextAreaElement),
  find("read-language", HTMLSelectElement),
  find("keep-all", HTMLInputElement),
];
const channel = new Channel();
let timer = 0;
let sound = { id: "", address: "" };
/** @type {MediaRecorder | undefined} */
let recorder;

/** Each line's text, with how often it has come before. */
function keys(/** @type {Line[]} */ lines) {
  const seen = new Map();
  return lines.map(({ text }) => `${seen.set(text, (seen.get(text) ?? 0) + 1).get(text)} ${text}`);
}

/**
 * @param {string | null} exported
 * @returns {Promise<Analyzed | undefined>}
 */
async function analyze(exported = null) {
  const { text, recording, timings, breaks, times } = page.content;
  const poem = {
    name: page.title(page.content),
    text,
    language: page.content.language || null,
    keep_all: page.content.keepAll,
  };
  /** @type {Analyzed | undefined} */
  const plain = await channel.ask("analyze", poem);
  if (!plain) return undefined;
  if (!exported && !part("analysis").hasChildNodes()) part("analysis").innerHTML = plain.html;
  const byLine = (/** @type {Record<string, unknown>} */ kept) =>
    Object.fromEntries(keys(plain.report.lines).flatMap((key, index) => (key in kept ? [[index, kept[key]]] : [])));
  /** @type {Analyzed | undefined} */
  const whole = await channel.ask("analyze", {
    ...poem,
    recording,
    timings,
    breaks: byLine(breaks),
    corrections: byLine(times),
    export: exported,
  });
  return whole ?? (exported || page.content.text !== text || part("notice").hidden ? undefined : plain);
}

function draw() {
  field.value = page.content.text;
  language.value = page.content.language;
  keepAll.checked = page.content.keepAll;
  part("analysis").replaceChildren();
  show();
}

async function show() {
  const { text, notices, recording, timings, breaks, times } = page.content;
  part("read-notices").replaceChildren(...notices.map((notice) => make("li", {}, notice)));
  const shown = {
    "read-notices": notices.length,
    "read-exports": text.trim(),
    "forget-reading": recording || timings,
    "export-grid": recording || timings,
    "forget-corrections": Object.keys({ ...breaks, ...times }).length,
  };
  for (const [id, isShown] of Object.entries(shown)) part(id).hidden = !isShown;
  channel.cancel();
  if (!text.trim()) return part("analysis").replaceChildren();
  if (recording && sound.id !== recording) {
    URL.revokeObjectURL(sound.address);
    sound = { id: recording, address: URL.createObjectURL(await (await fetch(`/api/recordings/${recording}`)).blob()) };
  }
  const result = await analyze();
  if (!result) return;
  const area = part("analysis");
  const [focused, scrolled] = [document.activeElement?.ariaLabel, area.querySelector(".waveform")?.scrollLeft ?? 0];
  area.innerHTML = result.html;
  area.querySelector("audio")?.setAttribute("src", sound.address);
  const [{ lines, reading }, names] = [result.report, keys(result.report.lines)];
  addOverruling(names);
  addBoundaries(area, lines, reading?.duration ?? 0, (index, span) =>
    change((content) => Object.assign(content.times, { [names[index]]: span })),
  );
  area.querySelector(".waveform")?.scrollTo(scrolled, 0);
  for (const control of area.querySelectorAll("[aria-label]"))
    if (control instanceof HTMLElement && control.ariaLabel === focused) control.focus();
}

/** @param {string[]} names */
function addOverruling(names) {
  part("analysis")
    .querySelector("thead tr")
    ?.append(make("th", {}, "Your judgement"));
  for (const [index, row] of [...part("analysis").querySelectorAll("tbody tr")].slice(0, -1).entries()) {
    const own = page.content.breaks[names[index]];
    const options = [
      ["", own ? "as analysed" : "agree"],
      ["none", "no break"],
      ["weak", "weak break"],
      ["strong", "strong break"],
    ];
    const choice = make(
      "select",
      { ariaLabel: `Break after line ${index + 1}`, className: own ? "overruled" : "" },
      ...options.map(([value, label]) => new Option(label, value, false, value === own)),
    );
    choice.addEventListener("change", () =>
      change(({ breaks }) =>
        choice.value ? Object.assign(breaks, { [names[index]]: choice.value }) : delete breaks[names[index]],
      ),
    );
    row.append(make("td", { className: "notes" }, choice));
  }
}

/** @param {(content: Reading) => unknown} edit */
function change(edit) {
  tell("");
  page.change(edit);
  show();
}

/** @param {File} file */
async function takePoem(file) {
  const [poem, ...others] = await openPoems(file);
  if (!poem) return;
  const more = others.length
    ? [`the file holds ${others.length + 1} poems; this is the first, and “versewave analyze” reads them all`]
    : [];
  if (page.content.text.trim()) await page.open(null);
  page.change((content) =>
    Object.assign(content, {
      text: poem.text,
      language: poem.language ?? "",
      keepAll: true,
      notices: [...poem.notices.map((notice) => notice.replace(/ \(--.*/, "")), ...more],
    }),
  );
  draw();
}

/** @param {Blob} file */
async function takeRecording(file) {
  /** @type {string | undefined} */
  const recording = await new Channel("Reading the recording").ask("recordings", file);
  if (!recording) return;
  if (page.content.recording) page.save(true);
  change((content) => Object.assign(content, { recording, times: {} }));
  if (!page.content.text.trim()) tell("The recording is here. Now paste the poem that is read in it.");
}

/** @param {File} file */
async function takeTimings(file) {
  const timings = await base64(file);
  change((content) => Object.assign(content, { timings }));
}

async function record() {
  if (recorder?.state === "recording") return recorder.stop();
  const stream = await navigator.mediaDevices
    .getUserMedia({ audio: { noiseSuppression: false, echoCancellation: false } })
    .catch(() => null);
  if (!stream)
    return tell("The microphone cannot be used. Allow it for this page in the browser, or add a recording as a file.");
  recorder = new MediaRecorder(stream);
  recorder.addEventListener("dataavailable", ({ data }) => {
    for (const track of stream.getTracks()) track.stop();
    Object.assign(part("record"), { textContent: "Record", className: "" });
    takeRecording(data);
  });
  recorder.start();
  Object.assign(part("record"), { textContent: "Stop recording", className: "primary" });
}

/**
 * @param {string} kind
 * @param {string} name
 */
async function exportAs(kind, name) {
  const result = await analyze(kind);
  if (result) download(name, result.file);
}

field.addEventListener("input", () => {
  page.change((content) => Object.assign(content, { text: field.value }), true);
  clearTimeout(timer);
  timer = setTimeout(show, page.content.recording ? 900 : 150);
});
language.addEventListener("change", () => change((content) => Object.assign(content, { language: language.value })));
keepAll.addEventListener("change", () => change((content) => Object.assign(content, { keepAll: keepAll.checked })));
onFile(find("read-file", HTMLInputElement), takePoem);
onFile(find("read-audio", HTMLInputElement), takeRecording);
onFile(find("read-timings", HTMLInputElement), takeTimings);
onDrop(part("read"), (file) =>
  /\.(textgrid|srt|vtt)$/i.test(file.name)
    ? takeTimings(file)
    : /^(audio|video)\//.test(file.type)
      ? takeRecording(file)
      : takePoem(file),
);
onClick("record", record);
onClick("read-example", async () => {
  if (page.content.text.trim()) await page.open(null);
  page.change((content) => Object.assign(content, { text: EXAMPLE }));
  draw();
});
onClick("forget-reading", () =>
  change((content) => Object.assign(content, { recording: null, timings: null, times: {} })),
);
onClick("forget-corrections", () => change((content) => Object.assign(content, { breaks: {}, times: {} })));
onClick("export-report", () => exportAs("report", "analysis.html"));
onClick("export-read-tei", () => exportAs("tei", "poem.xml"));
onClick("export-grid", () => exportAs("textgrid", "poem.TextGrid"));
