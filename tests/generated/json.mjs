// JSON in which an object can repeat a key.

export class JsonObject {
  /** @param {[string, unknown][]} entries */
  constructor(entries) {
    this.entries = entries;
    this.keys = entries.map(([key]) => key);
  }

  get(key) {
    return this.entries[this.keys.indexOf(key)]?.[1];
  }
}

export function stringify(json) {
  if (Array.isArray(json)) return `[${json.map(stringify).join(",")}]`;
  if (!(json instanceof JsonObject)) return JSON.stringify(json);
  return `{${json.entries.map(([key, value]) => `${JSON.stringify(key)}:${stringify(value)}`).join(",")}}`;
}

export const hasRepeats = (items) => new Set(items).size < items.length;
