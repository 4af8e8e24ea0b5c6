// The types that hold no other. Each has:
//   json     the kind of JSON that it travels as
//   limits   the limits that can be written on it
//   zero     its `Default`, as JSON
//   pool     values to try: at and around each limit that gets written, and some that the type cannot hold
//   debug    the `{:?}` text for a JSON value of that kind, or undefined if the type cannot hold it
//   respell  another spelling that serde reads as the same value, if there is one

const NUMBERS = [-6, -5, 0, 1, 2, 3, 4, 5, 6, 9, 10, 100, 101, 256, 5000, 5001, 1_000_000, 2.5];
const UUIDS = ["67e55044-10b1-426f-9247-bb680e5fe0c8", "a1a2a3a4-b1b2-41c2-91d2-d3d4d5d6d7d8"];
const DATES = ["2020-01-05", "1999-12-03", "2024-02-29"];
/** The uuid and chrono crates parse these, though neither has the format that a schema names. */
const [DIGEST, LOOSE_DATE] = ["9e107d9d372bb6826bd81d3542a419d6", "1-2-3"];

const scalar = (rust, json, rest) => ({ kind: "scalar", rust, json, limits: [], ...rest });

function integer(rust, min, max) {
  const debug = (n) => (Number.isInteger(n) && n >= min && n <= max ? String(n) : undefined);
  return scalar(rust, "number", { limits: ["range"], zero: 0, pool: NUMBERS, debug, respell: (n) => `0${n}` });
}

function isDate(text) {
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text);
}

export const u8 = integer("u8", 0, 255);
export const u32 = integer("u32", 0, 2 ** 32 - 1);
export const i64 = integer("i64", Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
export const bool = scalar("bool", "boolean", { zero: false, pool: [true, false], debug: String });

export const f64 = scalar("f64", "number", {
  limits: ["range"],
  zero: 0,
  pool: NUMBERS,
  debug: (n) => (Number.isInteger(n) ? `${n}.0` : String(n)),
});

export const string = scalar("String", "string", {
  limits: ["length", "pattern"],
  zero: "",
  pool: [
    ...[0, 1, 2, 3, 4, 5, 8, 9, 80, 81].map((length) => "xyz".repeat(27).slice(0, length)),
    "abc",
    "Two words",
    "xy42",
    "42",
    "xyé😀",
    DIGEST,
    LOOSE_DATE,
    UUIDS[0],
    DATES[0],
  ],
  debug: JSON.stringify,
});

export const asString = scalar("AsString<u64>", "string", {
  limits: ["range", "length"],
  zero: "0",
  pool: [...NUMBERS, 2n ** 64n - 1n, 2n ** 64n].map(String),
  debug: (text) => (/^\d+$/.test(text) && BigInt(text) < 2n ** 64n ? `AsString(${BigInt(text)})` : undefined),
  respell: (text) => `0${text}`,
});

export const uuid = scalar("Uuid", "string", {
  zero: "00000000-0000-0000-0000-000000000000",
  pool: [...UUIDS, "ffffffff-ffff-4fff-bfff-ffffffffffff", DIGEST, "xyz"],
  debug: (text) => (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text) ? text.toLowerCase() : undefined),
  respell: (text) => text.toUpperCase(),
});

export const date = scalar("NaiveDate", "string", {
  zero: "1970-01-01",
  pool: [...DATES, LOOSE_DATE, "2023-02-29"],
  debug: (text) => (isDate(text) ? text : undefined),
  respell: (text) => text.replaceAll("-0", "-"),
});

export const SCALARS = [bool, u8, u32, u32, i64, f64, string, string, string, asString, uuid, date];

/** The values of its pool that the type can hold. */
export const valuesOf = (type) => type.pool.filter((json) => type.debug(json) !== undefined);
