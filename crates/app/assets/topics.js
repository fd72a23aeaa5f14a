// Each topic's card with its words, and its wave beside the poem.

import { button, drag, find, make, part, tell } from "./dom.js";
import { TOPIC_STYLES } from "./editor.js";

/** @import {Draft, Topic, TopicWords} from "./write.js" */

const RANGES = { alpha: { min: 0, max: 12, label: "Height α" }, beta: { min: 1, max: 10, label: "Length β" } };
const PIXELS_IN_A_STEP = 22;

/**
 * @param {"path" | "circle"} tag
 * @param {Record<string, string | number>} attributes
 * @returns {SVGElement}
 */
function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

export class Topics {
  /**
   * @param {import("./page.js").Page<Draft>} page
   * @param {() => void} changed
   */
  constructor(page, changed) {
    this.page = page;
    this.changed = changed;
    new ResizeObserver(() => this.#drawWaves()).observe(find("waves", SVGSVGElement));
    part("add-topic").addEventListener("submit", (event) => {
      event.preventDefault();
      const field = find("topic-name", HTMLInputElement);
      const name = field.value.trim();
      if (!/[\p{L}\p{N}]/u.test(name)) return tell("Type a word or a phrase first, such as “ocean”.");
      if (page.content.topics.some((topic) => topic.name.toLowerCase() === name.toLowerCase()))
        return tell("That is a topic already. Raise its height instead.");
      this.#change(({ topics }) => topics.push({ name, alpha: 7, beta: 3 + (topics.length % 2), add: [], remove: [] }));
      field.value = "";
    });
  }

  /** @param {(draft: Draft) => unknown} edit */
  #change(edit) {
    this.page.change(edit);
    this.draw();
    this.changed();
  }

  draw() {
    const open = [...part("topics").querySelectorAll("details")].map((details) => details.open);
    part("topics").replaceChildren(
      ...this.page.content.topics.map((topic, index) => this.#card(topic, index, open[index])),
    );
    this.#drawWaves();
  }

  /**
   * @param {Topic} topic
   * @param {number} index
   * @param {boolean} open
   */
  #card(topic, index, open) {
    const sliders = /** @type {const} */ (["alpha", "beta"]).map((key) => {
      const { min, max, label } = RANGES[key];
      const slider = make("input", {
        type: "range",
        min: `${min}`,
        max: `${max}`,
        value: `${topic[key]}`,
        ariaLabel: `${label} of ${topic.name}`,
      });
      const shown = make("span", {}, slider.value);
      slider.addEventListener("input", () => {
        this.page.change(() => Object.assign(topic, { [key]: slider.valueAsNumber }), true);
        shown.textContent = slider.value;
        this.#drawWaves();
      });
      return make("label", {}, label, slider, shown);
    });
    const field = make("input", { ariaLabel: `A word for ${topic.name}`, placeholder: "Your own word" });
    const adding = make("form", { className: "bar" }, field, make("button", {}, "Add"));
    adding.addEventListener("submit", (event) => {
      event.preventDefault();
      this.page.change(() =>
        topic.add.unshift(
          ...field.value
            .toLowerCase()
            .split(",")
            .map((word) => word.trim())
            .filter(Boolean),
        ),
      );
      field.value = "";
      this.changed();
    });
    const remove = button("Remove", () => this.#change(({ topics }) => topics.splice(index, 1)), {
      className: "plain",
      ariaLabel: `Remove ${topic.name}`,
    });
    const words = make(
      "details",
      { open },
      make("summary", {}, "Its words (click to strike)"),
      make("div", { className: "chips" }),
      adding,
    );
    const heading = make("h3", {}, make("span", { className: "steered" }, topic.name), remove);
    return make(
      "div",
      { className: `topic topic-${index % TOPIC_STYLES}` },
      heading,
      ...sliders,
      make("div", { className: "doubt" }),
      words,
    );
  }

  /** @param {TopicWords[]} lists */
  showWords(lists) {
    for (const [index, card] of [...part("topics").children].entries()) {
      const [topic, list, chips] = [this.page.content.topics[index], lists[index], card.querySelector(".chips")];
      if (!list || !chips) continue;
      const chip = (/** @type {string} */ word) => {
        const without = (/** @type {string[]} */ words) => words.filter((other) => other !== word);
        const toggle = () => {
          const isStruck = topic.remove.includes(word);
          this.page.change(() =>
            Object.assign(topic, {
              add: without(topic.add),
              remove: isStruck ? without(topic.remove) : [...topic.remove, word],
            }),
          );
          this.changed();
        };
        return button(word, toggle, { ariaPressed: String(topic.remove.includes(word)) });
      };
      const focused = [...chips.children].indexOf(document.activeElement ?? card);
      chips.replaceChildren(...[...topic.remove.filter((word) => !list.words.includes(word)), ...list.words].map(chip));
      chips.querySelectorAll("button")[focused]?.focus();
      card.querySelector(".doubt")?.replaceChildren(list.warnings.join(" "));
    }
  }

  /** A wave runs down the page. Its first crest is the dot that sets its height and its length. */
  #drawWaves() {
    const svg = find("waves", SVGSVGElement);
    const { width, height } = svg.getBoundingClientRect();
    const unit = Math.max(1, width - 14) / RANGES.alpha.max;
    const waves = this.page.content.topics.flatMap((topic, index) => {
      const [reach, length, className] = [
        topic.alpha * unit,
        topic.beta * PIXELS_IN_A_STEP,
        `topic-${index % TOPIC_STYLES}`,
      ];
      const points = Array.from(
        { length: Math.ceil(height / 2) },
        (_, step) => `${7 + reach * Math.sin((Math.PI * 2 * step) / length) ** 2} ${2 * step}`,
      );
      const dot = shape("circle", { class: className, cx: 7 + reach, cy: length / 2, r: 5.5 });
      dot.addEventListener("pointerdown", (press) => {
        const from = { ...topic };
        const within = (/** @type {"alpha" | "beta"} */ key, /** @type {number} */ by) =>
          Math.min(RANGES[key].max, Math.max(RANGES[key].min, Math.round(from[key] + by)));
        const move = (/** @type {number} */ across, /** @type {number} */ down) => {
          this.page.change(
            () =>
              Object.assign(topic, {
                alpha: within("alpha", across / unit),
                beta: within("beta", (2 * down) / PIXELS_IN_A_STEP),
              }),
            true,
          );
          this.draw();
        };
        drag(press, move, this.changed);
      });
      return [shape("path", { class: className, d: `M7 0 ${points.join(" ")}` }), dot];
    });
    svg.replaceChildren(...waves);
  }
}
