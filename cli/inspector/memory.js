// What outlives the reload that follows each build. It is in IndexedDB, since results soon fill sessionStorage.

import { withoutSecrets } from "./secrets.js";

/** How long the page before a reload may take to let go of its database. */
const HANDOVER_MS = 3000;

const STORE = "values";
const STORES_SECRETS = "stores secrets";

/** @type {Map<string, any>} */
const values = new Map();
/** @type {Set<Promise<unknown>>} */
const writes = new Set();
/** @type {IDBDatabase | undefined} */
let database;
/** @type {(error: unknown) => void} */
let complain;

/**
 * @param {string} scope The package.
 * @param {(error: unknown) => void} onError Hears that something will not outlive a reload.
 */
export async function openMemory(scope, onError) {
  complain = onError;
  try {
    const opening = indexedDB.open(await claimDatabase(`webmcp ${scope}`));
    opening.addEventListener("upgradeneeded", () => opening.result.createObjectStore(STORE));
    database = await resultOf(opening);
    const store = database.transaction(STORE).objectStore(STORE);
    const [keys, all] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
    keys.forEach((key, index) => values.set(String(key), all[index]));
  } catch (error) {
    complain(error);
  }
}

/**
 * Each open tab has a database of its own, so that none overwrites another's state. A new tab takes
 * over that of one which was closed.
 * @param {string} prefix
 */
async function claimDatabase(prefix) {
  const own = sessionStorage.getItem(prefix);
  if (own && (await hold(own, { signal: AbortSignal.timeout(HANDOVER_MS) }))) return own;
  let number = 1;
  while (!(await hold(`${prefix} ${number}`, { ifAvailable: true }))) number++;
  sessionStorage.setItem(prefix, `${prefix} ${number}`);
  return `${prefix} ${number}`;
}

/** @type {(name: string, options: LockOptions) => Promise<boolean>} For as long as the page lasts. */
const hold = (name, options) =>
  new Promise((resolve, reject) => {
    const keep = (/** @type {Lock | null} */ lock) => (resolve(Boolean(lock)), lock && new Promise(() => {}));
    navigator.locks.request(name, options, keep).catch((error) => (options.signal ? resolve(false) : reject(error)));
  });

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.addEventListener("success", () => resolve(request.result));
    request.addEventListener("error", () => reject(request.error));
  });

/** @type {(key: string) => any} */
export const recall = (key) => values.get(key);

/** @type {(prefix: string) => any[]} */
export const recallAll = (prefix) => [...values].filter(([key]) => key.startsWith(prefix)).map(([, value]) => value);

/**
 * @param {string} key
 * @param {unknown} value `undefined` forgets.
 */
export function remember(key, value) {
  if (value === undefined) values.delete(key);
  else values.set(key, value);
  const write = new Promise((resolve, reject) => {
    if (!database) return resolve(undefined);
    const transaction = database.transaction(STORE, "readwrite");
    transaction.addEventListener("complete", resolve);
    transaction.addEventListener("abort", () => reject(transaction.error));
    if (value === undefined) transaction.objectStore(STORE).delete(key);
    else transaction.objectStore(STORE).put(storesSecrets() ? value : withoutSecrets(key, value), key);
    transaction.commit();
  });
  writes.add(write);
  void write.catch(complain).finally(() => writes.delete(write));
}

export const storesSecrets = () => Boolean(values.get(STORES_SECRETS));

/** @param {boolean} isWanted It also holds for what is stored already. */
export function storeSecrets(isWanted) {
  values.set(STORES_SECRETS, isWanted);
  for (const [key, value] of values) remember(key, value);
}

/** Resolves once nothing is left to write. */
export async function saved() {
  while (writes.size) await Promise.allSettled(writes);
}
