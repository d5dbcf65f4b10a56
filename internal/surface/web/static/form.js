// @ts-check
// The entry form: its preview, its kinds, and its list of what it can rest on.

import { send } from "./live.js";

const pause = 300; // milliseconds without typing
let timer = 0;
let request = new AbortController();

/** @param {HTMLFormElement} form */
async function preview(form) {
  const target = document.getElementById("preview-body");
  if (!target) return;
  request.abort();
  request = new AbortController();
  const body = new URLSearchParams({ preview: "alone" });
  new FormData(form).forEach((value, name) => body.append(name, String(value)));
  try {
    const answer = await fetch(form.action, { method: "POST", body, signal: request.signal });
    if (!answer.ok) throw new Error(answer.statusText);
    const drawn = new DOMParser().parseFromString(await answer.text(), "text/html").body;
    if (drawn.innerHTML.trim() !== target.innerHTML.trim()) target.replaceChildren(...Array.from(drawn.childNodes));
  } catch (error) {
    if (error instanceof DOMException && error.name === "AbortError") return;
    target.textContent = "The preview could not be fetched. What you typed is still here.";
  }
}

document.addEventListener("input", (event) => {
  const form = event.target instanceof Element ? event.target.closest("#entry-form") : null;
  if (!(form instanceof HTMLFormElement)) return;
  clearTimeout(timer);
  timer = setTimeout(() => preview(form), pause);
});

document.addEventListener("preview", () => {
  const form = document.getElementById("entry-form");
  if (form instanceof HTMLFormElement) void preview(form);
});

// Another kind's form is drawn from what has been typed.
document.addEventListener("click", (event) => {
  const tab = event.target instanceof Element ? event.target.closest("a[data-kind]") : null;
  const form = document.getElementById("entry-form");
  if (!(tab instanceof HTMLAnchorElement && form instanceof HTMLFormElement) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const typed = new FormData(form);
  typed.set("preview", "page");
  history.replaceState(null, "", tab.href);
  void send(form, tab.href, typed);
});

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLSelectElement) || !target.value) return;
  const list = document.getElementById(target.dataset.addsTo ?? "");
  if (!(list instanceof HTMLTextAreaElement)) return;
  list.value = [...new Set([...list.value.split("\n"), target.value])].filter(Boolean).join("\n");
  target.value = "";
});
