// Plays a line of a report when it is clicked, and moves the waveform's cursor.

let frame = 0;

/**
 * @param {Element} report
 * @param {HTMLAudioElement} audio
 * @param {number} end
 */
function follow(report, audio, end) {
  const waveform = report.querySelector(".waveform");
  if (waveform instanceof HTMLElement) {
    const x = audio.currentTime * Number(waveform.dataset.scale);
    waveform.querySelector(".cursor")?.setAttribute("x", String(x));
    if (x < waveform.scrollLeft || x > waveform.scrollLeft + waveform.clientWidth) waveform.scrollLeft = x - 40;
  }
  if (audio.currentTime >= end) audio.pause();
  cancelAnimationFrame(frame);
  if (!audio.paused) frame = requestAnimationFrame(() => follow(report, audio, end));
}

document.addEventListener("click", async ({ target }) => {
  const line = target instanceof Element && !target.closest("select, input") ? target.closest("[data-start]") : null;
  const report = line?.closest(".analysis");
  const audio = report?.querySelector("audio");
  if (!line || !report || !audio) return;
  audio.currentTime = Number(line.getAttribute("data-start"));
  // A second click interrupts the first, which is no failure.
  await audio.play().catch(() => {});
  follow(report, audio, Number(line.getAttribute("data-end")));
});
