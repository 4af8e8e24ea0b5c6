// Each document's bytes, by name, in IndexedDB.

const STORE = "workbooks";

const settled = <T>(request: IDBRequest<T>) =>
  new Promise<T>((resolve, reject) => {
    request.addEventListener("success", () => resolve(request.result));
    request.addEventListener("error", () => reject(request.error));
  });

const opening = indexedDB.open("spreadsheet");
opening.addEventListener("upgradeneeded", () => opening.result.createObjectStore(STORE));
const database = settled(opening);

export async function read(name: string): Promise<Uint8Array | undefined> {
  return settled((await database).transaction(STORE).objectStore(STORE).get(name));
}

/** Resolves once the bytes are stored. A full disk is known only when the transaction ends. */
export async function write(name: string, bytes: Uint8Array): Promise<void> {
  const transaction = (await database).transaction(STORE, "readwrite");
  transaction.objectStore(STORE).put(bytes, name);
  // Left to end by itself, it would be undone if the page went first.
  transaction.commit();
  await new Promise((resolve, reject) => {
    transaction.addEventListener("complete", resolve);
    transaction.addEventListener("abort", () => reject(transaction.error));
  });
}

/** Two tabs would save over each other's edits, so one holds a lock for as long as it lives. */
export function takeStorage(onWait: () => void): Promise<void> {
  const waiting = setTimeout(onWait, 500);
  return new Promise((resolve, reject) => {
    const hold = () => new Promise(() => (clearTimeout(waiting), resolve()));
    navigator.locks.request(STORE, hold).catch(reject);
  });
}
