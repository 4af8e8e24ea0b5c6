// Choosing limits, and holding a JSON value to them.

import { JsonObject } from "./json.mjs";
import { unwrapped } from "./model.mjs";
import { asString, i64, string, u8 } from "./scalars.mjs";

const PATTERNS = ["^[a-z]+$", "^x", "^[a-z0-9]*$"];

function bounds(random, mins, maxes) {
  const [min, max] = [random.pick(mins), random.pick(maxes)];
  return random.pick([{ min }, { max }, { max }, { min, max }]);
}

/** Limits that suit the type, if any do. Any two leave some value, so that a field can add to a newtype's. */
export function limitsFor(random, type) {
  const inner = unwrapped(type);
  if (inner.kind === "scalar") {
    const name = random.pick(inner.limits);
    if (name === "pattern") return { pattern: random.pick(PATTERNS) };
    if (name === "length") return { length: bounds(random, inner === string ? [1, 2, 3] : [1], [4, 8, 80]) };
    const maxes = inner === u8 ? [5, 9, 100] : [5, 9, 100, 5000];
    return name ? { range: bounds(random, inner === i64 ? [-5, 1] : [1, 2], maxes) } : {};
  }
  if (!["list", "set", "map"].includes(inner.kind)) return {};
  const length = bounds(random, [1, 2], [2, 3]);
  const ofItems = random.chance(inner.kind === "map" ? 0.15 : 0.5) ? limitsFor(random, inner.of) : {};
  if (Object.keys(ofItems).length === 0) return { length };
  return random.pick([{ inner: ofItems }, { length, inner: ofItems }]);
}

const within = (n, { min = -Infinity, max = Infinity }) => n >= min && n <= max;

/** Whether a value of the right kind meets each of the limits, leaving `inner` aside. */
export function meets(type, json, limits) {
  return limits.every(({ range, length, pattern }) => {
    if (range && !within(type === asString ? Number(json) : json, range)) return false;
    if (length && !within((json instanceof JsonObject ? json.keys : [...json]).length, length)) return false;
    return !pattern || new RegExp(pattern, "u").test(json);
  });
}

/** The limits that a collection's limits put on its items, or on a map's values. */
export const innerLimits = (limits) => limits.flatMap(({ inner }) => inner ?? []);
