// Handles on the waveform that move a line's start and end, by pointer or by arrow keys.

import { drag, make } from "./dom.js";

/** No line can be made shorter than this, and a key moves a boundary by it. */
const STEP = 0.02;

/**
 * @param {HTMLElement} area
 * @param {import("./read.js").Line[]} lines
 * @param {number} duration
 * @param {(index: number, span: [number, number]) => void} corrected
 */
export function addBoundaries(area, lines, duration, corrected) {
  const waveform = area.querySelector(".waveform");
  if (!(waveform instanceof HTMLElement)) return;
  const scale = Number(waveform.dataset.scale);
  const read = lines.flatMap(({ start, end }, index) =>
    start === null || end === null ? [] : [{ index, start, end }],
  );
  for (const [place, { index, start, end }] of read.entries()) {
    // A boundary may push its neighbour's, but leaves that line some of its length.
    const edges = [
      { name: "start", time: start, least: place ? read[place - 1].start + STEP : 0, most: end - STEP },
      { name: "end", time: end, least: start + STEP, most: read[place + 1] ? read[place + 1].end - STEP : duration },
    ];
    for (const { name, time, least, most } of edges) {
      const handle = make("div", {
        className: `boundary ${name}`,
        role: "slider",
        tabIndex: 0,
        ariaLabel: `The ${name} of line ${index + 1}`,
        ariaValueMin: `${least}`,
        ariaValueMax: `${most}`,
      });
      let now = time;
      const move = (/** @type {number} */ to) => {
        now = Math.round(Math.min(most, Math.max(least, to)) * 1000) / 1000;
        handle.style.left = `${now * scale}px`;
        handle.ariaValueNow = `${now}`;
      };
      const done = () => now !== time && corrected(index, name === "start" ? [now, end] : [start, now]);
      move(time);
      handle.addEventListener("pointerdown", (press) => drag(press, (across) => move(time + across / scale), done));
      handle.addEventListener("keyup", done);
      handle.addEventListener("keydown", (event) => {
        if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
        event.preventDefault();
        move(now + (event.key === "ArrowLeft" ? -STEP : STEP));
      });
      waveform.append(handle);
    }
  }
}
