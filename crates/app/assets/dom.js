// Finding and making elements. Text is only ever set as text.

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} kind
 */
export function find(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {string} id */
export const part = (id) => find(id, HTMLElement);

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Partial<HTMLButtonElement>} properties
 */
export const button = (label, onclick, properties = {}) =>
  make("button", { type: "button", onclick, ...properties }, label);

/**
 * @param {string} id
 * @param {() => unknown} action
 */
export function onClick(id, action) {
  part(id).addEventListener("click", action);
}

/**
 * @param {HTMLInputElement} input
 * @param {(file: File) => unknown} take
 */
export function onFile(input, take) {
  input.addEventListener("change", () => {
    for (const file of input.files ?? []) take(file);
    input.value = "";
  });
}

/**
 * @param {HTMLElement} area
 * @param {(file: File) => unknown} take
 */
export function onDrop(area, take) {
  area.addEventListener("dragover", (event) => event.preventDefault());
  area.addEventListener("drop", async (event) => {
    const files = [...(event.dataTransfer?.files ?? [])];
    if (files.length) event.preventDefault();
    for (const file of files) await take(file);
  });
}

/**
 * Follows a pointer from its press until it is let go.
 * @param {PointerEvent} press
 * @param {(across: number, down: number) => void} move
 * @param {() => void} done
 */
export function drag(press, move, done) {
  const following = new AbortController();
  const { signal } = following;
  press.preventDefault();
  addEventListener("pointermove", (at) => move(at.clientX - press.clientX, at.clientY - press.clientY), { signal });
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => following.abort(), { signal });
  signal.addEventListener("abort", done);
}

/**
 * @param {string} name
 * @param {string} content
 */
export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {string} text A message that stays until it is closed. Empty closes it. */
export function tell(text) {
  part("notice-text").textContent = text;
  part("notice").hidden = !text;
}
