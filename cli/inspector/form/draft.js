// From what was typed to a value, and back. Limits are not checked: a wrong value is sent, to show the tool's own error.

/** @import { Draft, Fault, Presence, Shape, Variant } from "../types.js" */
import { isRecord, pathTo, toBase64 } from "../json.js";

const NUMBER = /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i;

/**
 * The draft under `key`, which is made if there is none yet.
 * @param {Draft} parent
 * @param {"members" | "variants"} part
 * @param {string} key
 */
export function draftAt(parent, part, key) {
  const drafts = (parent[part] ??= new Map());
  const draft = drafts.get(key) ?? {};
  drafts.set(key, draft);
  return /** @type {Draft} */ (draft);
}

/** @type {(path: string) => string} Stands for the key of a map's entry. */
export const keyPath = (path) => `${path} key`;

/** @type {(shape: Shape, optional: boolean) => Presence} What a field means until something is put in it. */
export const blankPresence = (shape, optional) => (optional ? "absent" : shape.nullable ? "null" : "given");

/**
 * @param {Shape} shape
 * @param {Draft} draft
 * @returns {{ value: unknown, faults: Fault[], drafts: Map<string, Draft> }} The faults are what JSON
 *   cannot hold, and `drafts` says where the value at each path came from, and its key at `keyPath`.
 */
export function readDraft(shape, draft) {
  /** @type {Fault[]} */
  const faults = [];
  /** @type {Map<string, Draft>} */
  const drafts = new Map();

  /** @type {(shape: Shape, draft: Draft, path: string, optional?: boolean) => unknown} */
  function read(shape, draft, path, optional = false) {
    drafts.set(path, draft);
    const presence = draft.presence ?? blankPresence(shape, optional);
    return presence === "given" ? readGiven(shape, draft, path) : presence === "null" ? null : undefined;
  }

  /** @type {(shape: Shape, draft: Draft, path: string) => unknown} */
  function readGiven(shape, draft, path) {
    const { text = "" } = draft;
    switch (shape.kind) {
      case "text":
        return text;
      case "number":
        return NUMBER.test(text) && Number.isFinite(Number(text)) ? Number(text) : text || undefined;
      case "bytes":
        return draft.file?.base64 ?? (draft.isPlainText ? toBase64(new TextEncoder().encode(text)) : text);
      case "choice": {
        const chosen = shape.options.find(({ value }) => String(value) === draft.text);
        return chosen ? chosen.value : text || shape.options[0]?.value;
      }
      case "json":
        try {
          return text ? JSON.parse(text) : undefined;
        } catch {
          faults.push({ path, text: "this is not JSON; a string needs its double quotes" });
          return text;
        }
      case "list":
        return (draft.items ?? []).map((item, at) => read(shape.item(), item, pathTo(path, at)) ?? null);
      case "tuple":
        return shape.items().map((item, at) => read(item, itemAt(draft, at), pathTo(path, at)) ?? null);
      case "union": {
        const variant = shape.variants.find(({ name }) => name === draft.variant);
        return variant && readGiven(variant.shape, draftAt(draft, "variants", variant.name), path);
      }
      default:
        return readObject(shape, draft, path);
    }
  }

  /** @type {(shape: Shape & { kind: "object" }, draft: Draft, path: string) => unknown} */
  function readObject({ members, entry }, draft, path) {
    const values = new Map();
    for (const { name, shape, optional } of members()) {
      const value = read(shape, draftAt(draft, "members", name), pathTo(path, name), optional);
      if (value !== undefined) values.set(name, value);
    }
    if (entry) {
      for (const { key, value } of draft.entries ?? []) {
        const name = String(readGiven(entry().key, key, path));
        const at = pathTo(path, name);
        drafts.set(keyPath(at), key);
        if (values.has(name)) faults.push({ path: at, text: "this key is given twice", isOfKey: true });
        values.set(name, read(entry().value, value, at) ?? null);
      }
    }
    return Object.fromEntries(values);
  }

  return { value: read(shape, draft, ""), faults, drafts };
}

/** @type {(tuple: Draft, index: number) => Draft} */
export const itemAt = (tuple, index) => ((tuple.items ??= [])[index] ??= {});

/**
 * The draft nearest to `value`. Reading it back shows whether the form can hold the value exactly.
 * @param {Shape} shape
 * @param {unknown} value
 * @returns {Draft}
 */
export function draftOf(shape, value) {
  if (value === undefined) return { presence: "absent" };
  if (value === null && (shape.nullable || !fits(shape, value))) return { presence: "null" };
  return { presence: "given", ...contentOf(shape, value) };
}

/** @type {(shape: Shape, value: any) => Draft} */
function contentOf(shape, value) {
  switch (shape.kind) {
    case "json":
      return { text: JSON.stringify(value) };
    case "list":
      return { items: Array.isArray(value) ? value.map((item) => draftOf(shape.item(), item)) : [] };
    case "tuple":
      return { items: shape.items().map((item, at) => draftOf(item, value[at])) };
    case "union": {
      const variant = variantFor(shape, value);
      if (!variant) return {};
      return { variant: variant.name, variants: new Map([[variant.name, contentOf(variant.shape, value)]]) };
    }
    case "object": {
      const rest = new Map(Object.entries(isRecord(value) ? value : {}));
      const members = new Map();
      for (const { name, shape: member, optional } of shape.members()) {
        members.set(name, optional && !rest.has(name) ? {} : draftOf(member, rest.get(name)));
        rest.delete(name);
      }
      const entry = shape.entry?.();
      const entries = entry && [...rest].map(([text, it]) => ({ key: { text }, value: draftOf(entry.value, it) }));
      return { members, entries: entries ?? [] };
    }
    default:
      return { text: typeof value === "string" ? value : JSON.stringify(value) };
  }
}

/** @type {(union: Shape & { kind: "union" }, value: unknown) => Variant | undefined} */
const variantFor = ({ variants }, value) => variants.find((variant) => fits(variant.shape, value));

/** @type {(shape: Shape, value: any) => boolean} By its structure, whatever the limits. */
function fits(shape, value) {
  if (value === null && shape.nullable) return true;
  switch (shape.kind) {
    case "json":
      return true;
    case "number":
      return shape.schema.type === "integer" ? Number.isInteger(value) : typeof value === "number";
    case "choice":
      return shape.options.some((option) => option.value === value);
    case "list":
      return Array.isArray(value) && value.every((item) => fits(shape.item(), item));
    case "tuple":
      return (
        Array.isArray(value) &&
        value.length === shape.schema.maxItems &&
        shape.items().every((item, at) => fits(item, value[at]))
      );
    case "union":
      return Boolean(variantFor(shape, value));
    case "object": {
      if (!isRecord(value)) return false;
      const rest = new Map(Object.entries(value));
      for (const { name, shape: member, optional } of shape.members()) {
        const given = rest.get(name);
        if (!(optional && (given ?? null) === null) && !(rest.has(name) && fits(member, given))) return false;
        rest.delete(name);
      }
      return [...rest.values()].every((other) => shape.entry && fits(shape.entry().value, other));
    }
    default:
      return typeof value === "string";
  }
}
