// The poem's lines. Each is a clear text field over a painted copy of its text.

import { button, make, part, tell } from "./dom.js";

/**
 * @import {ComposedLine, Span} from "./api.js"
 * @import {Draft, Line, Topic} from "./write.js"
 */

const WORD = /[\p{L}\p{N}]+(?:['’-][\p{L}\p{N}]+)*/gu;
export const TOPIC_STYLES = 4;

/**
 * @param {string} text
 * @returns {Line}
 */
export const typed = (text) => ({ text, by: "p".repeat(text.length), locked: false });

/**
 * The line with its text changed. What differs from before is `author`'s, and so is any word that it touches.
 * @param {Line} line
 * @param {string} text
 * @param {"p" | "m"} author
 * @returns {Line}
 */
export function edited(line, text, author) {
  const most = Math.min(text.length, line.text.length);
  let [head, tail] = [0, 0];
  while (head < most && text[head] === line.text[head]) head++;
  while (head + tail < most && text.at(-1 - tail) === line.text.at(-1 - tail)) tail++;
  const by = (
    line.by.slice(0, head) +
    author.repeat(text.length - head - tail) +
    line.by.slice(line.by.length - tail)
  ).split("");
  for (const { index, 0: word } of text.matchAll(WORD)) {
    if (index < text.length - tail && index + word.length > head) by.fill(author, index, index + word.length);
  }
  return { ...line, text, by: by.join("") };
}

/**
 * A line's text with its authors, topic words and metaphors marked.
 * @param {Pick<Line, "text" | "by">} line
 * @param {ComposedLine | undefined} marks
 * @param {Topic[]} topics
 */
export function painted({ text, by }, marks, topics) {
  const covers = (/** @type {Span} */ span, /** @type {number} */ byte) => span.start <= byte && byte < span.end;
  let at = 0;
  return text.split(new RegExp(`(${WORD.source})`, "u")).map((piece, place) => {
    const byte = new TextEncoder().encode(text.slice(0, at)).length;
    const topic = topics.findIndex(({ name }) => name === marks?.words.find((word) => covers(word.span, byte))?.topic);
    const isModels = place % 2 === 1 && by[at] === "m";
    const classes = [
      isModels && "by-model",
      topic >= 0 && `steered topic-${topic % TOPIC_STYLES}`,
      marks?.metaphors.some((span) => covers(span, byte)) && "figure",
    ];
    at += piece.length;
    return make("span", { className: classes.filter(Boolean).join(" ") }, piece);
  });
}

export class Editor {
  /** @type {Map<string, ComposedLine>} By their text. */
  #marks = new Map();
  /** The line and the place in it where the caret last was. */
  #caret = { index: 0, at: 0 };

  /**
   * @param {import("./page.js").Page<Draft>} page
   * @param {import("./collaborator.js").Collaborator} collaborator
   * @param {() => void} changed
   */
  constructor(page, collaborator, changed) {
    this.page = page;
    this.collaborator = collaborator;
    this.changed = changed;
  }

  draw() {
    const hadFocus = part("lines").contains(document.activeElement);
    part("lines").replaceChildren(...this.page.content.lines.map((line, index) => this.#row(line, index)));
    this.#paint();
    if (hadFocus) this.#focus(this.#caret.index, this.#caret.at);
  }

  /** @param {ComposedLine[]} marks */
  mark(marks) {
    this.#marks = new Map(marks.map((line) => [line.text, line]));
    this.#paint();
  }

  #paint() {
    const { lines, topics } = this.page.content;
    for (const [index, ink] of part("lines").querySelectorAll(".ink").entries()) {
      ink.replaceChildren(...painted(lines[index], this.#marks.get(lines[index].text), topics));
    }
    const words = lines.flatMap(({ text, by }) => [...text.matchAll(WORD)].map(({ index }) => by[index]));
    const key = (/** @type {string} */ className, /** @type {string} */ label) => make("span", { className }, label);
    const own = `${words.filter((author) => author === "p").length} of ${words.length} words are yours`;
    const keys = [
      key("", own),
      key("by-model", "the model's"),
      key("figure", "metaphor"),
      ...topics.map(({ name }, index) => key(`steered topic-${index % TOPIC_STYLES}`, name)),
    ];
    part("legend").replaceChildren(...(words.length ? keys.flatMap((element) => [element, " "]) : []));
  }

  /**
   * @param {number} index
   * @param {number} at
   */
  #focus(index, at) {
    const fields = part("lines").querySelectorAll("textarea");
    const field = fields[Math.max(0, Math.min(index, fields.length - 1))];
    field.focus();
    field.setSelectionRange(at, at);
  }

  /**
   * @param {Line} line
   * @param {number} index
   */
  #row(line, index) {
    const placeholder = this.page.content.lines.length === 1 ? "Begin a line, or ask for one" : "";
    const field = make("textarea", {
      value: line.text,
      rows: 1,
      readOnly: line.locked,
      spellcheck: false,
      placeholder,
      ariaLabel: `Line ${index + 1}`,
    });
    const remember = () => Object.assign(this.#caret, { index, at: field.selectionStart });
    field.addEventListener("input", () => this.#take(index, field.value, field.selectionStart, "p"));
    field.addEventListener("keydown", (event) => this.#key(event, field, index));
    field.addEventListener("keyup", remember);
    field.addEventListener("click", () => {
      remember();
      if (this.collaborator.isWarm && !line.locked && this.#wordAtCaret() && field.selectionStart < field.value.length)
        this.offerWords();
    });
    const lock = button(line.locked ? "Locked" : "Lock", () => {
      this.page.change(({ lines }) => Object.assign(lines[index], { locked: !line.locked }));
      this.#caret = { index, at: 0 };
      this.draw();
    });
    Object.assign(lock, { className: "plain", ariaPressed: String(line.locked), ariaLabel: `Lock line ${index + 1}` });
    const rewrite = button("Rewrite", () => this.collaborator.rewrite(index), {
      className: "plain",
      hidden: line.locked,
      ariaLabel: `Rewrite line ${index + 1}`,
    });
    return make(
      "li",
      {},
      make("div", { className: "field" }, make("div", { className: "ink", ariaHidden: "true" }), field),
      rewrite,
      lock,
    );
  }

  /**
   * Takes a line's new text, which Enter or a paste may have made several.
   * @param {number} index
   * @param {string} text
   * @param {number} at The caret.
   * @param {"p" | "m"} author
   */
  #take(index, text, at, author) {
    const whole = edited(this.page.content.lines[index], text.replace(/[\u2028\u2029]/g, "\n"), author);
    let start = 0;
    const parts = whole.text.split("\n").map((own) => {
      start += own.length + 1;
      return { text: own, by: whole.by.slice(start - own.length - 1, start - 1), locked: false };
    });
    this.page.change(({ lines }) => lines.splice(index, 1, ...parts), author === "p");
    const before = whole.text.slice(0, at).split("\n");
    this.#caret = { index: index + before.length - 1, at: before.at(-1)?.length ?? 0 };
    if (parts.length > 1 || author === "m") this.draw();
    else this.#paint();
    this.changed();
  }

  /**
   * @param {KeyboardEvent} event
   * @param {HTMLTextAreaElement} field
   * @param {number} index
   */
  #key(event, field, index) {
    const { lines } = this.page.content;
    const [above, line] = [lines[index - 1], lines[index]];
    if (event.key === "ArrowUp" || event.key === "ArrowDown") {
      this.#focus(index + (event.key === "ArrowUp" ? -1 : 1), field.selectionStart);
    } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      this.collaborator.suggestNext();
    } else if (event.key === "Enter" && line.locked) {
      this.page.change(() => lines.splice(index + 1, 0, typed("")));
      this.#caret = { index: index + 1, at: 0 };
      this.draw();
    } else if (
      event.key === "Backspace" &&
      field.selectionEnd === 0 &&
      above &&
      !line.locked &&
      !(above.locked && line.text)
    ) {
      this.page.change(() =>
        lines.splice(index - 1, 2, { ...above, text: above.text + line.text, by: above.by + line.by }),
      );
      this.#caret = { index: index - 1, at: above.text.length };
      this.draw();
      this.changed();
    } else return;
    event.preventDefault();
  }

  #wordAtCaret() {
    const { index, at } = this.#caret;
    return [...(this.page.content.lines[index]?.text.matchAll(WORD) ?? [])].find(
      (word) => word.index <= at && at <= word.index + word[0].length,
    );
  }

  offerWords() {
    const [word, { index }] = [this.#wordAtCaret(), this.#caret];
    if (!word || this.page.content.lines[index].locked)
      return tell("Put the cursor in a word of an unlocked line first.");
    const { text } = this.page.content.lines[index];
    const place = [...text.slice(0, word.index).matchAll(WORD)].length;
    this.collaborator.offerWords(index, place, word[0], (other) => {
      this.#take(
        index,
        text.slice(0, word.index) + other + text.slice(word.index + word[0].length),
        word.index + other.length,
        "m",
      );
      this.#focus(index, this.#caret.at);
    });
  }

  /** @param {string} phrase Goes where the caret was if that is within a line, and otherwise opens a new one. */
  insert(phrase) {
    const { lines } = this.page.content;
    const isOpen = (/** @type {Line | undefined} */ line) => line && !line.locked && !/[.,;:!?]$/.test(line.text);
    if (!isOpen(lines[this.#caret.index])) {
      this.#caret = { index: lines.length, at: 0 };
      this.page.change(() => lines.push(typed("")));
    }
    const { index, at } = this.#caret;
    const head = `${lines[index].text.slice(0, at).replace(/\S$/, "$& ")}${phrase} `;
    this.#take(index, head + lines[index].text.slice(at).trimStart(), head.length, "m");
    this.#focus(index, head.length);
  }
}
