// What the person has typed and not yet saved. Each account has a draft for each context, which outlives a reload.

/** @typedef {{ id: string, file: string, line: string, text: string }} Draft */

/** @param {string} account */
export function draftsOf(account) {
  /** @param {string} context */
  const key = (context) => JSON.stringify(["draft", account, context]);
  return {
    /** @type {(context: string) => Draft | null} */
    get: (context) => JSON.parse(sessionStorage.getItem(key(context)) ?? "null"),

    /** @type {(context: string, fields: Omit<Draft, "id">) => void} */
    set: (context, fields) => sessionStorage.setItem(key(context), JSON.stringify({ ...fields, id: newId() })),

    /** @type {(context: string) => void} */
    remove: (context) => sessionStorage.removeItem(key(context)),
  };
}

/** The server adds one comment for each id. So a draft whose answer was lost can be sent again. */
function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  return `c-${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}
