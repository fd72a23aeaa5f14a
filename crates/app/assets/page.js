// A page of the notebook: its content, its undo history and its autosave.

import { request } from "./api.js";
import { button, make, part, tell } from "./dom.js";

/**
 * @template T
 * @typedef {{id: number, title: string, content: T, revision: number, saved: string}} Stored
 */

const SAVE_AFTER_MS = 300;
/** Keys that follow each other this closely are undone together. */
const TYPING_MS = 800;
/** The most that a browser sends from a tab that is closing. */
const KEEPALIVE_BYTES = 20_000;

/** @template {object} T */
export class Page {
  /** @type {number | null} */
  id = null;
  #revision = 0;
  /** @type {[string[], string[]]} What undo and redo return to. */
  #history = [[], []];
  #typedAt = 0;
  #unsaved = false;
  #timer = 0;
  /** @type {Promise<unknown>} */
  #saving = Promise.resolve();
  isOpen = false;

  /**
   * @param {string} kind
   * @param {T} blank
   * @param {(content: T) => string} title
   * @param {() => void} draw Shows the content anew after it was replaced.
   */
  constructor(kind, blank, title, draw) {
    this.kind = kind;
    this.blank = blank;
    this.title = title;
    this.draw = draw;
    this.content = structuredClone(blank);
    addEventListener("beforeunload", (event) => this.#unsaved && event.preventDefault());
    document.addEventListener("visibilitychange", () => this.save());
  }

  /**
   * @param {object} ask
   * @returns {Promise<Stored<T>[]>}
   */
  #ask(ask) {
    return request("notebook", ask, { keepalive: JSON.stringify(ask).length < KEEPALIVE_BYTES });
  }

  /** @param {number | null | undefined} id A page, `null` for a new one, or nothing for the latest. */
  async open(id) {
    await this.save();
    if (this.#unsaved) return;
    const wanted = id === undefined ? (await this.#ask({ list: this.kind }))[0]?.id : id;
    const [stored] = wanted ? await this.#ask({ open: wanted }).catch(() => []) : [];
    this.id = stored?.id ?? null;
    this.#revision = stored?.revision ?? 0;
    this.content = { ...structuredClone(this.blank), ...stored?.content };
    this.#history = [[], []];
    this.isOpen = true;
    this.showState();
    this.draw();
  }

  showState() {
    if (part(this.kind).hidden) return;
    history.replaceState(null, "", `#${this.kind}/${this.id ?? "new"}`);
    part("saved").textContent = this.#unsaved ? "Not saved yet" : this.id ? "Saved" : "";
    for (const [index, id] of ["undo", "redo"].entries())
      part(id).toggleAttribute("disabled", !this.#history[index].length);
  }

  /**
   * @param {(content: T) => unknown} edit
   * @param {boolean} isTyping
   */
  change(edit, isTyping = false) {
    if (!isTyping || Date.now() - this.#typedAt > TYPING_MS) this.#history[0].push(JSON.stringify(this.content));
    this.#typedAt = isTyping ? Date.now() : 0;
    this.#history[1] = [];
    edit(this.content);
    this.#touch(SAVE_AFTER_MS);
  }

  /** @param {0 | 1} way 0 undoes and 1 redoes. */
  travel(way) {
    const other = this.#history[way].pop();
    if (!other) return;
    this.#history[1 - way].push(JSON.stringify(this.content));
    this.content = JSON.parse(other);
    this.#typedAt = 0;
    this.#touch(SAVE_AFTER_MS);
    this.draw();
  }

  /** @param {number} delay */
  #touch(delay) {
    this.#unsaved = true;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), delay);
    this.showState();
  }

  /** Saves follow each other, so that each knows the revision of the one before. `keep` also keeps a version. */
  save(keep = false) {
    const version = keep ? structuredClone(this.content) : null;
    this.#saving = this.#saving.then(async () => {
      if (!this.#unsaved && !keep) return;
      const content = version ?? structuredClone(this.content);
      try {
        const page = {
          id: this.id,
          kind: this.kind,
          title: this.title(content).trim().slice(0, 80) || "Untitled",
          content,
          revision: this.#revision,
        };
        const [stored] = await this.#ask({ save: { page, keep } });
        if (this.id && stored.id !== this.id)
          tell("Another tab has changed this page, so yours goes on as a copy. Both are in the notebook.");
        this.id = stored.id;
        this.#revision = stored.revision;
        this.#unsaved = JSON.stringify(content) !== JSON.stringify(this.content);
        this.showState();
      } catch (error) {
        if (error instanceof Error) tell(error.message);
        this.#touch(10 * SAVE_AFTER_MS);
      }
    });
    return this.#saving;
  }

  /** @param {() => void} close Closes the dialog in which the pages and versions are listed. */
  async list(close) {
    await this.save();
    const row = (/** @type {Stored<T>} */ stored, /** @type {() => unknown} */ choose) =>
      make(
        "li",
        { onclick: close },
        button(stored.title, choose),
        make("time", {}, new Date(stored.saved).toLocaleString([], { dateStyle: "short", timeStyle: "short" })),
      );
    const pages = (await this.#ask({ list: this.kind })).map((stored) => {
      const item = row(stored, () => this.open(stored.id));
      item.append(
        button("Remove", () => this.#remove(stored), { className: "plain", ariaLabel: `Remove ${stored.title}` }),
      );
      return item;
    });
    const versions = (this.id ? await this.#ask({ versions: this.id }) : []).map((stored) =>
      row(stored, () => this.#restore(stored)),
    );
    part("pages").replaceChildren(
      ...(pages.length ? pages : [make("li", { className: "quiet" }, "Pages are saved here as you work.")]),
    );
    part("versions").replaceChildren(
      ...(versions.length ? versions : [make("li", { className: "quiet" }, "None has been kept yet.")]),
    );
  }

  /** @param {Stored<T>} version */
  #restore(version) {
    this.save(true);
    this.change((content) => Object.assign(content, version.content));
    this.draw();
  }

  /** @param {Stored<T>} stored */
  async #remove(stored) {
    if (!confirm(`Remove “${stored.title}” and its versions for good?`)) return;
    await this.#ask({ remove: stored.id });
    if (stored.id === this.id) await this.open(null);
  }
}
