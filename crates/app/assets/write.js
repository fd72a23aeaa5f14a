// The Write view: its page, its settings, and what follows the typing.

import { Channel } from "./api.js";
import { Collaborator } from "./collaborator.js";
import { download, onClick, part, tell } from "./dom.js";
import { Editor, typed } from "./editor.js";
import { Page } from "./page.js";
import { Topics } from "./topics.js";

/**
 * @typedef {{name: string, alpha: number, beta: number, add: string[], remove: string[]}} Topic
 * @typedef {{text: string, by: string, locked: boolean}} Line `by` has p (poet) or m (model) for each UTF-16 unit.
 * @typedef {{format: number, lines: Line[], topics: Topic[], form: Record<string, string>, replay: object | null}} Draft
 * @typedef {{words: string[], warnings: string[]}} TopicWords
 */

const FORM_FIELDS = ["form", "length", "rhyme", "syllables", "meter", "breaks"];
const EXAMPLE = ["My mother folded winter with the sheets,", "and laid it in the cupboard, cold and square."];

const text = (/** @type {Draft} */ draft) => draft.lines.map((line) => line.text).join("\n");
/** @type {Draft} */
const blank = { format: 1, lines: [typed("")], topics: [], form: {}, replay: null };
export const page = new Page(
  "write",
  blank,
  (draft) => text(draft).trim().split("\n")[0] || draft.topics.map(({ name }) => name).join(", "),
  draw,
);

/** The settings as `compose` takes them. */
function recipe() {
  const { topics, form } = page.content;
  return {
    topics,
    form: form.form || null,
    lines: Number(form.length) || null,
    rhyme: form.rhyme || null,
    syllables: (form.syllables?.match(/\d+/g) ?? []).map(Number),
    meter: form.meter || null,
    breaks: form.breaks ? [form.breaks] : [],
  };
}

const collaborator = new Collaborator(page, recipe, draw);
const editor = new Editor(page, collaborator, follow);
const topics = new Topics(page, follow);
const [placing, marking] = [new Channel(), new Channel()];
let timer = 0;

function draw() {
  for (const id of FORM_FIELDS) Object.assign(part(id), { value: page.content.form[id] ?? "" });
  editor.draw();
  topics.draw();
  follow();
}

function follow() {
  part("welcome").hidden = Boolean(text(page.content).trim() || page.content.topics.length);
  clearTimeout(timer);
  timer = setTimeout(() => Promise.all([place(), mark()]), 120);
}

async function place() {
  const poem = text(page.content);
  placing.cancel();
  if (!poem.trim()) return part("place").replaceChildren();
  /** @type {{verdict: string} | undefined} */
  const result = await placing.ask("analyze", { text: poem, keep_all: true });
  if (result) part("place").innerHTML = result.verdict;
}

async function mark() {
  const { lines, topics: given } = page.content;
  marking.cancel();
  if (!given.length) return editor.mark([]);
  /** @type {{topics: TopicWords[], lines: import("./api.js").ComposedLine[]} | undefined} */
  const result = await marking.ask("topics", { recipe: { topics: given, poem: lines.map((line) => line.text) } });
  if (!result) return;
  editor.mark(result.lines);
  topics.showWords(result.topics);
  collaborator.warm();
}

/**
 * @param {string} kind
 * @param {string} name
 */
async function exportAs(kind, name) {
  /** @type {{file: string} | undefined} */
  const result = await new Channel().ask("analyze", {
    name: page.title(page.content),
    text: text(page.content),
    keep_all: true,
    export: kind,
  });
  if (result) download(name, result.file);
}

for (const id of FORM_FIELDS) {
  const field = part(id);
  field.addEventListener("input", () =>
    page.change((draft) => Object.assign(draft.form, { [id]: "value" in field ? field.value : "" }), true),
  );
}
onClick("example", () => {
  const topic = (/** @type {string} */ name) => ({ name, alpha: 7, beta: 3, add: [], remove: [] });
  page.change((draft) =>
    Object.assign(draft, {
      lines: EXAMPLE.map(typed),
      topics: [topic("winter"), { ...topic("laundry"), alpha: 8, beta: 4 }],
    }),
  );
  draw();
});
onClick("next", () => collaborator.suggestNext());
onClick("whole", () => collaborator.writeWhole());
onClick("words", () => editor.offerWords());
onClick("metaphors", () => collaborator.listMetaphors((phrase) => editor.insert(phrase)));
onClick("export-text", () => download("poem.txt", `${text(page.content)}\n`));
onClick("export-tei", () => exportAs("tei", "poem.xml"));
onClick("export-page", () => exportAs("page", "poem.html"));
onClick("export-recipe", () => {
  // The last whole poem's seed belongs to the recipe for as long as the settings are those that wrote it.
  const { replay } = page.content;
  const isCurrent = replay && "asked" in replay && replay.asked === JSON.stringify(recipe()) && "settings" in replay;
  download(
    "recipe.json",
    JSON.stringify({ schema: "versewave.recipe/1", recipe: isCurrent ? replay.settings : recipe() }, null, 2),
  );
  const writes = isCurrent ? "the model's last whole poem again, without your edits" : "a poem with these settings";
  tell(`“versewave compose --recipe recipe.json” writes ${writes}.`);
});
