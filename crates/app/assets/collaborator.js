// What the model is asked for, and how its offers reach the poem.

import { Channel } from "./api.js";
import { button, make, part, tell } from "./dom.js";
import { painted, typed } from "./editor.js";

/**
 * @import {ComposedLine} from "./api.js"
 * @import {Draft, Line} from "./write.js"
 */

/**
 * @template T
 * @typedef {{suggestions: T[], warnings: string[]}} Offers
 */

const texts = (/** @type {Line[]} */ lines) => lines.map((line) => line.text);

/**
 * @param {ComposedLine} line
 * @param {Line} opening What the poet had begun.
 * @returns {Line}
 */
const adopted = ({ text }, opening = typed("")) => ({
  text,
  by: opening.by.slice(0, opening.text.trim().length).padEnd(text.length, "m"),
  locked: false,
});

export class Collaborator {
  isWarm = false;
  #channel = new Channel("The model is writing");
  /** @type {Promise<unknown> | undefined} */
  #warming;

  /**
   * @param {import("./page.js").Page<Draft>} page
   * @param {() => object} recipe
   * @param {() => void} draw
   */
  constructor(page, recipe, draw) {
    this.page = page;
    this.recipe = recipe;
    this.draw = draw;
  }

  warm() {
    this.#warming ??= new Channel()
      .ask("warm", { recipe: {} })
      .then((done) => Object.assign(this, { isWarm: done !== undefined }));
  }

  /** @param {number} index The recipe for the line there, after those before it. */
  #before(index) {
    return { ...this.recipe(), lines: null, poem: texts(this.page.content.lines.slice(0, index)) };
  }

  /**
   * Asks for offers and lists them. They are taken only while the poem is still the one that they were made for.
   * @template {string | ComposedLine} T
   * @param {string} title
   * @param {string} route
   * @param {object} body
   * @param {(offer: T) => void} take
   */
  async #offer(title, route, body, take) {
    const poem = () => JSON.stringify(texts(this.page.content.lines));
    const [list, asked] = [part("offer-list"), poem()];
    const item = (/** @type {string | ComposedLine} */ offer) => {
      const choose = button("", () => {
        this.#channel.cancel();
        part("offers").hidden = true;
        if (route !== "metaphors" && poem() !== asked)
          return tell("The poem has changed since these were offered. Ask again.");
        part("next").focus({ preventScroll: true });
        take(/** @type {T} */ (offer));
      });
      choose.append(
        ...(typeof offer === "string"
          ? [offer]
          : painted({ text: offer.text, by: "" }, offer, this.page.content.topics)),
      );
      return make("li", {}, choose);
    };
    tell("");
    part("offers-title").textContent = title;
    part("offers").hidden = false;
    list.className = route === "suggest" ? "whole-lines" : "";
    list.replaceChildren();
    const token = make("li", { hidden: true });
    list.append(token);
    /** @type {Offers<T> | undefined} */
    const result = await this.#channel.ask(route, body, (line) => list.children.length <= 5 && list.append(item(line)));
    if (result)
      list.replaceChildren(
        ...result.suggestions.map(item),
        ...result.warnings.map((warning) => make("li", { className: "quiet" }, warning)),
      );
    else if (token.isConnected && list.children.length === 1) part("offers").hidden = true;
    this.isWarm ||= Boolean(result);
  }

  /**
   * @param {number} index
   * @param {Line} line
   */
  #put(index, line) {
    this.page.change(({ lines }) => lines.splice(index, 1, line));
    this.draw();
  }

  /** A last line of the poet's that is short and has no mark at its end is finished. Otherwise a new one is offered. */
  suggestNext() {
    const { lines } = this.page.content;
    const last = lines[lines.length - 1];
    const isBegun =
      !last.locked &&
      last.text.trim().split(/\s+/).length <= 5 &&
      !last.by.endsWith("m") &&
      !/[.,;:!?]\s*$/.test(last.text);
    const [index, opening] = isBegun ? [lines.length - 1, last] : [lines.length, typed("")];
    const title = opening.text.trim() ? `Ways to finish line ${index + 1}` : `Line ${index + 1} could be`;
    return this.#offer(
      title,
      "suggest",
      { recipe: { ...this.#before(index), opening: opening.text } },
      (/** @type {ComposedLine} */ line) => this.#put(index, adopted(line, opening)),
    );
  }

  /** @param {number} index */
  rewrite(index) {
    const body = { recipe: this.#before(index), following: texts(this.page.content.lines.slice(index + 1)) };
    return this.#offer(`In place of line ${index + 1}`, "suggest", body, (/** @type {ComposedLine} */ line) =>
      this.#put(index, adopted(line)),
    );
  }

  /**
   * @param {number} index
   * @param {number} place
   * @param {string} word
   * @param {(other: string) => void} take
   */
  offerWords(index, place, word, take) {
    const recipe = { topics: this.page.content.topics, poem: this.#before(index).poem };
    return this.#offer(
      `In place of “${word}”`,
      "alternatives",
      { recipe, word: [this.page.content.lines[index].text, place] },
      take,
    );
  }

  /** @param {(phrase: string) => void} take */
  listMetaphors(take) {
    return this.#offer("Metaphors to write from", "metaphors", { recipe: { topics: this.page.content.topics } }, take);
  }

  /** What was there is kept as a version. Locked lines stay, and the poem is written around them. */
  async writeWhole() {
    const { page } = this;
    const { lines } = page.content;
    tell("");
    part("offers").hidden = true;
    if (texts(lines).join("").trim()) page.save(true);
    if (lines.some((line) => line.locked)) return this.#writeAround();
    const opening = lines.length === 1 ? lines[0] : typed("");
    const asked = this.recipe();
    /** @type {Line[]} */
    const written = [];
    /** @type {{topics: Draft["topics"], provenance: {settings: object}} | undefined} */
    const result = await this.#channel.ask("compose", { recipe: { ...asked, opening: opening.text } }, (line) => {
      if (page.content.lines !== lines) return this.#channel.cancel();
      const fresh = [...(line.starts_stanza ? [typed("")] : []), adopted(line, written.length ? typed("") : opening)];
      page.change(() => (written.length ? lines.push(...fresh) : lines.splice(0, lines.length, ...fresh)));
      written.push(...fresh);
      this.draw();
    });
    if (!result || page.content.lines !== lines) return;
    page.change((draft) => {
      if (!draft.topics.length) draft.topics = result.topics;
      draft.replay = { asked: JSON.stringify(this.recipe()), settings: result.provenance.settings };
    }, true);
    this.draw();
  }

  async #writeAround() {
    const { lines } = this.page.content;
    const wanted = Math.max(lines.length, Number(this.page.content.form.length) || 4);
    if (lines.length >= wanted && lines.every((line) => line.locked))
      return tell("Every line is locked. Unlock one, or ask for more lines under Form.");
    for (let index = 0; index < wanted; index++) {
      if (lines[index]?.locked || (lines[index]?.text === "" && index + 1 < lines.length)) continue;
      const [before, following] = [lines[index], lines[index + 1]?.locked ? texts(lines.slice(index + 1)) : []];
      /** @type {Offers<ComposedLine> | undefined} */
      const result = await this.#channel.ask("suggest", {
        recipe: this.#before(index),
        following,
        closes: index + 1 === wanted,
      });
      if (!result || this.page.content.lines !== lines || lines[index] !== before) return;
      this.#put(index, adopted(result.suggestions[0]));
    }
  }
}
