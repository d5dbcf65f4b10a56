// @ts-check

// Storage throws when it is switched off or full.
Object.assign(globalThis, { shelf: {
  /** @returns {string | null} */
  load() { try { return localStorage.getItem("mindful-harness") ?? ""; } catch { return null; } },
  /** @param {string} text @returns {boolean} */
  save(text) { try { localStorage.setItem("mindful-harness", text); return true; } catch { return false; } },
} });

/** Redraws a part, and puts back what was typed in it, unless that has just been sent.
 * @param {Element} part @param {string} html @param {HTMLFormElement | null} sent */
function redraw(part, html, sent) {
  const fields = () => [.../** @type {NodeListOf<HTMLInputElement>} */ (part.querySelectorAll("input:not([type=hidden]), textarea"))];
  /** @param {HTMLInputElement} field */
  const nameOf = (field) => JSON.stringify([field.form?.querySelector("[name=key]")?.getAttribute("value"), field.name]);
  const typed = new Map(fields().filter((field) => field.value !== field.defaultValue && field.form !== sent).map((field) => [nameOf(field), field.value]));
  const focused = fields().filter((field) => field === document.activeElement).map(nameOf);
  part.innerHTML = html;
  for (const field of fields().filter((field) => typed.has(nameOf(field)))) {
    field.value = typed.get(nameOf(field)) ?? "";
    field.closest("details")?.setAttribute("open", "");
    if (focused.includes(nameOf(field))) field.focus({ preventScroll: true });
  }
}
Object.assign(globalThis, { redraw });
// A page opened from a folder cannot fetch, so the core comes in a script.
(async () => {
  /** @typedef {{importObject: WebAssembly.Imports, run(core: WebAssembly.Instance): Promise<void>}} Runtime */
  const { Go, packedCore } = /** @type {typeof globalThis & {Go: new () => Runtime, packedCore: string}} */ (globalThis);
  const packed = Uint8Array.from(atob(packedCore), (c) => c.charCodeAt(0));
  const core = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  const go = new Go();
  await go.run((await WebAssembly.instantiate(core, go.importObject)).instance);
})().catch((/** @type {unknown} */ cause) => {
  document.getElementById("top")?.replaceChildren(`This browser could not start the demo (${cause}). Try a newer one.`);
});
