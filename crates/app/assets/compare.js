// The Compare view: a source and its translations.

import { Channel, openPoems } from "./api.js";
import { button, download, make, onClick, onDrop, onFile, part, tell } from "./dom.js";
import { Page } from "./page.js";

/**
 * @import {Span} from "./api.js"
 * @typedef {{source: Span, translation: Span}} Pair
 * @typedef {{text: string, keepAll: boolean, pairs: Pair[] | null}} Side `pairs` are the user's own.
 * @typedef {{format: number, sides: Side[]}} Texts The first side is the source.
 * @typedef {{reports: {pairs: Pair[]}[], html: string[], file: string}} Compared
 */

const EXAMPLE = [
  "Am Abend trugen wir den\nTisch hinaus in den nassen\nGarten und warteten auf das\nLicht.\nNiemand sprach.",
  "In the evening we carried the table out.\nThe garden was wet.\nWe waited for the light.\nNobody spoke.",
];

/** @returns {Side} */
const side = (text = "", keepAll = false) => ({ text, keepAll, pairs: null });
/** @type {Texts} */
const blank = { format: 1, sides: [side(), side()] };
export const page = new Page("compare", blank, ({ sides }) => sides[0].text.trim().split("\n")[0], draw);

const channel = new Channel();
const nameOf = (/** @type {number} */ index) => ["Source", "Translation"][index] ?? `Translation ${index}`;
const shape = (/** @type {string} */ text) =>
  text
    .split("\n")
    .map((line) => Boolean(line.trim()))
    .join()
    .replace(/(,false)+$/, "");
let timer = 0;
let file = "";

function draw() {
  part("sides").replaceChildren(...page.content.sides.map(column));
  show();
}

/**
 * @param {Side} own
 * @param {number} index
 */
function column(own, index) {
  const field = make("textarea", {
    value: own.text,
    rows: 9,
    spellcheck: false,
    placeholder: index
      ? "Paste a translation, or drop a file."
      : "Paste the source, or drop a file. A two-column Word table fills both sides.",
  });
  field.addEventListener("input", () => {
    page.change(({ sides }) => {
      // A pairing counts lines, so it holds only while they stay as many.
      if (shape(own.text) !== shape(field.value)) for (const other of index ? [own] : sides) other.pairs = null;
      own.text = field.value;
    }, true);
    clearTimeout(timer);
    timer = setTimeout(show, 150);
  });
  const take = async (/** @type {File} */ chosen) => {
    const poems = (await openPoems(chosen)).slice(0, 6);
    tell(
      poems
        .flatMap((poem) => poem.notices)
        .join("; ")
        .replace(/ \(--.*?\)/g, ""),
    );
    page.change(({ sides }) => {
      for (const other of sides) other.pairs = null;
      sides.splice(index, poems.length, ...poems.map((poem) => side(poem.text, true)));
    });
    draw();
  };
  const input = make("input", { type: "file" });
  const remove = button("Remove", () => change(({ sides }) => sides.splice(index, 1)), {
    className: "plain",
    hidden: index < 2,
  });
  const element = make(
    "div",
    {},
    make("label", { className: "text" }, nameOf(index), field),
    make(
      "div",
      { className: "bar" },
      make("label", { className: "file" }, `Open the ${nameOf(index).toLowerCase()}`, input),
      remove,
    ),
  );
  onFile(input, take);
  onDrop(element, take);
  return element;
}

/** @param {(texts: Texts) => unknown} edit */
function change(edit) {
  page.change(edit);
  draw();
}

async function show() {
  const texts = page.content.sides.map((own, index) => ({
    own,
    text: { name: nameOf(index).toLowerCase(), text: own.text, keep_all: own.keepAll },
  }));
  const translations = texts.slice(1).filter(({ own }) => own.text.trim());
  const isReady = texts[0].own.text.trim() && translations.length;
  for (const id of ["edit-pairs", "export-comparison"]) part(id).hidden = !isReady;
  channel.cancel();
  if (!isReady) return part("comparisons").replaceChildren();
  /** @type {Compared | undefined} */
  const result = await channel.ask("compare", {
    source: texts[0].text,
    translations: translations.map(({ own, text }) => [text, own.pairs]),
  });
  if (!result) return;
  file = result.file;
  const focused = document.activeElement?.ariaLabel;
  part("comparisons").replaceChildren(
    ...result.html.map((innerHTML, index) => {
      const report = make("div", { innerHTML });
      if (translations.length > 1) report.prepend(make("p", { className: "quiet" }, translations[index].text.name));
      if (part("edit-pairs").ariaPressed === "true")
        addPairing(report, result.reports[index].pairs, translations[index].own);
      return report;
    }),
  );
  for (const control of part("comparisons").querySelectorAll("button"))
    if (control.ariaLabel === focused) control.focus();
}

/**
 * Joining two rows, and parting one after its first line on either side, reach any pairing.
 * @param {HTMLElement} report
 * @param {Pair[]} pairs
 * @param {Side} own
 */
function addPairing(report, pairs, own) {
  for (const [index, cell] of report.querySelectorAll("td.notes").entries()) {
    const [{ source, translation }, next] = [pairs[index], pairs[index + 1]];
    const action = (/** @type {string} */ label, /** @type {number} */ count, /** @type {Pair[]} */ ...fresh) => {
      const filled = fresh.filter(
        (pair) => pair.source.end > pair.source.start || pair.translation.end > pair.translation.start,
      );
      const apply = () =>
        change(() =>
          Object.assign(own, { pairs: [...pairs.slice(0, index), ...filled, ...pairs.slice(index + count)] }),
        );
      return button(label, apply, {
        className: "plain",
        hidden: filled.length === count,
        ariaLabel: `${label}, row ${index + 1}`,
      });
    };
    const cut = (/** @type {string} */ label, /** @type {number} */ left, /** @type {number} */ right) => {
      const [a, b] = [Math.min(source.end, source.start + left), Math.min(translation.end, translation.start + right)];
      return action(
        label,
        1,
        { source: { ...source, end: a }, translation: { ...translation, end: b } },
        { source: { ...source, start: a }, translation: { ...translation, start: b } },
      );
    };
    const join = next
      ? [
          action("Join with next", 2, {
            source: { ...source, end: next.source.end },
            translation: { ...translation, end: next.translation.end },
          }),
        ]
      : [];
    cell.append(
      make(
        "div",
        { className: "pairing" },
        ...join,
        cut("Split after first lines", 1, 1),
        cut("Detach left line", 1, 0),
        cut("Detach right line", 0, 1),
      ),
    );
  }
}

onClick("add-translation", () => change(({ sides }) => sides.push(side())));
onClick("compare-example", async () => {
  if (page.content.sides.some(({ text }) => text.trim())) await page.open(null);
  change((texts) => Object.assign(texts, { sides: EXAMPLE.map((text) => side(text)) }));
});
onClick("edit-pairs", () => {
  part("edit-pairs").ariaPressed = String(part("edit-pairs").ariaPressed !== "true");
  show();
});
onClick("export-comparison", () => download("comparison.html", file));
