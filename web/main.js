// Starts the window, and passes on links and files.

import { element, fail, hasWebGpu, lastWorld } from "./host.js";
import load, { openTasks, Window } from "./cellarium.js";

/** The program has 4 GiB of addresses for everything. */
const LARGEST_FILES = 2 ** 30;

/**
 * A canvas keeps the first kind of context that it is asked for, so each attempt has its own.
 * @param {boolean} withWebGpu
 * @returns {Promise<Window>}
 */
async function openWindow(withWebGpu) {
  const canvas = document.createElement("canvas");
  canvas.ariaLabel = "The world and its panels";
  canvas.addEventListener("webglcontextlost", () => {
    fail("The device that draws this page was lost. Reload the page, and look in My worlds for your work.");
  });
  element("window").replaceChildren(canvas);
  const opened = await Window.open(canvas, location.href, withWebGpu, history.state ?? undefined, lastWorld());
  canvas.focus();
  return opened;
}

/**
 * @param {Window} opened
 * @param {FileList | null | undefined} list
 */
async function openFiles(opened, list) {
  // A scenario comes first, since it may name the others.
  const isScenario = (/** @type {File} */ file) => Number(file.name.toLowerCase().endsWith(".toml"));
  const files = Array.from(list ?? []).sort((one, other) => isScenario(other) - isScenario(one));
  if (files.reduce((bytes, file) => bytes + file.size, 0) > LARGEST_FILES) {
    return opened.showError(`A page can open up to 1 GiB. Use the program for the desktop for ${files[0].name}`);
  }
  try {
    const contents = await Promise.all(files.map(async (file) => new Uint8Array(await file.arrayBuffer())));
    opened.openFiles(files.map((file) => file.name), contents);
  } catch (cause) {
    opened.showError(`The browser cannot read ${files[0].name}. Is it a folder? ${cause}`);
  }
}

/** @param {Window} opened */
function listen(opened) {
  const chooser = /** @type {HTMLInputElement} */ (element("files"));
  chooser.addEventListener("change", () => {
    openFiles(opened, chooser.files);
    // So that the same file can be chosen again.
    chooser.value = "";
    document.querySelector("canvas")?.focus();
  });
  // Ahead of the canvas, which would hear only of the files' names.
  for (const kind of /** @type {const} */ (["dragover", "drop"])) {
    const take = (/** @type {DragEvent} */ event) => {
      event.preventDefault();
      event.stopPropagation();
      if (kind === "drop") openFiles(opened, event.dataTransfer?.files);
    };
    addEventListener(kind, take, { capture: true });
  }
  // eframe would report a finger's press at once, before it is known for a finger's. `touchstart` reports both.
  const holdBack = (/** @type {PointerEvent} */ event) => event.pointerType === "touch" && event.stopPropagation();
  addEventListener("pointerdown", holdBack, { capture: true });
  addEventListener("beforeunload", (event) => opened.hasWorkAtRisk() && event.preventDefault());
  addEventListener("hashchange", () => opened.follow(location.href));
}

/** @returns {Promise<Window>} */
async function start() {
  const [withWebGpu] = await Promise.all([hasWebGpu(), load()]);
  await openTasks();
  const opened = await (withWebGpu ? openWindow(true).catch(() => openWindow(false)) : openWindow(false));
  listen(opened);
  element("loading").hidden = true;
  return opened;
}

const started = start();
started.catch((cause) => {
  fail(`This page cannot start. It needs a browser from mid-2025 or later, with WebGPU or WebGL 2. ${cause}`);
});
element("reload").addEventListener("click", () => location.reload());
const cellarium = {
  state: async () => (await started).state(),
  automation: async () => (await started).automation(),
};
Object.assign(window, { cellarium });
