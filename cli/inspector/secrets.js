// Takes the secrets out of a record that is about to be stored, and lists in it what it then lacks.
// As in core/src/check/secrets.rs, a secret is any value under a key with one of the record's endings.

/** @import { Call, Content, Draft, Kept, Outcome } from "./types.js" */
import { isRecord, leavesOf, pathTo, same } from "./json.js";

/** @type {(key: string, record: any) => unknown} `key` is the one that it is stored under. */
export function withoutSecrets(key, record) {
  if (!record.secretKeys?.length) return record;
  if (key.startsWith("call ")) return storedCall(record);
  return key.startsWith("state ") ? storedState(record) : storedContent(record);
}

/** @type {(withheld: string[]) => string} */
export const lacking = (withheld) =>
  `Secrets are not stored, so this came back without ${new Intl.ListFormat("en").format(withheld)}.`;

/** @type {(content: Content) => Content} */
export function storedContent({ draft, json, value, ...content }) {
  const [shown, unseen] = [new Filter(content.secretKeys, content.withheld), new Filter(content.secretKeys)];
  return {
    ...content,
    draft: (json === undefined ? shown : unseen).draft(draft, ""),
    json: json && shown.json(json, ""),
    value: unseen.value(value, ""),
    withheld: [...shown.withheld],
  };
}

/** @type {(kept: Kept) => Kept} */
function storedState({ live, given, lost, ...kept }) {
  const filter = new Filter(kept.secretKeys, kept.withheld);
  return {
    ...kept,
    live: filter.value(live, ""),
    given: new Filter(kept.secretKeys).value(given, ""),
    lost: lost && { ...lost, state: filter.value(lost.state, "") },
    withheld: [...filter.withheld],
  };
}

/** @type {(call: Call) => Call} */
function storedCall(call) {
  const filter = new Filter(call.secretKeys, call.withheld);
  const input = filter.value(call.input, "");
  const outcome = call.outcome && storedOutcome(call.outcome, call.secretKeys, filter.secrets);
  return { ...call, input, progress: undefined, outcome, withheld: [...filter.withheld] };
}

/** @type {(outcome: Outcome, keys: string[], given: string[]) => Outcome} */
function storedOutcome({ ms, withheld, files = [], ...parts }, keys, given) {
  const filter = new Filter(keys, withheld);
  const { result, text, error } = parts;
  const rest = {
    result: filter.value(result, ""),
    text: filter.value(text, ""),
    error: error && { ...error, message: filter.value(error.message, ""), data: filter.value(error.data, "") },
  };
  // A tool may repeat a secret under any key, or in a message.
  const secrets = [...given, ...filter.secrets];
  if (leavesOf(rest).some(([, leaf]) => secrets.some((secret) => String(leaf).includes(secret))))
    return { ms, error: error && { kind: error.kind, message: "" }, withheld: ["its answer, which repeated one"] };
  const open = files.filter(({ path }) => !filter.paths.some((secret) => path.startsWith(secret)));
  return { ms, ...rest, files: open, withheld: [...filter.withheld] };
}

/** Each method gives its argument without the secrets, and leaves the argument unchanged. */
class Filter {
  /** @type {string[]} Where the secrets were. */
  paths = [];
  /** @type {string[]} */
  secrets = [];

  /**
   * @param {string[]} keys
   * @param {string[]} [withheld] In words, what was left out before.
   */
  constructor(keys, withheld) {
    this.keys = keys.map((key) => key.toLowerCase());
    this.withheld = new Set(withheld);
  }

  /** @type {(value: unknown, path: string) => any} */
  value(value, path) {
    if (typeof value === "string") return /^\s*[{[]/.test(value) ? this.json(value, path) : value;
    if (Array.isArray(value)) return value.map((item, at) => this.value(item, pathTo(path, at)));
    if (!isRecord(value)) return value;
    const entries = Object.entries(value).flatMap(([key, item]) => {
      const leaves = this.#endingOf(key) === undefined ? [] : leavesOf(item).filter(([, leaf]) => leaf !== "");
      if (!leaves.length) return [[key, this.value(item, pathTo(path, key))]];
      for (const [, leaf] of leaves) this.secrets.push(String(leaf));
      this.#note(pathTo(path, key));
      return [];
    });
    return Object.fromEntries(entries);
  }

  /** @type {(text: string, path: string) => string} Unfinished JSON is kept up to its first secret key. */
  json(text, path) {
    try {
      const value = JSON.parse(text);
      const open = this.value(value, path);
      return same(open, value) ? text : JSON.stringify(open, null, 2);
    } catch {
      for (const { index } of text.matchAll(/["':]/g)) {
        const key = this.#endingOf(text.slice(Math.max(index - 200, 0), index));
        if (key === undefined) continue;
        this.withheld.add(`the JSON after \`${key || text.slice(0, index)}\``);
        return text.slice(0, index + 1);
      }
      return text;
    }
  }

  /** @type {(draft: Draft, path: string) => Draft} */
  draft({ text, items, members, entries, variants, ...draft }, path) {
    /** @type {(key: string, inner: Draft) => Draft} */
    const under = (key, inner) => {
      if (this.#endingOf(key) === undefined) return this.draft(inner, pathTo(path, key));
      if (inner.presence === "given" || inner.text) this.#note(pathTo(path, key));
      return inner.presence === "null" ? { presence: "null" } : {};
    };
    return {
      ...draft,
      text: this.value(text, path),
      items: items?.map((item, at) => this.draft(item, pathTo(path, at))),
      members: members && new Map([...members].map(([key, member]) => [key, under(key, member)])),
      entries: entries?.map(({ key, value }) => ({ key, value: under(key.text ?? "", value) })),
      variants: variants && new Map([...variants].map(([name, variant]) => [name, this.draft(variant, path)])),
    };
  }

  /** @param {string} key */
  #endingOf(key) {
    const lower = key.toLowerCase();
    return this.keys.find((ending) => lower.endsWith(ending));
  }

  /** @param {string} path */
  #note(path) {
    this.paths.push(path);
    this.withheld.add(`\`${path}\``);
  }
}
