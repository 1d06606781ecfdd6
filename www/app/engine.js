// Calls into the worker.

/** @import { Api } from "../worker.js" */

const worker = new Worker(new URL("../worker.js", import.meta.url), { type: "module" });
/** @type {Map<number, { resolve: (result: never) => void, reject: (error: Error) => void }>} */
const waiting = new Map();
let calls = 0;

/** @type {Error | undefined} */
let failure;

worker.addEventListener("error", () => {
  failure = new Error("weldscope stopped working. Reload the page, in a current browser.");
  for (const { reject } of waiting.values()) reject(failure);
});

worker.addEventListener("message", ({ data: { id, result, error } }) => {
  if (error === undefined) waiting.get(id)?.resolve(/** @type {never} */ (result));
  else waiting.get(id)?.reject(new Error(error));
  waiting.delete(id);
});

/**
 * @template {keyof Api} Method
 * @param {Method} method
 * @param {Parameters<Api[Method]>} args
 * @returns {Promise<Awaited<ReturnType<Api[Method]>>>}
 */
export function call(method, ...args) {
  return new Promise((resolve, reject) => {
    if (failure) throw failure;
    waiting.set(++calls, { resolve, reject });
    worker.postMessage({ id: calls, method, args });
  });
}

/** @param {(share: number) => void} listener */
export function onProgress(listener) {
  worker.addEventListener("message", ({ data }) => "progress" in data && listener(data.progress));
}
