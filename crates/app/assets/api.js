// Requests to the studio's server, and the bar that shows and cancels them.

import { find, onClick, part, tell } from "./dom.js";

/**
 * @typedef {{start: number, end: number}} Span Bytes of UTF-8 or lines, as the server counts them.
 * @typedef {{text: string, topic: string | null, span: Span, by_model: boolean}} Word
 * @typedef {{text: string, words: Word[], metaphors: Span[], starts_stanza: boolean}} ComposedLine
 * @typedef {{task: string, done: number, total: number}} Progress
 * @typedef {{line?: (line: ComposedLine) => void, progress?: (progress: Progress) => void}} Listeners
 * @typedef {{title: string | null, text: string, language: string | null, notices: string[]}} Opened
 */

/**
 * The result of one request. A failure is thrown with what to do about it.
 * @template T
 * @param {string} route
 * @param {object} body
 * @param {Listeners & {signal?: AbortSignal, keepalive?: boolean}} options
 * @returns {Promise<T>}
 */
export async function request(route, body, { signal, keepalive, line, progress } = {}) {
  const sent =
    body instanceof Blob ? { body } : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const gone = new Error(
    "The studio's server does not answer. Start `versewave studio` again, and keep this tab open.",
  );
  const response = await fetch(`/api/${route}`, { method: "POST", signal, keepalive, ...sent }).catch(() => null);
  if (response?.status === 413)
    throw new Error("This is more than the studio takes. Split it, or use the command line.");
  if (response && !response.ok) throw new Error(`${await response.text()}. Check the settings, and try again.`);
  const reader = response?.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const chunk = await reader?.read().catch(() => null);
    if (!chunk || chunk.done) throw gone;
    const rows = (rest + chunk.value).split("\n");
    rest = rows.pop() ?? "";
    for (const event of rows.map((row) => JSON.parse(row))) {
      if ("result" in event) return event.result;
      if (event.error)
        throw new Error(
          sentences([event.error.place, event.error.message].filter(Boolean).join(": "), event.error.hint),
        );
      if (event.line) line?.(event.line);
      if (event.progress) progress?.(event.progress);
    }
  }
}

/** @param {string[]} parts The server names settings by their flags. */
const sentences = (...parts) =>
  parts.map((text) => `${text.charAt(0).toUpperCase()}${text.slice(1).replace(/--(?=[a-z])/g, "")}.`).join(" ");

/** @type {Map<AbortController, Partial<Progress>>} */
const shown = new Map();

function drawBar() {
  const latest = [...shown.values()].at(-1);
  const bar = find("progress", HTMLProgressElement);
  part("working").hidden = !latest;
  part("task").textContent = latest?.task ?? "";
  if (latest?.total) bar.value = (latest.done ?? 0) / latest.total;
  else bar.removeAttribute("value");
}

/** Requests of one kind, of which only the latest matters. */
export class Channel {
  #running = new AbortController();

  /** @param {string} task What the bar says meanwhile. Without it, the bar appears only for long work. */
  constructor(task = "") {
    this.task = task;
  }

  cancel() {
    this.#running.abort();
  }

  /**
   * The result, or nothing if it failed or was cancelled. The user is told of a failure.
   * @template T
   * @param {string} route
   * @param {object} body
   * @param {Listeners["line"]} line
   * @returns {Promise<T | undefined>}
   */
  async ask(route, body, line = undefined) {
    this.cancel();
    const own = new AbortController();
    this.#running = own;
    const progress = (/** @type {Partial<Progress>} */ now) => {
      shown.set(own, now.total && now.done === now.total ? { task: this.task || "Working" } : now);
      drawBar();
    };
    if (this.task) progress({ task: this.task });
    try {
      /** @type {T} */
      const result = await request(route, body, { signal: own.signal, line, progress });
      return own.signal.aborted ? undefined : result;
    } catch (error) {
      if (!own.signal.aborted && error instanceof Error) tell(error.message);
      return undefined;
    } finally {
      shown.delete(own);
      drawBar();
    }
  }
}

function cancelAll() {
  for (const running of shown.keys()) running.abort();
}
onClick("cancel", cancelAll);
addEventListener("keydown", ({ key }) => key === "Escape" && cancelAll());

/**
 * @param {Blob} file
 * @returns {Promise<string>}
 */
export function base64(file) {
  const reader = new FileReader();
  reader.readAsDataURL(file);
  return new Promise((resolve) =>
    reader.addEventListener("loadend", () => resolve(String(reader.result).split(",").at(-1) ?? "")),
  );
}

/**
 * The poems in a file of any supported format.
 * @param {File} file
 * @returns {Promise<Opened[]>}
 */
export async function openPoems(file) {
  return (await new Channel().ask("open", { name: file.name, content: await base64(file) })) ?? [];
}
