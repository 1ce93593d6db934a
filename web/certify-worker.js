// Runs certify for certify.js.

import { fail, hasWebGpu } from "./host.js";
import load, { certify, openTasks } from "./cellarium.js";

onmessage = async ({ data: { isQuick, model } }) => {
  try {
    if (!(await hasWebGpu())) return fail("WebGPU cannot be used in this browser, so there is no GPU to check.");
    await load();
    await openTasks();
    const progress = (/** @type {number} */ done) => postMessage({ done });
    postMessage({ report: await certify(isQuick, model, navigator.userAgent, progress) });
  } catch (cause) {
    fail(`The check did not finish. ${cause}`);
  }
};
