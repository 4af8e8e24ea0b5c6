// Reads the JSON Schema that the generator writes, as far as a form needs to.

/** @import { Schema } from "./types.js" */

/**
 * Follows references and drops "or null", which a form says by leaving the field empty.
 * @param {Schema} schema
 * @param {Schema} root
 * @returns {Schema}
 */
export function simplify(schema, root) {
  const { $ref, anyOf, oneOf, ...rest } = schema;
  if ($ref) {
    const target = $ref === "#" ? root : root.$defs?.[decodeURIComponent($ref.split("/").pop())];
    return { ...simplify(target ?? {}, root), ...rest };
  }
  if (Array.isArray(rest.type)) {
    const types = rest.type.filter((type) => type !== "null");
    rest.nullable = types.length < rest.type.length;
    rest.type = types.length === 1 ? types[0] : undefined;
  }
  /** @type {Schema[] | undefined} */
  const union = anyOf ?? oneOf;
  if (!union) return rest;
  const variants = union.filter((variant) => variant.type !== "null");
  const outer = { ...rest, nullable: variants.length < union.length };
  if (variants.length === 1 && variants[0]) return { ...simplify(variants[0], root), ...outer };
  if (variants.every((variant) => variant.enum)) return { ...outer, enum: variants.flatMap((variant) => variant.enum) };
  return { ...outer, variants };
}

/**
 * Such as "integer, 1 to 12".
 * @param {Schema} schema Simplified.
 */
export function summary(schema) {
  const { type, format, pattern } = schema;
  return [
    schema.enum || schema.variants ? "choice" : (type ?? "JSON"),
    type === "string" && format,
    bounds(schema.minimum, schema.maximum),
    bounds(schema.minLength, schema.maxLength, " characters"),
    bounds(schema.minItems, schema.maxItems, " items"),
    pattern,
  ]
    .filter(Boolean)
    .join(", ");
}

/**
 * @param {number | undefined} min
 * @param {number | undefined} max
 */
function bounds(min, max, unit = "") {
  if (min === undefined) return max !== undefined && `at most ${max}${unit}`;
  return max === undefined ? `at least ${min}${unit}` : `${min} to ${max}${unit}`;
}

/**
 * The tag of a tagged variant, or else what tells it from the others.
 * @param {Schema} variant Simplified.
 * @returns {string}
 */
export function variantName(variant) {
  const keys = Object.keys(variant.properties ?? {}).join(", ");
  return String(tagOf(variant)?.value ?? variant.title ?? variant.enum?.join(" | ") ?? (keys || summary(variant)));
}

/** @param {Schema} variant Simplified. */
export function tagOf(variant) {
  const found = Object.entries(variant.properties ?? {}).find(([, property]) => property.enum?.length === 1);
  return found && { key: found[0], value: found[1].enum[0] };
}

/**
 * Whether two JSON values are the same, whatever the order of their keys.
 * @param {any} a
 * @param {any} b
 * @returns {boolean}
 */
export function same(a, b) {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return a === b;
  const keys = Object.keys(a);
  const alike = Array.isArray(a) === Array.isArray(b) && keys.length === Object.keys(b).length;
  return alike && keys.every((key) => Object.hasOwn(b, key) && same(a[key], b[key]));
}
