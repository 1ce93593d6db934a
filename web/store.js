// The files of My worlds, in IndexedDB. `src/io/my_worlds/browser.rs` declares the same functions.

const FILES = "files";

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @returns {Promise<IDBDatabase>} */
function connect() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open("cellarium", 1);
    request.onupgradeneeded = () => request.result.createObjectStore(FILES);
    request.onerror = () => reject(request.error);
    request.onsuccess = () => {
      // Clearing the site's data must not have to wait for this page.
      request.result.onversionchange = () => request.result.close();
      resolve(request.result);
    };
  });
}

/**
 * Settles once the transaction has ended, and fails with a sentence.
 * @template T
 * @param {IDBTransactionMode} mode
 * @param {(files: IDBObjectStore) => { result: T }} work
 * @returns {Promise<T>}
 */
async function transact(mode, work) {
  try {
    const transaction = (await (database ??= connect())).transaction(FILES, mode);
    const request = work(transaction.objectStore(FILES));
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    return request.result;
  } catch (cause) {
    database = undefined;
    const isFull = cause instanceof DOMException && cause.name === "QuotaExceededError";
    throw isFull ? "the browser's storage is full" : `the browser's storage cannot be used (${cause})`;
  }
}

/** @returns {Promise<IDBValidKey[]>} */
export function names() {
  return transact("readonly", (files) => files.getAllKeys());
}

/**
 * @param {string} name
 * @returns {Promise<string | Uint8Array | undefined>}
 */
export async function read(name) {
  const found = await transact("readonly", (files) => files.get(name));
  return found instanceof Blob ? new Uint8Array(await found.arrayBuffer()) : found;
}

/**
 * Writes `text` only if the file still holds what is `expected`.
 * @param {string} name
 * @param {string | undefined} expected
 * @param {string} text
 * @returns {Promise<boolean>} Whether it did.
 */
export function swap(name, expected, text) {
  return transact("readwrite", (files) => {
    const outcome = { result: false };
    const found = files.get(name);
    found.onsuccess = () => {
      outcome.result = found.result === expected;
      if (outcome.result) files.put(text, name);
    };
    return outcome;
  });
}

/**
 * @param {string} name
 * @param {Uint8Array[]} pieces
 */
export async function write(name, pieces) {
  await transact("readwrite", (files) => files.put(new Blob(pieces), name));
}

/** @param {string} name */
export async function remove(name) {
  await transact("readwrite", (files) => files.delete(name));
}
