// What a case is about. Chance alone would seldom put together the types on which serde and a schema part ways.
// Each theme takes a Builder and its Random, and returns a type.

import { TAGGINGS } from "./builder.mjs";
import { list, option } from "./model.mjs";
import { asString, bool, date, f64, i64, string, u32, u8, uuid } from "./scalars.mjs";

const limitable = (random) => random.pick([u8, u32, i64, f64, string, string, asString]);
const untagged = (b, bodies) => b.enumOf("untagged", bodies);

/** A struct, or now and then a struct variant, with the members flattened beside ordinary fields. */
function flattening(b, members, fields = b.fields(0).slice(0, 2)) {
  const all = [...fields, ...members.map((member) => b.flattened(member))];
  if (b.random.chance(0.85)) return b.struct(all);
  return b.enumOf(b.random.pick(["external", "internal", "adjacent"]), [b.record(all), { kind: "unit" }]);
}

export const THEMES = {
  "any type": (b) => b.type(3),
  struct: (b) => b.struct(b.fields(1)),
  enum: (b, random) => b.enum(random.pick(TAGGINGS), 1),

  "limit on a named type": (b, random) => {
    const newtype = () => b.newtype(limitable(random));
    const type = random.either(
      newtype,
      () => b.newtype(newtype()),
      () => b.newtype(list(limitable(random))),
      () => random.pick([list, option])(newtype()),
      () => b.validated(),
    );
    return b.struct(random.several(1, 2, () => b.field(type, 1)));
  },

  "limit on a map or AsString": (b, random) => b.struct([b.field(random.pick([asString, b.map(b.scalar())]), 1)]),

  default: (b, random) => {
    const type = random.either(
      () => limitable(random),
      () => b.newtype(limitable(random), 0.8),
      () => list(b.scalar()),
      () => b.struct([b.field(limitable(random), 0.8)]),
    );
    const field = b.field(type, 0.7);
    return random.chance(0.25) ? b.struct([field], 1) : b.struct([b.defaulted(field), b.field(b.scalar())]);
  },

  "one or many": (b, random) => {
    const item = random.chance(0.6) ? b.leaf() : b.struct(b.fields(0));
    return untagged(b, random.shuffled([b.holding(item), b.holding(list(item))]));
  },

  "struct or list": (b, random) => {
    const item = b.scalar();
    const fields = random.several(1, 2, () => b.field(random.pick([item, option(item), option(item)])));
    const items = random.chance(0.7) ? list(item) : b.tuple([item, item]);
    return untagged(b, [b.holding(b.struct(fields, 0.6)), b.holding(items)]);
  },

  "variants apart by a limit": (b, random) => {
    const type = random.chance(0.75) ? limitable(random) : list(limitable(random));
    const first = random.chance(0.7) ? b.holding(type, 1) : b.holding(b.newtype(type, 1), 0);
    return untagged(b, [first, b.holding(type, 0.2)]);
  },

  "variants apart by a format": (b, random) => {
    const first = random.pick([uuid, uuid, date, date, asString]);
    const wrap = random.pick([(type) => type, (type) => type, list, (type) => b.map(bool, type)]);
    return untagged(b, [b.holding(wrap(first), 0), b.holding(wrap(string), 0)]);
  },

  "variants apart by a key": (b, random) => {
    const common = b.field(random.chance(0.8) ? limitable(random) : b.validated(), 0.8);
    const extra = b.field(random.chance(0.7) ? b.leaf() : option(b.scalar()));
    const bodies = [[common], [{ ...common, limits: {} }, extra]].map((fields) => b.record(fields, null));
    return untagged(b, random.chance(0.7) ? bodies : bodies.toReversed());
  },

  "untagged last variant": (b, random) => {
    const tagging = random.pick(["external", "internal", "adjacent"]);
    const common = b.field(limitable(random), 0.8);
    const last = random.either(
      () => b.record([{ ...common, limits: {} }, b.field(b.scalar())]),
      () => b.holding(b.map(b.scalar(), string), 0),
      () => b.holding(b.type(1)),
    );
    return b.enumOf(tagging, [b.record([common]), b.body(tagging, 0)], [last]);
  },

  "flattened struct or enum": (b, random) =>
    flattening(
      b,
      random.several(1, 2, () => b.member()),
    ),

  "flattened Option": (b, random) =>
    flattening(
      b,
      random.several(1, 2, () => option(b.member())),
    ),

  "flattened Option with validation": (b, random) => {
    const inside = random.chance(0.6);
    const member = b.struct([b.field(inside ? b.validated() : b.scalar()), b.field(b.scalar())]);
    return flattening(b, [option(member)], [b.field(inside ? b.scalar() : b.validated())]);
  },

  "flattened members that share a key": (b, random) => {
    const shared = b.field(b.scalar());
    const member = () => b.declare(b.record([shared, b.field(b.scalar())], null));
    return flattening(
      b,
      random.several(2, 2, () => (random.chance(0.8) ? option(member()) : member())),
    );
  },

  "flattened map": (b, random) => {
    const members = [...random.several(0, 1, () => b.member()), b.map(b.type(1))];
    return flattening(b, random.chance(0.85) ? members : members.toReversed());
  },

  "flattened map beside an enum": (b, random) => {
    // The map could hold the enum's tag and fields too.
    const bodies = random.several(2, 2, () => b.record([b.field(string)]));
    return flattening(b, [b.enumOf(random.pick(TAGGINGS), bodies), b.map(string, string)]);
  },

  "flattened map beside unlisted keys": (b, random) => {
    // The map takes the same values as the fields, so that their unlisted keys pass for its entries.
    const type = limitable(random);
    const aliased = b.aliased(b.field(random.pick([type, option(type), option(type)]), 1));
    return flattening(b, [b.map(type, string)], [aliased, b.skipped(type)]);
  },

  "set or map": (b, random) => b.struct([b.field(random.chance(0.5) ? b.set() : b.map(b.scalar(), b.key()))]),
};
