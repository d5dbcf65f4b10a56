// @ts-check
// Keeps the entry form's preview up to date while its holder types.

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
