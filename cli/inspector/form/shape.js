// Reads the JSON Schema that src/commands/dev/forms.rs writes. Parts are read on request, which ends recursive types.

/** @import { Member, Schema, Shape, Variant } from "../types.js" */

/** An array of a fixed length past this is shown as a list. */
const LONGEST_TUPLE = 32;

/**
 * @param {Schema} written
 * @param {Schema} root
 * @returns {Shape}
 */
export function shapeOf(written, root = written) {
  const schema = resolve(written, root);
  const all = alternatives(schema, root);
  const branches = all.filter((branch) => branch.type !== "null");
  const [first] = branches;
  if (!first) return { schema, nullable: false, kind: "choice", options: all.length ? [{ value: null }] : [] };

  const nullable = branches.length < all.length;
  if (branches.length === 1) return { nullable, ...plainShape({ ...first, ...schema }, root) };
  // Such as the two ranges of a `NonZeroI32`.
  if (branches.every((branch) => branch.type === "integer" && !branch.enum && !branch.title))
    return { schema: { ...schema, type: "integer" }, nullable, kind: "number" };
  if (branches.every((branch) => branch.enum && branch.type === first.type)) {
    const options = branches.flatMap((branch) =>
      literals(branch).map((value) => ({ value, docs: branch.description })),
    );
    return { schema, nullable, kind: "choice", options };
  }
  return { schema, nullable, kind: "union", variants: variantsOf(branches, root) };
}

/** @type {(schema: Schema, root: Schema) => Schema} */
function resolve({ $ref, ...own }, root) {
  return $ref ? { ...resolve(root.$defs[$ref.split("/").pop()], root), ...own } : own;
}

/** @type {(schema: Schema, root: Schema, seen?: Set<Schema[]>) => Schema[]} Through nested unions. */
function alternatives(schema, root, seen = new Set()) {
  /** @type {Schema[] | undefined} */
  const branches = schema.anyOf ?? schema.oneOf;
  if (!branches) return schema.not ? [] : [schema];
  if (seen.has(branches)) return [];
  return branches.flatMap((branch) => alternatives(resolve(branch, root), root, new Set(seen).add(branches)));
}

/** @type {(schema: Schema) => unknown[]} */
const literals = (schema) => schema.enum ?? [false, true];

/**
 * @param {Schema} schema No union.
 * @param {Schema} root
 */
function plainShape(schema, root) {
  /** @param {Schema} [part] */
  const read = (part = {}) => shapeOf(part, root);
  const { type, prefixItems, items, minItems = 0, maxItems } = schema;
  if (schema.enum || type === "boolean")
    return /** @type {const} */ ({ schema, kind: "choice", options: literals(schema).map((value) => ({ value })) });
  if (type === "string")
    return /** @type {const} */ ({ schema, kind: schema.contentEncoding === "base64" ? "bytes" : "text" });
  if (type === "integer" || type === "number") return /** @type {const} */ ({ schema, kind: "number" });
  if (type === "array" && minItems === maxItems && (prefixItems || minItems <= LONGEST_TUPLE)) {
    const each = () => Array.from({ length: minItems }, (_, index) => read(prefixItems?.[index] ?? items));
    return /** @type {const} */ ({ schema, kind: "tuple", items: each });
  }
  if (type === "array")
    return /** @type {const} */ ({ schema, kind: "list", item: () => read(prefixItems ? {} : items) });
  if (type !== "object") return /** @type {const} */ ({ schema, kind: "json" });

  const [pattern, matching] = Object.entries(schema.patternProperties ?? {})[0] ?? [];
  const others = matching ?? schema.additionalProperties;
  const entry = () => ({ key: read({ type: "string", pattern, ...schema.propertyNames }), value: read(others) });
  /** @returns {Member[]} */
  const members = () =>
    Object.entries(schema.properties ?? {}).map(([name, property]) => ({
      name,
      shape: read(property),
      optional: !schema.required?.includes(name),
    }));
  return /** @type {const} */ ({ schema, kind: "object", members, entry: others ? entry : undefined });
}

/** @type {(branches: Schema[], root: Schema) => Variant[]} */
function variantsOf(branches, root) {
  const each = branches.flatMap(
    (branch) => branch.enum?.map((/** @type {unknown} */ it) => ({ ...branch, enum: [it] })) ?? branch,
  );
  const objects = branches.filter((branch) => branch.type === "object");
  /** @param {string} key */
  const isCommon = (key) => objects.length > 1 && objects.every((other) => other.required?.includes(key));
  const names = new Set();

  return each.map((/** @type {Schema} */ branch) => {
    const shape = shapeOf(branch, root);
    /** @type {string[]} */
    const required = branch.required ?? [];
    /** @param {string} key */
    const valuesOf = (key) => resolve(branch.properties?.[key] ?? {}, root).enum ?? [];
    // Without a constant, an externally tagged variant is known by the key that only it has.
    const constants = required.filter((key) => valuesOf(key).length === 1);
    const ownKeys = required.filter((key) => !isCommon(key));
    const isOneKey = ownKeys.length === 1 && !branch.title && !constants.length;
    const words = constants.flatMap(valuesOf).join(", ") || (branch.enum?.[0] ?? branch.title);
    const wanted = String(words ?? (ownKeys.join(", ") || summary(shape)));
    let name = wanted;
    for (let count = 2; names.has(name); count++) name = `${wanted} (${count})`;
    names.add(name);
    return { name, shape, tags: isOneKey ? ownKeys : constants };
  });
}

/** @type {(shape: Shape) => boolean} It has one value, so there is nothing to ask. */
export const isConstant = (shape) => shape.kind === "choice" && shape.options.length === 1 && !shape.nullable;

/** @type {Record<string, string>} */
const FORMAT_WORDS = {
  "date-time": "date and time",
  "partial-date-time": "date and time, with no offset",
  "zoned-date-time": "date and time, with a zone",
  "partial-time": "time, with no offset",
  uri: "URL",
};

/**
 * Such as "integer, 1 to 12".
 * @param {Shape} shape
 */
export function summary(shape) {
  const { type, format, pattern, minimum, maximum, exclusiveMinimum, exclusiveMaximum, ...schema } = shape.schema;
  const isMap = shape.kind === "object" && shape.entry && !schema.properties;
  const nouns = {
    text: FORMAT_WORDS[format] ?? format ?? "string",
    number: type,
    bytes: "bytes",
    json: "any JSON",
    choice: type === "boolean" ? type : "choice",
    list: schema.uniqueItems ? "set" : "list",
    tuple: "tuple",
    object: isMap ? "map" : "object",
    union: "choice",
  };
  // The bounds of a wide integer type tell nobody anything.
  const telling = (/** @type {number} */ bound) => (Math.abs(bound) < 2 ** 31 - 1 ? bound : undefined);
  const parts = [
    nouns[shape.kind],
    bounds(telling(minimum), telling(maximum)),
    exclusiveMinimum !== undefined && `above ${exclusiveMinimum}`,
    exclusiveMaximum !== undefined && `below ${exclusiveMaximum}`,
    bounds(schema.minLength, schema.maxLength, "character"),
    shape.kind === "list" && bounds(schema.minItems, schema.maxItems, "item"),
    bounds(schema.minProperties, schema.maxProperties, "key"),
    pattern,
    schema.default !== undefined && `by default ${JSON.stringify(schema.default).slice(0, 60)}`,
    schema.deprecated && "deprecated",
  ];
  return parts.filter(Boolean).join(", ");
}

/**
 * @param {number | undefined} min
 * @param {number | undefined} max
 * @param {string} [noun]
 */
function bounds(min, max, noun) {
  const unit = noun ? ` ${noun}${(max ?? min) === 1 ? "" : "s"}` : "";
  if (min === undefined) return max !== undefined && `at most ${max}${unit}`;
  if (max === undefined) return `at least ${min}${unit}`;
  return min === max ? `${min}${unit}` : `${min} to ${max}${unit}`;
}
