// Makes inputs. A sample is { json, changes }: a value built to be valid, and copies of it that each differ in one
// place, as { change, json }. The name of a change says what was meant; the oracle decides what the copy means.

import { JsonObject, stringify } from "./json.mjs";
import { innerLimits, meets } from "./limits.mjs";
import { isRequired, unwrapped } from "./model.mjs";
import { meaning, meaningOfAbsence } from "./oracle.mjs";
import { valuesOf } from "./scalars.mjs";

export const VALID = "valid";
export const OMITTED = "omitted default";

const MAX_ITEMS = 4;
const CHANGES_OF_A_KIND = 3;

const fixed = (json) => ({ json, changes: [] });
const plus = (sample, change, ...copies) => ({
  ...sample,
  changes: [...sample.changes, ...copies.map((json) => ({ change, json }))],
});
const mapped = ({ json, changes }, convert) => ({
  json: convert(json),
  changes: changes.map((it) => ({ ...it, json: convert(it.json) })),
});
const relabelled = (sample, rename) => ({
  ...sample,
  changes: sample.changes.map((it) => ({ ...it, change: rename(it) ?? it.change })),
});

/** Joins the entries of an object's parts. A key that two parts share is written once. */
const joined = (parts) =>
  parts.reduce((all, part) => [...all, ...part.filter(([key]) => !all.some(([seen]) => seen === key))], []);

export class Sampler {
  constructor(random) {
    this.random = random;
  }

  /** A sample of a tool's arguments. */
  arguments(parameter) {
    return this.object(this.field(parameter));
  }

  /** One sample from several, with a few of each kind of change, since their number grows with every level. */
  combine(parts, assemble) {
    const base = parts.map((part) => part.json);
    const counts = {};
    const changes = this.random
      .shuffled(parts.flatMap((part, index) => part.changes.map((it) => ({ ...it, index }))))
      .filter(({ change }) => (counts[change] = (counts[change] ?? 0) + 1) <= CHANGES_OF_A_KIND)
      .map(({ change, json, index }) => ({ change, json: assemble(base.with(index, json)) }));
    return { json: assemble(base), changes };
  }

  value(type, limits = []) {
    switch (type.kind) {
      case "scalar":
        return this.scalar(type, limits);
      case "unit":
        return fixed(null);
      case "option":
        return plus(this.value(type.of, limits), VALID, null);
      case "newtype":
        return this.value(type.fields[0].type, [...limits, type.fields[0].limits]);
      case "validated":
        return this.validated(type, () => this.value(type.of, limits));
      case "tuple": {
        const parts = type.fields.map((field) => this.value(field.type, [field.limits]));
        const sample = this.combine(parts, (items) => items);
        return plus(sample, "wrong kind", sample.json.slice(1), [...sample.json, true]);
      }
      case "list":
      case "set":
      case "map":
        return this.collection(type, limits);
      case "struct": {
        const sample = this.object(this.entries(type));
        const values = sample.json.entries.map(([, value]) => value);
        return plus(sample, "wrong kind", [], values);
      }
      default:
        return this.variant(type, this.random.pick(type.variants));
    }
  }

  scalar(type, limits) {
    const held = valuesOf(type);
    const valid = held.filter((json) => meets(type, json, limits));
    let sample = plus(fixed(this.random.pick(valid)), VALID, ...valid);
    sample = plus(sample, "broken limit", ...held.filter((json) => !valid.includes(json)));
    return plus(sample, "wrong kind", ...type.pool.filter((json) => !held.includes(json)), []);
  }

  /** `asValue` turns what `make` gives into the JSON that the rule reads. */
  validated({ rule }, make, asValue = (json) => json) {
    let sample = make();
    for (let tries = 0; tries < 50 && !rule.holds(asValue(sample.json)); tries++) sample = make();
    return relabelled(sample, ({ change, json }) =>
      change === VALID && !rule.holds(asValue(json)) ? "failed validation" : undefined,
    );
  }

  /** Samples of up to `MAX_ITEMS` different values. */
  distinct(type, limits) {
    const samples = this.random.several(12, 12, () => this.value(type, limits));
    return [...new Map(samples.map((it) => [meaning(type, it.json), it])).values()].slice(0, MAX_ITEMS);
  }

  /** Samples of a collection's items. Those of a map are its entries. */
  items(type, limits) {
    const item = () => this.value(type.of, limits);
    if (type.kind === "list") return this.random.several(MAX_ITEMS, MAX_ITEMS, item);
    if (type.kind === "set") return this.distinct(type.of, limits);
    return this.distinct(type.key).map(({ json, changes }) => {
      const key = { json, changes: changes.filter((it) => typeof it.json !== "object") };
      return this.combine([mapped(key, String), item()], (entry) => entry);
    });
  }

  collection(type, limits) {
    const items = this.items(type, innerLimits(limits));
    const assemble = (parts) => (type.kind === "map" ? new JsonObject(parts) : parts);
    const first = (count) => items.slice(0, count).map((item) => item.json);
    const counts = [...Array(items.length + 1).keys()];
    const valid = counts.filter((count) => meets(type, first(count), limits));
    const count = this.random.pick(valid) ?? items.length;

    let sample = this.combine(items.slice(0, count), (parts) => parts);
    for (const other of counts) sample = plus(sample, valid.includes(other) ? VALID : "broken limit", first(other));
    if (type.kind !== "list" && count > 0) sample = this.withTwins(type, sample, items.at(-1).json);
    return mapped(sample, assemble);
  }

  /** Adds copies of a set or map in which the first item or key comes twice. */
  withTwins(type, sample, spare) {
    const [head, , ...rest] = sample.json;
    const isMap = type.kind === "map";
    const { respell, json } = unwrapped(type.key ?? type.of);
    const twin = (spelling) => [head, isMap ? [spelling(head[0]), spare[1]] : spelling(head), ...rest];
    const repeated = plus(
      sample,
      "repeated key or item",
      twin((same) => same),
    );
    return respell && (isMap || json === "string") ? plus(repeated, "two spellings", twin(respell)) : repeated;
  }

  /** Turns a sample of entries into one of an object. The order of keys decides what serde buffers. */
  object(entries) {
    const isReversed = this.random.chance(0.3);
    const sample = plus(entries, "unknown key", [...entries.json, ["surplus", 1]]);
    return mapped(sample, (list) => new JsonObject(isReversed ? list.toReversed() : list));
  }

  /** A sample of the entries that the type adds to an object. */
  entries(type) {
    switch (type.kind) {
      case "struct":
        return this.combine(
          type.fields.map((field) => this.field(field)),
          joined,
        );
      case "option": {
        const sample = relabelled(this.entries(type.of), ({ change }) =>
          change === "missing key" ? "half an Option" : undefined,
        );
        const lone = sample.json.length > 1 ? sample.json.map((entry) => [entry]) : [];
        return this.random.chance(0.25) ? fixed([]) : plus(plus(sample, VALID, []), "half an Option", ...lone);
      }
      case "newtype":
        return this.entries(type.fields[0].type);
      case "validated":
        if (type.of.kind !== "struct") return fixed([]);
        return this.validated(
          type,
          () => this.entries(type.of),
          (entries) => new JsonObject(entries),
        );
      case "map":
        return mapped(this.value(type), (object) => object.entries);
      case "enum":
        return this.variantEntries(type, this.random.pick(type.variants));
      default:
        return fixed([]);
    }
  }

  field(field) {
    if (field.flatten) return this.entries(field.type);
    const make = () => this.value(field.type, [field.limits]);
    const value = make();
    const under = (key) => mapped(value, (json) => [[key, json]]);
    if (field.skip) return plus(fixed([]), "skipped key", under(field.key).json);
    if (meaningOfAbsence(field) && this.random.chance(0.25)) return fixed([]);

    let sample = under(field.key);
    sample = plus(sample, field.default ? OMITTED : isRequired(field) ? "missing key" : VALID, []);
    const other = make().json;
    if (stringify(other) !== stringify(value.json)) {
      const again = [field.key, field.alias].filter(Boolean).map((key) => [...sample.json, [key, other]]);
      sample = plus(sample, "repeated key or item", ...again);
    }
    if (!field.alias) return sample;
    const { json, changes } = under(field.alias);
    const broken = changes.filter(({ change }) => change === "broken limit").map((it) => it.json);
    return plus(plus(sample, "alias", json), "alias past a limit", ...broken);
  }

  variant(type, variant) {
    if (variant.untagged) return this.value(variant.body);
    if (type.tagging === "external" && variant.body.kind === "unit") return this.variantName(variant);
    return this.object(this.variantEntries(type, variant));
  }

  variantName({ key, alias }) {
    const sample = plus(fixed(key), "unknown variant", "Unheard");
    return alias ? plus(sample, "alias", alias) : sample;
  }

  variantEntries(type, variant) {
    const sample = this.ownEntries(type, variant);
    const other = this.random.pick(type.variants);
    if (other === variant) return sample;
    return plus(sample, "keys of two variants", joined([sample.json, this.ownEntries(type, other).json]));
  }

  ownEntries({ tagging, tag, content }, variant) {
    const { body, untagged } = variant;
    if (untagged) return this.entries(body);
    const name = this.variantName(variant);
    if (tagging === "external") return this.combine([name, this.value(body)], (entry) => [entry]);
    const tagged = plus(
      mapped(name, (key) => [[tag, key]]),
      "missing key",
      [],
    );
    const isInline = tagging === "internal" || body.kind === "unit";
    const rest = isInline ? this.entries(body) : mapped(this.value(body), (json) => [[content, json]]);
    return this.combine([tagged, rest], joined);
  }
}
