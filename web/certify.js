// The page that runs certify. The work is in a worker, since the CPU's answers for large worlds take seconds.

import { element } from "./host.js";

/**
 * @param {string} tag
 * @param {string} markdown One line, of which only escapes and emphasis are heeded. It stays text.
 * @returns {HTMLElement}
 */
function text(tag, markdown) {
  const textContent = markdown.replace(/\\(.)|\*\*|`/g, (_, escaped) => escaped ?? "");
  return Object.assign(document.createElement(tag), { textContent });
}

/**
 * @param {string} markdown A heading, a list, a table or a paragraph, as certify writes them.
 * @returns {HTMLElement}
 */
function block(markdown) {
  const lines = markdown.trim().split("\n");
  const holding = (/** @type {string} */ tag, /** @type {HTMLElement[]} */ parts) => {
    const whole = document.createElement(tag);
    whole.append(...parts);
    return whole;
  };
  const row = (/** @type {string} */ line, /** @type {number} */ at) =>
    holding("tr", line.slice(2, -2).split(" | ").map((cell) => text(at === 0 ? "th" : "td", cell)));
  const level = lines[0].match(/^#+(?= )/)?.[0].length;
  if (level) return text(`h${level}`, lines[0].slice(level + 1));
  if (lines[0].startsWith("- ")) return holding("ul", lines.map((line) => text("li", line.slice(2))));
  if (lines[0].startsWith("| ")) return holding("table", lines.filter((line) => line.startsWith("| ")).map(row));
  return text("p", markdown);
}

/** @param {boolean} isQuick */
function run(isQuick) {
  const worker = new Worker("certify-worker.js", { type: "module" });
  const progress = /** @type {HTMLProgressElement} */ (element("progress"));
  const show = (/** @type {boolean} */ isRunning) => {
    [element("choices").hidden, element("running").hidden] = [isRunning, !isRunning];
    if (!isRunning) worker.terminate();
  };
  const failed = (/** @type {string} */ cause) => {
    const message = Object.assign(document.createElement("p"), { textContent: cause, className: "fault" });
    element("report").replaceChildren(message);
    show(false);
  };
  element("report").replaceChildren();
  element("copy").hidden = true;
  element("stop").onclick = () => show(false);
  progress.value = 0;
  show(true);
  worker.onerror = () => failed("The check cannot start. It needs a browser from mid-2025 or later.");
  worker.onmessage = ({ data: { done, report, failure } }) => {
    if (failure) return failed(failure);
    if (!report) return (progress.value = done);
    element("report").replaceChildren(...report.split("\n\n").map(block));
    element("copy").hidden = false;
    element("copy").onclick = () => navigator.clipboard.writeText(report);
    show(false);
  };
  worker.postMessage({ isQuick, model: location.hash.slice(1) });
}

element("quick").addEventListener("click", () => run(true));
element("full").addEventListener("click", () => run(false));
