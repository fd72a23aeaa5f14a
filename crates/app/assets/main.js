// The three views, and the header that serves whichever is shown.

import "./player.js";
import { page as compare } from "./compare.js";
import { find, onClick, part, tell } from "./dom.js";
import { page as read } from "./read.js";
import { page as write } from "./write.js";

const views = [write, read, compare];
const current = () => views.find((page) => location.hash.startsWith(`#${page.kind}`)) ?? write;
const dialog = find("notebook", HTMLDialogElement);

async function route() {
  const page = current();
  const id = location.hash.split("/")[1];
  if (!page.isOpen || (Number(id) && Number(id) !== page.id))
    await page.open(id === undefined ? undefined : Number(id) || null);
  for (const view of views) {
    part(view.kind).hidden = view !== page;
    const link = document.querySelector(`nav [href="#${view.kind}"]`);
    if (link) link.ariaCurrent = view === page ? "page" : null;
  }
  page.showState();
}

const list = () => current().list(() => dialog.close());

onClick("undo", () => current().travel(0));
onClick("redo", () => current().travel(1));
onClick("new", () => current().open(null));
onClick("show-notebook", () => list().then(() => dialog.showModal()));
onClick("keep", () => current().save(true).then(list));
onClick("close-notebook", () => dialog.close());
onClick("dismiss", () => tell(""));
addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z" || event.target instanceof HTMLInputElement)
    return;
  event.preventDefault();
  current().travel(event.shiftKey ? 1 : 0);
});
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  tell(event.reason instanceof Error ? event.reason.message : "Something failed. Reload the page; your work is saved.");
});
addEventListener("hashchange", route);
route();
