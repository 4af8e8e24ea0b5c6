// Makes the random types of one module.

import { limitsFor } from "./limits.mjs";
import { children, isOpen, list, option, zero } from "./model.mjs";
import { SCALARS, asString, date, string, u32, uuid, valuesOf } from "./scalars.mjs";

// No word is in two lists, so keys collide only where a theme means them to.
const TYPE_NAMES = ["Item", "Filter", "Target", "Entry", "Query", "Shape"];
const FIELD_NAMES = ["owner", "qty", "per_page", "title", "is_admin", "note", "size", "start_at", "ids", "rank"];
const VARIANT_NAMES = ["Small", "Large", "ByName", "Matching", "Exact", "AllOf", "Other"];
const TAGS = ["kind", "type", "mode"];

export const TAGGINGS = ["external", "internal", "adjacent", "untagged"];

const SPELLINGS = {
  camelCase: (words) => words.map((word, i) => (i ? word[0].toUpperCase() + word.slice(1) : word)).join(""),
  "kebab-case": (words) => words.join("-"),
  SCREAMING_SNAKE_CASE: (words) => words.join("_").toUpperCase(),
};

function spell(name, renameAll) {
  const words = name.split(/_|(?=[A-Z])/).map((word) => word.toLowerCase());
  return renameAll ? SPELLINGS[renameAll](words) : name;
}

/** Gives out each name once, and then again with a number. */
function dealer(names) {
  let dealt = 0;
  return () => names[dealt % names.length] + (Math.floor(dealt++ / names.length) || "");
}

const KEY_TRAITS = ["PartialEq", "Eq", "PartialOrd", "Ord", "Hash"];

/** Makes the type, and the types inside it, derive the traits. */
function derive(type, traits) {
  if (!type.derives && type.kind !== "tuple") return type;
  traits.forEach((trait) => type.derives?.add(trait));
  children(type).forEach((child) => derive(child, traits));
  return type;
}

export class Builder {
  /** The types that need a Rust item. */
  items = [];

  constructor(random) {
    this.random = random;
    // Every module starts from the same names, which must not make one module's type stand in for another's.
    this.typeName = dealer(TYPE_NAMES);
    this.fieldName = dealer(random.shuffled(FIELD_NAMES));
    this.variantName = dealer(random.shuffled(VARIANT_NAMES));
    this.tagName = dealer(TAGS);
  }

  declare(type) {
    const item = { ...type, name: this.typeName(), derives: new Set() };
    this.items.push(item);
    return item;
  }

  /** Any type, with at most `depth` levels of structs, enums and collections. */
  type(depth) {
    const { random } = this;
    // One type in two places shares a definition in the schema, though the limits on it differ.
    const known = this.items.filter((item) => depth > 0 || item.kind === "newtype");
    if (known.length > 0 && random.chance(0.08)) return random.pick(known);
    if (depth <= 0 || random.chance(0.3)) return this.leaf();
    const inner = () => this.type(depth - 1);
    return random.either(
      () => this.struct(this.fields(depth - 1)),
      () => this.enum(random.pick(TAGGINGS), depth - 1),
      () => this.newtype(inner()),
      () => this.tuple(random.several(2, 3, inner)),
      () => this.optional(inner()),
      () => list(inner()),
      () => this.set(),
      () => this.map(inner()),
    );
  }

  leaf() {
    if (this.random.chance(0.08)) return this.validated();
    return this.random.chance(0.2) ? this.newtype(this.scalar()) : this.scalar();
  }

  scalar() {
    return this.random.pick(SCALARS);
  }

  optional(type) {
    return type.kind === "option" ? type : option(type);
  }

  /** A type for a set's items or a map's keys. */
  key() {
    const { random } = this;
    const scalar = () => random.pick([string, u32, asString, uuid, date]);
    const units = () => this.enumOf("external", [{ kind: "unit" }, { kind: "unit" }, { kind: "unit" }]);
    return derive(
      random.either(scalar, scalar, scalar, () => this.newtype(scalar()), units),
      KEY_TRAITS,
    );
  }

  set() {
    return { kind: "set", rust: this.random.pick(["BTreeSet", "HashSet"]), of: this.key() };
  }

  map(of, key = this.random.chance(0.6) ? string : this.key()) {
    return { kind: "map", rust: this.random.pick(["BTreeMap", "HashMap"]), key, of };
  }

  /** A field without a name. `limited` is the chance that it has limits. */
  slot(type, limited = 0.4) {
    return { type, limits: this.random.chance(limited) ? limitsFor(this.random, type) : {} };
  }

  newtype(type, limited) {
    return this.declare(this.holding(type, limited));
  }

  /** The body of a newtype or of a newtype variant. */
  holding(type, limited) {
    return { kind: "newtype", fields: [this.slot(type, limited)] };
  }

  tuple(types) {
    if (this.random.chance(0.5)) return { kind: "tuple", name: "", fields: types.map((type) => this.slot(type, 0)) };
    return this.declare({ kind: "tuple", fields: types.map((type) => this.slot(type)) });
  }

  /** A type that refuses some values in its own code. Some of its errors are the ones that serde itself raises. */
  validated() {
    const [of, rust, holds] = this.random.pick([
      [u32, "raw % 2 == 0", (n) => n % 2 === 0],
      [string, `raw.starts_with("xy")`, (text) => text.startsWith("xy")],
      [list(u32), "raw.len() <= 2", (items) => items.length <= 2],
    ]);
    const error = this.random.pick(
      this.random.chance(0.7) ? ["try_from", "invalid_length"] : ["invalid_value", "missing_field"],
    );
    return this.declare({ kind: "validated", of, rule: { rust, holds }, error });
  }

  /** A struct whose two fields must be in order. */
  span() {
    const [low, high] = [this.field(u32, 0), this.field(u32, 0)];
    const of = this.declare({ kind: "struct", fields: [low, high] });
    const rule = { rust: `raw.${low.name} <= raw.${high.name}`, holds: (it) => it.get(low.key) <= it.get(high.key) };
    return this.declare({ kind: "validated", of, rule, error: "try_from" });
  }

  field(type, limited) {
    const name = this.fieldName();
    return { ...this.slot(type, limited), name, key: name };
  }

  /** Named fields, with a sprinkling of attributes. */
  fields(depth) {
    const { random } = this;
    const fields = random.several(1, 3, () => {
      const type = this.type(depth);
      let field = this.field(random.chance(0.2) ? this.optional(type) : type);
      if (random.chance(0.1)) field = { ...field, key: `${field.name}.v2`, renamed: true };
      if (random.chance(0.1)) field = this.aliased(field);
      return random.chance(0.12) ? this.defaulted(field) : field;
    });
    return random.chance(0.08) ? [...fields, this.skipped(this.scalar())] : fields;
  }

  aliased(field) {
    return { ...field, alias: `old_${field.name}` };
  }

  /** The default is chosen without regard to the limits. */
  defaulted(field, from = this.random.pick(["trait", "function"])) {
    let inner = field.type;
    while (inner.kind === "newtype") inner = inner.fields[0].type;
    if (from === "function" && inner.kind === "scalar") {
      return { ...field, default: { from, json: this.random.pick(valuesOf(inner)) } };
    }
    const json = zero(field.type);
    if (json === undefined) return field;
    derive(field.type, ["Default"]);
    return { ...field, default: { from: "trait", json } };
  }

  skipped(scalar) {
    const skip = this.random.pick(["schemars", "schemars", "serde"]);
    return { ...this.defaulted(this.field(scalar, 0), "trait"), skip };
  }

  flattened(type) {
    return { ...this.field(type, 0), flatten: true };
  }

  renameAll() {
    return this.random.chance(0.25) ? this.random.pick(Object.keys(SPELLINGS)) : undefined;
  }

  /** The body of a struct or of a struct variant. */
  record(fields, renameAll = this.renameAll()) {
    const spelt = fields.map((field) => (field.renamed ? field : { ...field, key: spell(field.name, renameAll) }));
    return { kind: "struct", fields: spelt, renameAll };
  }

  /** `defaulted` is the chance of `#[serde(default)]` on the struct itself. */
  struct(fields, defaulted = 0.06) {
    const body = this.record(fields);
    if (!this.random.chance(defaulted) || zero(body) === undefined) return this.declare(body);
    for (const field of body.fields) field.default ??= { from: "struct", json: zero(field.type) };
    return derive(this.declare({ ...body, hasDefault: true }), ["Default"]);
  }

  /** A variant's body that compiles under the tagging. */
  body(tagging, depth) {
    const { random } = this;
    const unit = () => ({ kind: "unit" });
    const record = () => this.record(this.fields(depth));
    const holding = () => this.holding(this.type(depth));
    const tuple = () => ({ kind: "tuple", fields: random.several(2, 2, () => this.slot(this.type(depth))) });
    if (tagging !== "internal") return random.either(unit, record, record, holding, holding, tuple);
    // serde cannot read this one.
    if (random.chance(0.03)) return this.holding(this.scalar());
    const object = () => (random.chance(0.7) ? this.struct(this.fields(depth)) : this.map(this.type(depth)));
    return random.either(unit, record, record, () => this.holding(object(), 0));
  }

  enum(tagging, depth) {
    return this.enumOf(
      tagging,
      this.random.several(2, 3, () => this.body(tagging, depth)),
    );
  }

  /** `last` are the bodies of untagged variants that follow the tagged ones. */
  enumOf(tagging, bodies, last = []) {
    const renameAll = this.renameAll();
    const variants = [...bodies, ...last].map((body, index) => {
      const name = this.variantName();
      const untagged = tagging === "untagged" || index >= bodies.length;
      const alias = !untagged && this.random.chance(0.08) ? `Old${name}` : undefined;
      return { key: spell(name, renameAll), alias, untagged, body: { ...body, name } };
    });
    const tag = ["internal", "adjacent"].includes(tagging) ? this.tagName() : undefined;
    return this.declare({ kind: "enum", tagging, tag, content: `${tag}_data`, renameAll, variants });
  }

  /** A struct or an enum that serde can flatten. It takes no keys but those that it names. */
  member(kind = this.random.pick(["struct", "enum"])) {
    const { random } = this;
    if (kind === "struct") return random.chance(0.12) ? this.span() : this.struct(this.fields(0));
    const tagging = random.pick(TAGGINGS);
    const hasUnit = ["internal", "adjacent"].includes(tagging) && random.chance(0.3);
    const bodies = random.several(2, 2, () => this.record(this.fields(0)));
    return this.enumOf(tagging, hasUnit ? [...bodies, { kind: "unit" }] : bodies);
  }

  /** Puts the type inside another. */
  around(type) {
    const { random } = this;
    const beside = (field) => random.shuffled([field, ...random.several(0, 1, () => this.field(this.leaf()))]);
    const variant = () => {
      const tagging = random.pick(TAGGINGS);
      const body = tagging === "internal" ? this.record(beside(this.field(type))) : this.holding(type);
      return this.enumOf(tagging, random.shuffled([body, this.body(tagging, 0)]));
    };
    const field = () => this.struct(beside(this.field(type)));
    const flatten = () => this.struct(beside(this.flattened(isOpen(type) ? type : random.pick([type, option(type)]))));
    return random.either(
      field,
      variant,
      type.kind === "struct" ? flatten : field,
      () => this.newtype(type),
      () => this.optional(type),
      () => list(type),
      () => this.map(type),
      () => this.tuple([this.scalar(), type]),
    );
  }
}
