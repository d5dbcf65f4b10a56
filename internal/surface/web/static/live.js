// @ts-check
// Keeps the page current: when the Mind changes, fetch the page again and patch what differs.
// Forms are sent from here too, so that scroll, focus, typing and a connected strap outlast an answer.

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const announcer = /** @type {HTMLElement} */ (document.getElementById("announcer"));
const pauseBetweenFetches = 500; // ms, so that a long read of mail does not become a storm

const connection = /** @type {HTMLElement} */ (document.getElementById("connection"));
const notices = /** @type {HTMLElement} */ (document.getElementById("notices"));

let drawn = main.innerHTML;
let sending = false;
let noticeWaits = false;
let poll = 0;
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

/** Removes the quotes that are not in a text. @param {Element} within @param {string} text */
function dropQuotes(within, text) {
  for (const quote of within.querySelectorAll("blockquote, q")) {
    if (!text.includes(quote.textContent ?? "")) (quote.closest("figure") ?? quote).remove();
  }
}

/** @param {Node} old @param {Node} fresh */
function patch(old, fresh) {
  if (touched.has(old) || old.isEqualNode(fresh) || (old instanceof Element && old.hasAttribute("data-keep"))) return;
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
  for (const node of spare) {
    if (!holdsTyping(node)) node.remove();
    else if (node instanceof Element) dropQuotes(node, ""); // they may have been forgotten
  }
  let next = old.firstChild;
  for (const node of wanted) {
    // An element that is already in order is not moved, since moving it would blur it.
    const ahead = node instanceof Element && node.parentNode === old && next && next.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING;
    if (node === next || ahead) next = node.nextSibling;
    else old.insertBefore(node, next);
  }
}

/** Patches the page. If what had the focus has gone, whatever has taken its place gets it. @param {Document} page */
function show(page) {
  const fresh = page.querySelector("main");
  if (!fresh || fresh.innerHTML === drawn) return;
  drawn = fresh.innerHTML;
  const focused = document.activeElement;
  const cards = () => [...main.querySelectorAll("article")];
  const place = cards().findIndex((card) => card.contains(focused));
  const section = focused?.closest("section");
  patch(main, fresh);
  if (focused instanceof HTMLElement && focused !== document.activeElement) {
    const heir = focused.isConnected ? focused : (place >= 0 && (cards()[place] ?? cards().at(-1))) || (section?.isConnected && section) || main;
    if (heir.tabIndex < 0) heir.tabIndex = -1;
    heir.focus({ preventScroll: true });
  }
  document.title = page.title;
  if (!main.querySelector("[data-every]")) announcer.textContent = `Updated: ${main.querySelector("h1")?.textContent ?? ""}`;
}

/** Says that the page is not live, and why, or with no words that it is. @param {string} words @param {boolean} [offersLogin] */
function warn(words, offersLogin) {
  if (connection.firstChild?.textContent === words) return;
  connection.hidden = !words;
  connection.replaceChildren(words);
  if (offersLogin) connection.append(" ", Object.assign(document.createElement("a"), { href: "/login", target: "_blank", textContent: "Log in, in another tab" }));
}

/** Reads an answer as a page, unless it is not for this tab's login. @param {Response} response */
async function pageIn(response) {
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (response.status === 401) warn("Your login has ended, so this page is no longer live. What you typed is still here.", true);
  else if (!page.body.dataset.login) warn(page.querySelector("[role=alert]")?.textContent || "The server did not answer with a page.");
  else if (page.body.dataset.login !== document.body.dataset.login) warn("Someone else has logged in on this browser, so this page does nothing. Reload it to carry on as them.");
  else {
    warn("");
    return page;
  }
  return undefined;
}

async function fetchPage() {
  const takesNotice = noticeWaits;
  noticeWaits = false;
  const response = await fetch(location.href, { headers: takesNotice ? {} : { "Live-Refresh": "1" } });
  const page = await pageIn(response);
  if (!page) return;
  if (takesNotice) notices.replaceChildren(...(page.getElementById("notices")?.childNodes ?? []));
  if (stream?.readyState === EventSource.CLOSED && !document.hidden) listen(false);
  if (response.status === 404 || (response.ok && main.hasAttribute("data-live"))) show(page); // what is gone must not stay in view
  else if (main.querySelector("#entry-form")) {
    for (const alert of main.querySelectorAll(".alert")) dropQuotes(alert, page.body.textContent ?? "");
    if (main.querySelector("#preview blockquote")) document.dispatchEvent(new Event("preview"));
  }
}

async function refresh() {
  stale = true;
  if (fetching) return;
  fetching = true;
  while (stale && !document.hidden) {
    stale = false;
    await fetchPage().catch(() => warn("The server cannot be reached, so this page may be out of date."));
    for (let waited = 0; waited < pauseBetweenFetches && !noticeWaits; waited += 25) await new Promise((resume) => setTimeout(resume, 25));
  }
  fetching = false;
  keepAsking();
}

// Some things change outside the Mind, such as a download, the rhythm, or a login in another tab.
function keepAsking() {
  clearTimeout(poll);
  const every = connection.hidden ? main.querySelector("[data-every]")?.getAttribute("data-every") : "3000";
  if (every) poll = setTimeout(refresh, Number(every));
}

/** A browser allows few connections to one server, so a hidden tab gives its own back. @param {boolean} checks */
function listen(checks) {
  stream?.close();
  if (document.hidden) return;
  stream = new EventSource("/events");
  stream.onmessage = refresh;
  stream.onerror = checks ? refresh : null;
  stream.onopen = () => stream && (stream.onerror = refresh);
}

/** @param {HTMLFormElement} form @param {string} action @param {FormData} data */
export async function send(form, action, data) {
  if (sending) return;
  sending = true;
  form.ariaBusy = "true";
  try {
    const fields = [...data].map(([name, value]) => [name, String(value)]);
    const body = form.enctype === "multipart/form-data" ? data : new URLSearchParams(fields);
    const response = await fetch(action, { method: "POST", body, headers: { "Live-Submit": "1" } });
    const to = response.headers.get("Location");
    if (to === null) showAnswer(await pageIn(response), action);
    else if (to !== location.pathname + location.search || !main.hasAttribute("data-live")) location.assign(to);
    else {
      touched.delete(form);
      form.reset();
      noticeWaits = true;
      drawn = "";
      void refresh();
    }
  } catch {
    warn("The server cannot be reached, so that may not have been done. What you typed is still here.");
  } finally {
    sending = false;
    form.ariaBusy = null;
    keepAsking();
  }
}

/** Shows a refusal beside the page, or else the form as it has come back. @param {Document | undefined} page @param {string} action */
function showAnswer(page, action) {
  const fresh = page?.querySelector("main");
  const failure = fresh?.querySelector("#failure [role=alert]");
  if (!page || !fresh) return;
  if (failure) {
    failure.className = "notice problem";
    notices.replaceChildren(failure);
    void refresh();
    return;
  }
  main.removeAttribute("data-live");
  main.replaceChildren(...fresh.childNodes);
  notices.replaceChildren();
  document.title = page.title;
  const wanted = main.querySelector(new URL(action).hash || "[autofocus]") ?? main.querySelector("[data-kind][aria-current]") ?? main;
  /** @type {HTMLElement} */ (wanted).focus();
}

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const action = new URL(event.submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", location.href);
  if (form.getAttribute("method") !== "post" || action.pathname === "/logout") return;
  event.preventDefault();
  void send(form, action.href, new FormData(form, event.submitter));
});

// By a double click's second half, the next passage's button may be under the pointer.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target instanceof Element && event.target.closest("form button")) event.preventDefault();
}, true);

notices.addEventListener("click", ({ target }) => target instanceof Element && !target.closest("form") && notices.replaceChildren());
main.addEventListener("input", ({ target }) => touched.add(/** @type {Element} */ (target).closest("form") ?? target));
document.addEventListener("visibilitychange", () => listen(true));
window.addEventListener("focus", refresh);
listen(true);
keepAsking();
