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

export async function write(name: string, bytes: Uint8Array): Promise<void> {
  await settled((await database).transaction(STORE, "readwrite").objectStore(STORE).put(bytes, name));
}
