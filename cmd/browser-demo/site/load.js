// @ts-check

// Storage throws when it is switched off or full.
Object.assign(globalThis, { shelf: {
  /** @returns {string | null} */
  load() { try { return localStorage.getItem("mindful-harness") ?? ""; } catch { return null; } },
  /** @param {string} text @returns {boolean} */
  save(text) { try { localStorage.setItem("mindful-harness", text); return true; } catch { return false; } },
} });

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
