// @ts-check
// Files can be dropped anywhere on a page that takes them.

const picker = () => /** @type {HTMLInputElement | null} */ (document.querySelector("input[type=file]"));

document.addEventListener("dragover", (event) => {
  if (picker() && event.dataTransfer?.types.includes("Files")) event.preventDefault();
});

document.addEventListener("drop", (event) => {
  const input = picker();
  if (!input || !event.dataTransfer?.files.length) return;
  event.preventDefault();
  input.files = event.dataTransfer.files;
  input.dispatchEvent(new Event("input", { bubbles: true }));
  input.form?.querySelector("button")?.focus();
});
