// What a JSON value means for a type, worked out from the model alone. A meaning is the `{:?}` text of the Rust
// value, or undefined if no value has all that the JSON says and is within every limit.

import { JsonObject, hasRepeats } from "./json.mjs";
import { innerLimits, meets } from "./limits.mjs";
import { isOpen, unwrapped } from "./model.mjs";
import { asString, date, uuid } from "./scalars.mjs";

const enclose = (open, parts, close) => (parts.includes(undefined) ? undefined : open + parts.join(", ") + close);
const wrap = (name, text) => enclose(`${name}(`, [text], ")");

class Reader {
  /** With `repairs`, it also reads whatever a checker may put right. */
  constructor({ repairs = false } = {}) {
    this.repairs = repairs;
  }

  /** `limits` are those of the fields and newtypes around the value. All of them apply. */
  read(type, json, limits = []) {
    switch (type.kind) {
      case "scalar":
        return this.scalar(type, json, limits);
      case "unit":
        return json === null ? type.name : undefined;
      case "option":
        return json === null ? "None" : wrap("Some", this.read(type.of, json, limits));
      case "newtype":
        return wrap(type.name, this.read(type.fields[0].type, json, [...limits, type.fields[0].limits]));
      case "validated": {
        const text = this.read(type.of, json, limits);
        return text && type.rule.holds(json) ? wrap(type.name, text) : undefined;
      }
      case "tuple": {
        if (!Array.isArray(json) || json.length !== type.fields.length) return undefined;
        const items = type.fields.map((field, i) => this.read(field.type, json[i], [field.limits]));
        return enclose(`${type.name}(`, items, ")");
      }
      case "list":
      case "set": {
        if (!Array.isArray(json) || !meets(type, json, limits)) return undefined;
        const items = json.map((item) => this.read(type.of, item, innerLimits(limits)));
        if (type.kind === "list") return enclose("[", items, "]");
        return hasRepeats(items) ? undefined : enclose("{", items, "}");
      }
      case "map":
        return json instanceof JsonObject && meets(type, json, limits)
          ? this.map(type, json.entries, limits)
          : undefined;
      case "struct":
        return this.whole(json, () => this.readings(type, json, []));
      default:
        return type.variants.map((variant) => this.variant(type, variant, json)).find(Boolean);
    }
  }

  scalar(type, json, limits) {
    if (this.repairs && type.json === "number" && typeof json === "string") json = parseFloat(json);
    if (this.repairs && type === asString && typeof json === "number") json = String(json);
    return typeof json === type.json && !Number.isNaN(json) && meets(type, json, limits) ? type.debug(json) : undefined;
  }

  map(type, entries, limits = []) {
    const keys = entries.map(([key]) => this.key(type.key, key));
    const values = entries.map(([, value]) => this.read(type.of, value, innerLimits(limits)));
    const pairs = keys.map((key, i) => key && values[i] && `${key}: ${values[i]}`);
    return hasRepeats(keys) ? undefined : enclose("{", pairs, "}");
  }

  key(type, key) {
    const inner = unwrapped(type);
    if (inner.json === "number") return /^\d+$/.test(key) ? this.read(type, Number(key)) : undefined;
    // A schema need not give the format of a key, so a loose one may be taken as long as it merges with no other.
    if (this.repairs && inner === date) key = key.replace(/-(?=\d\b)/g, "-0").padStart(10, "0");
    if (this.repairs && inner === uuid) key = key.replace(/^(\w{8})(\w{4})(\w{4})(\w{4})(\w{12})$/, "$1-$2-$3-$4-$5");
    return this.read(type, key);
  }

  variant(type, variant, json) {
    if (variant.untagged) return this.read(variant.body, json);
    if (type.tagging === "external" && variant.body.kind === "unit") {
      return this.names(variant).includes(json) ? variant.body.name : undefined;
    }
    return this.whole(json, () => this.variantReadings(type, variant, json, []));
  }

  names({ key, alias }) {
    return alias ? [key, alias] : [key];
  }

  /** Whether a repair may treat the value as left out. */
  isBlank(json) {
    return this.repairs && (json === null || json === "");
  }

  /** The first reading that leaves no key of the object unread. */
  whole(json, readings) {
    if (!(json instanceof JsonObject) || hasRepeats(json.keys)) return undefined;
    const isWhole = ({ used }) => json.entries.every(([key, value]) => used.includes(key) || this.isBlank(value));
    return readings().find(isWhole)?.text;
  }

  /**
   * The ways to read the type from some keys of an object, best first. A map takes the keys that are not `taken`.
   * @returns {{ text: string, used: string[] }[]}
   */
  readings(type, object, taken) {
    const inside = (name, of) => this.readings(of, object, taken).map((it) => ({ ...it, text: wrap(name, it.text) }));
    switch (type.kind) {
      case "unit":
        return [{ text: type.name, used: [] }];
      case "option":
        return [...inside("Some", type.of), { text: "None", used: [] }];
      case "newtype":
        return inside(type.name, type.fields[0].type);
      case "validated":
        return inside(type.name, type.of).filter(() => type.rule.holds(object));
      case "map": {
        const rest = object.entries.filter(([key]) => !taken.includes(key));
        return [{ text: this.map(type, rest), used: rest.map(([key]) => key) }].filter(({ text }) => text);
      }
      case "struct":
        return this.structReadings(type, object, taken);
      case "enum":
        return type.variants.flatMap((variant) => this.variantReadings(type, variant, object, taken));
      default:
        return [];
    }
  }

  structReadings({ name, fields }, object, taken) {
    const isLast = (field) => Boolean(field.flatten && isOpen(field.type));
    let partial = [{ texts: {}, used: [] }];
    for (const field of fields.toSorted((a, b) => isLast(a) - isLast(b))) {
      partial = partial.flatMap(({ texts, used }) =>
        this.fieldReadings(field, object, [...taken, ...used]).map((reading) => ({
          texts: { ...texts, [field.name]: reading.text },
          used: [...used, ...reading.used],
        })),
      );
    }
    const text = (texts) => `${name} { ${fields.map((field) => `${field.name}: ${texts[field.name]}`).join(", ")} }`;
    return partial.map(({ texts, used }) => ({ text: text(texts), used }));
  }

  fieldReadings(field, object, taken) {
    if (field.flatten) return this.readings(field.type, object, taken);
    const used = field.skip ? [] : this.names(field).filter((key) => object.keys.includes(key));
    if (used.length > 1) return [];
    const json = object.get(used[0]);
    let text = json === undefined ? undefined : this.read(field.type, json, [field.limits]);
    if (json === undefined || this.isBlank(json)) text ??= meaningOfAbsence(field);
    return text ? [{ text, used }] : [];
  }

  variantReadings({ tagging, tag, content }, variant, object, taken) {
    const { body, untagged } = variant;
    if (untagged) return this.readings(body, object, taken);
    const under = (key, used) => [{ text: this.read(body, object.get(key)), used }].filter(({ text }) => text);
    if (tagging === "external") return this.names(variant).flatMap((key) => under(key, [key]));
    if (!this.names(variant).includes(object.get(tag))) return [];
    if (tagging === "internal" || body.kind === "unit") {
      return this.readings(body, object, [...taken, tag]).map(({ text, used }) => ({ text, used: [tag, ...used] }));
    }
    // Content that is an `Option` can be left out, as a field can.
    const isOptional = body.kind === "newtype" && body.fields[0].type.kind === "option";
    if (isOptional && !object.keys.includes(content)) return [{ text: wrap(body.name, "None"), used: [tag] }];
    return under(content, [tag, content]);
  }
}

/** The meaning without repairs. */
export const meaning = (type, json, limits) => new Reader().read(type, json, limits);

/** What a field holds if its key is left out. A default that breaks a limit is no meaning. */
export function meaningOfAbsence(field) {
  if (field.default) return meaning(field.type, field.default.json, [field.limits]);
  return field.type.kind === "option" ? "None" : undefined;
}

/** What the tool may report for these arguments, and whether only a repair gives them that meaning. */
export function interpret(parameter, json) {
  const read = (options) => {
    const reader = new Reader(options);
    return reader.whole(json, () => reader.fieldReadings(parameter, json, []));
  };
  const meanings = [read({})].filter(Boolean);
  const repaired = meanings.length === 0 && read({ repairs: true });
  return repaired ? { meanings: [repaired], needsRepair: true } : { meanings, needsRepair: false };
}
