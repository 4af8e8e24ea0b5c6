// The model of a Rust type, and questions that several modules ask of it.
//
//   { kind: "scalar" }                       see scalars.mjs
//   { kind: "option" | "list", of }
//   { kind: "set", rust, of }
//   { kind: "map", rust, key, of }
//   { kind: "unit", name }                   only as a variant's body
//   { kind: "newtype", name, fields }        one field
//   { kind: "tuple", name, fields }          the name is "" for `(A, B)`
//   { kind: "struct", name, fields, renameAll, hasDefault }
//   { kind: "validated", name, of, rule, error }
//   { kind: "enum", name, tagging, tag, content, renameAll, variants }
//
// A variant is { key, alias, untagged, body }. Its body is a unit, newtype, tuple or struct with the variant's name.
// A field is { type, limits }, and in a struct also { name, key, renamed, alias, flatten, skip, default }.
// `limits` is { range: { min, max }, length: { min, max }, pattern, inner: limits }, all optional.
// `default` is { json, from: "trait" | "function" | "struct" }, and `skip` is "serde" or "schemars".

import { JsonObject } from "./json.mjs";

export const option = (of) => ({ kind: "option", of });
export const list = (of) => ({ kind: "list", of });

/** The types directly inside this one. */
export function children(type) {
  if (type.kind === "enum") return type.variants.map((variant) => variant.body);
  return type.fields?.map((field) => field.type) ?? [type.key, type.of].filter(Boolean);
}

/** What is left without the wrappers that JSON does not show. A limit applies to this. */
export function unwrapped(type) {
  return ["option", "newtype", "validated"].includes(type.kind) ? unwrapped(children(type)[0]) : type;
}

export const isRequired = (field) => !field.flatten && !field.default && field.type.kind !== "option";

/** Whether the type, read from an object, takes keys that it does not name. */
export function isOpen(type) {
  const { kind, fields, variants, tagging } = unwrapped(type);
  if (kind === "struct") return fields.some((field) => field.flatten && isOpen(field.type));
  if (kind === "enum")
    return variants.some(({ body, untagged }) => (untagged || tagging === "internal") && isOpen(body));
  return kind === "map";
}

/** Every key that serde may read by name, when it reads the type from an object. */
export function keysOf(type) {
  const inner = unwrapped(type);
  if (inner.kind === "struct") return inner.fields.flatMap(keysOfField);
  if (inner.kind !== "enum") return [];
  return inner.variants.flatMap(({ key, alias, untagged, body }) => {
    if (untagged) return keysOf(body);
    if (inner.tagging === "external") return [key, alias].filter(Boolean);
    return inner.tagging === "internal" ? [inner.tag, ...keysOf(body)] : [inner.tag, inner.content];
  });
}

export const keysOfField = (field) => (field.flatten ? keysOf(field.type) : [field.key, field.alias].filter(Boolean));

/** What a derived `Default` gives, as JSON. Undefined for a type that is not to derive it. */
export function zero(type) {
  if (type.kind === "scalar") return type.zero;
  if (type.kind === "option") return null;
  if (type.kind === "list" || type.kind === "set") return [];
  if (type.kind === "map") return new JsonObject([]);
  if (!type.fields || type.fields.some((field) => field.flatten || zero(field.type) === undefined)) return undefined;
  if (type.kind === "newtype") return zero(type.fields[0].type);
  if (type.kind === "tuple") return children(type).map(zero);
  return new JsonObject(type.fields.filter((field) => !field.skip).map((field) => [field.key, zero(field.type)]));
}
