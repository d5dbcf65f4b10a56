// @ts-check
// Keeps the page current: when the Mind changes, fetch the page again and patch what differs.

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const announcer = /** @type {HTMLElement} */ (document.getElementById("announcer"));
const pauseBetweenFetches = 500; // ms, so that a long read of mail does not become a storm

let drawn = main.innerHTML;
let fetching = false;
let stale = false;
/** @type {EventSource | undefined} */
let stream;
/** Forms that have been typed in. They stay as they are, with the revision that they were drawn from. */
const touched = new Set();

/** @param {Node} node */
const idOf = (node) => (node instanceof Element ? node.getAttribute("id") : null);
/** @param {Node} node */
const holdsTyping = (node) => [...touched].some((form) => node.contains(form));

/** @param {Node} old @param {Node} fresh */
function patch(old, fresh) {
  if (touched.has(old) || old.isEqualNode(fresh)) return;
  if (!(old instanceof Element && fresh instanceof Element)) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const spare = [...old.childNodes];
  const wanted = [...fresh.childNodes].map((child) => {
    const at = spare.findIndex((node) => node.nodeName === child.nodeName && idOf(node) === idOf(child));
    if (at < 0) return child;
    const [kept] = spare.splice(at, 1);
    patch(kept, child);
    return kept;
  });
  for (const node of spare) if (!holdsTyping(node)) node.remove();
  let next = old.firstChild;
  for (const node of wanted) {
    // An element that is already in order is not moved, since moving it would blur it.
    const ahead = node instanceof Element && node.parentNode === old && next && next.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING;
    if (node === next || ahead) next = node.nextSibling;
    else old.insertBefore(node, next);
  }
}

/** @param {Document} page */
function show(page) {
  const fresh = page.querySelector("main");
  if (!fresh || fresh.innerHTML === drawn) return;
  drawn = fresh.innerHTML;
  const focused = document.activeElement;
  patch(main, fresh);
  if (focused instanceof HTMLElement && focused !== document.activeElement) {
    (focused.isConnected ? focused : main).focus({ preventScroll: true });
  }
  document.title = page.title;
  announcer.textContent = `Updated: ${main.querySelector("h1")?.textContent ?? ""}`;
}

async function refresh() {
  stale = true;
  if (fetching) return;
  fetching = true;
  while (stale && !document.hidden) {
    stale = false;
    try {
      const response = await fetch(location.href, { headers: { "Live-Refresh": "1" } });
      if (response.ok) show(new DOMParser().parseFromString(await response.text(), "text/html"));
    } catch {
      // The server is away. The stream reconnects by itself, and its first message brings us back.
    }
    await new Promise((resume) => setTimeout(resume, pauseBetweenFetches));
  }
  fetching = false;
}

// A browser allows few connections to one server, so a hidden tab gives its own back.
function listen() {
  stream?.close();
  if (document.hidden) return;
  stream = new EventSource("/events");
  stream.onmessage = refresh;
}

if (main.hasAttribute("data-live")) {
  main.addEventListener("input", ({ target }) => touched.add(/** @type {Element} */ (target).closest("form") ?? target));
  document.addEventListener("visibilitychange", listen);
  listen();
}
