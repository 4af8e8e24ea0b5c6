// Tells plainly sound types, whose valid values must all arrive, from those that may be refused.

import { hasRepeats } from "./json.mjs";
import { children, isOpen, isRequired, keysOf, keysOfField, unwrapped } from "./model.mjs";
import { meaningOfAbsence } from "./oracle.mjs";

/**
 * The forms of JSON that a type takes, as { json: its kind }. An object also has the keys that it `requires`, and
 * its `type`. An array has the types of its `items`. `fromArray` is set if serde reads the object from an array too.
 */
function forms(type) {
  switch (type.kind) {
    case "scalar":
      return [{ json: type.json }];
    case "unit":
      return [{ json: "null" }];
    case "option":
      return [{ json: "null" }, ...forms(type.of)];
    case "newtype":
    case "validated":
      return forms(children(type)[0]);
    case "map":
      return [{ json: "object", type, requires: [] }];
    case "struct":
      return [{ json: "object", type, requires: type.fields.filter(isRequired).map(keysOfField), fromArray: true }];
    case "enum":
      return type.variants.flatMap((variant) => variantForms(type, variant));
    default:
      return [{ json: "array", items: children(type) }];
  }
}

function variantForms(type, { key, alias, untagged, body }) {
  if (untagged) return forms(body);
  if (type.tagging !== "external") return [{ json: "object", type, requires: [[type.tag]], fromArray: true }];
  // serde reads a unit variant from `{ "Name": null }` as well.
  const object = { json: "object", type, requires: [[key, alias]] };
  return body.kind === "unit" ? [{ json: "string" }, object] : [object];
}

/** Whether serde, which knows no limits, might read a value of the later form as the earlier. */
function captures(earlier, later) {
  if (earlier.fromArray && later.json === "array") {
    const first = earlier.type.fields?.[0];
    if (!first || !isRequired(first)) return true;
    return forms(first.type).some((form) => later.items.flatMap(forms).some((item) => captures(form, item)));
  }
  if (earlier.json !== later.json) return false;
  if (earlier.json !== "object" || isOpen(later.type)) return true;
  return earlier.requires.every((names) => names.some((name) => keysOf(later.type).includes(name)));
}

function overlaps(type) {
  return type.variants.some(({ untagged, body }, index) => {
    const earlier = type.variants.slice(0, index).flatMap((variant) => variantForms(type, variant));
    return untagged && earlier.some((form) => forms(body).some((later) => captures(form, later)));
  });
}

/** Whether serde leaves a flattened member's keys in place, for a map after it to read again. */
function leavesKeys(type) {
  const { kind, fields, tagging } = unwrapped(type);
  return kind === "struct" ? fields.some((field) => field.flatten) : ["internal", "untagged"].includes(tagging);
}

const isChoice = (type) => type.kind === "option" || unwrapped(type).kind === "enum" || flattensChoice(unwrapped(type));
const flattensChoice = ({ fields = [] }) => fields.some((field) => field.flatten && isChoice(field.type));

const limitsMapValues = (type, { inner }) =>
  Boolean(inner) && (unwrapped(type).kind === "map" || limitsMapValues(unwrapped(type).of, inner));

function* fieldDoubts(fields, buffered) {
  if (hasRepeats(fields.flatMap((field) => [...new Set(keysOfField(field))]))) yield "flattened members share a key";
  const members = fields.filter((field) => field.flatten).map((field) => field.type);
  const open = members.findIndex(isOpen);
  if (open >= 0 && (open < members.length - 1 || members.slice(0, open).some(leavesKeys))) {
    yield "a flattened map sees another member's keys";
  }
  const optional = members.filter((type) => type.kind === "option");
  if (optional.some((type) => flattensChoice(unwrapped(type)))) yield "a flattened Option flattens another, or an enum";
  if (optional.filter((type) => unwrapped(type).kind === "enum").length > 1)
    yield "several optional enums are flattened";
  for (const field of fields) {
    if (field.default && !meaningOfAbsence(field)) yield "a default is outside its limits";
    if (limitsMapValues(field.type, field.limits)) yield "`inner` is on a map";
    yield* doubts(field.type, buffered || field.flatten);
  }
}

/** `buffered` is set inside a value that serde copies before it knows the type. */
function* doubts(type, buffered) {
  if (type.fields) return yield* fieldDoubts(type.fields, buffered);
  if (type.kind === "map" && buffered && unwrapped(type.key).json === "number") yield "integer keys are buffered";
  if (type.kind === "enum") {
    if (overlaps(type)) yield "untagged variants overlap";
    const holdsScalar = ({ untagged, body }) => !untagged && unwrapped(body).kind === "scalar";
    if (type.tagging === "internal" && type.variants.some(holdsScalar)) yield "a tag is inside a scalar";
    buffered ||= type.tagging !== "external" || type.variants.some((variant) => variant.untagged);
  }
  for (const child of children(type)) yield* doubts(child, buffered);
}

/** The reasons why a tool with this parameter may refuse valid input. None, if it is plainly sound. */
export const doubtsAbout = (parameter) => [...new Set(fieldDoubts([parameter], false))];
