// What the program asks of the browser. `src/machine/page/` and `src/viewer/page.rs` declare the same functions.

const wasm = /** @type {any} */ (WebAssembly);
const hasSuspending = "Suspending" in wasm;
if (!hasSuspending) {
  // The bindings wrap their calls in these. Plain calls do as well for a program that never suspends.
  wasm.Suspending = function (/** @type {Function} */ call) {
    return call;
  };
  wasm.promising =
    (/** @type {Function} */ call) =>
    async (/** @type {unknown[]} */ ...values) =>
      call(...values);
}

/** @returns {boolean} */
export function canSuspend() {
  return hasSuspending;
}

/** @type {{ info?: { vendor: string, architecture: string } } | undefined} */
let adapter;

/** @returns {Promise<boolean>} Whether there is a GPU, and the program can wait for it. */
export async function hasWebGpu() {
  const gpu = /** @type {any} */ (navigator).gpu;
  adapter = await gpu?.requestAdapter({ powerPreference: "high-performance" }).catch(() => undefined);
  return hasSuspending && Boolean(adapter);
}

/** @returns {string} */
export function nameOfGpu() {
  return [adapter?.info?.vendor, adapter?.info?.architecture].join(" ").trim() || "this browser's GPU";
}

/** A worker has no document. */
const page = /** @type {Document | undefined} */ (globalThis.document);
let hasFailed = false;

/** @returns {boolean} */
export function isHidden() {
  return hasFailed || Boolean(page?.hidden);
}

/** @returns {Promise<void>} Settles once waiting input and frames have had their turn. A timer would add 4 ms. */
function nextTask() {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

/** @returns {Promise<void>} As `nextTask`, and not before the page is in sight. */
export async function giveWay() {
  await nextTask();
  while (page?.hidden) {
    await new Promise((changed) => page.addEventListener("visibilitychange", changed, { once: true }));
  }
}

let isNudged = false;
let wake = () => {};

export function nudge() {
  isNudged = true;
  wake();
}
page?.addEventListener("visibilitychange", nudge);

/**
 * Waits for a nudge, or while the page is in sight, for at most so long.
 * @param {number} milliseconds
 */
export async function rest(milliseconds) {
  if (!isNudged && (milliseconds > 0 || isHidden())) {
    let timer;
    await new Promise((resolve) => {
      wake = () => resolve(null);
      timer = isHidden() || milliseconds === Infinity ? undefined : setTimeout(wake, milliseconds);
    });
    clearTimeout(timer);
  }
  await nextTask();
  isNudged = false;
}

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} name
 * @param {Uint8Array} bytes A view of the program's memory, which the blob copies.
 */
export function download(name, bytes) {
  const address = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

export function chooseFiles() {
  element("files").click();
}

/**
 * @param {string} title
 * @param {string[]} messages
 */
export function announce(title, messages) {
  document.title = title;
  element("messages").textContent = messages.join("\n");
}

/**
 * A link that the clipboard refuses goes into the address bar, from where the user can always copy it.
 * @param {string} text
 */
export async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch (refusal) {
    if (text.startsWith(`${location.origin}/`)) history.replaceState(history.state, "", text);
    throw refusal;
  }
}

/** @returns {Promise<string>} */
export async function pastedText() {
  return navigator.clipboard.readText();
}

/** @param {string} item It goes with this tab's place in the browser's history, and so outlasts only a reload. */
export function remember(item) {
  history.replaceState(item, "");
}

const LAST_WORLD = "cellarium.last";

/** @returns {string | undefined} The one world that an earlier version kept. */
export function lastWorld() {
  try {
    return localStorage.getItem(LAST_WORLD) ?? undefined;
  } catch {
    // The user has forbidden storage.
    return undefined;
  }
}

export function forgetLastWorld() {
  localStorage.removeItem(LAST_WORLD);
}

/** @param {string} name Of a moment in the start, for those who time it. */
export function mark(name) {
  performance.mark(name);
}

/** @param {string} message The first is the cause of any others. */
export function fail(message) {
  if (!page) {
    postMessage({ failure: message });
  } else if (!hasFailed) {
    element("cause").textContent = message.charAt(0).toUpperCase() + message.slice(1);
    element("failure").hidden = false;
    element("loading").hidden = true;
  }
  hasFailed = true;
}
