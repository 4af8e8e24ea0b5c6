// @ts-check
// A call in Chromium, from `execute` to a serialised result, beside webmcp-rs.

import { ours, peer } from "./support/builds.mjs";
import { REGISTER, withPages } from "./support/page.mjs";
import { geometricMean, median, table } from "./support/report.mjs";

const ROUNDS = 11;

const order = {
  items: [
    { sku: "TEA-001", quantity: 2, price: 4.5 },
    { sku: "MUG-014", quantity: 1, price: 12.99 },
    { sku: "POT-200", quantity: 1, price: 31 },
  ],
  address: { street: "12 Harbour Lane", city: "Portsmouth", zip: "03801" },
  payment: { kind: "card", last_digits: "4242" },
  note: "Leave it by the door.",
};
const records = Array.from({ length: 1000 }, (_, id) => ({
  id,
  name: `Record ${id}`,
  score: id * 0.37,
  active: id % 2 === 0,
  tags: ["stock", "autumn"],
}));

/** @typedef {{ label: string, name: string, input: object, calls: number, sign: string }} Case */

/** @type {Case[]} */
const CASES = [
  { label: "Two integers", name: "add", input: { a: 20, b: 22 }, calls: 10_000, sign: "42" },
  { label: "A nested order", name: "place_order", input: { order }, calls: 5000, sign: "Portsmouth" },
  { label: "1,000 records in", name: "import_records", input: { records }, calls: 60, sign: "184.8" },
  { label: "1,000 records out", name: "list_records", input: { count: 1000 }, calls: 100, sign: "Record 999" },
];

/** @typedef {{ execute(input: object, options: { signal: AbortSignal }): Promise<unknown> }} Tool */

const prices = Array.from({ length: 10_000 }, (_, index) => Math.sqrt(index));
const city = 'Größe und Gewicht werden am Hafen "geprüft", dann geht die Kiste an Bord.\n'.repeat(1300);

/** Inputs that suit JSON text least. They stand outside the mean. @type {Case[]} */
const HARD_CASES = [
  { label: "10,000 floats of 17 digits in", name: "total", input: { prices }, calls: 40, sign: "666616" },
  {
    label: "100 kB of text in and out",
    name: "place_order",
    input: { order: { ...order, address: { ...order.address, city } } },
    calls: 60,
    sign: "Hafen",
  },
];

/** Runs in the page, and gives microseconds per call. @param {Case} _ */
async function time({ name, input, calls, sign }) {
  /** @type {Tool} */
  const tool = Reflect.get(window, "tools")[name];
  // Chromium gives each call a signal of its own.
  const options = Array.from({ length: calls }, () => ({ signal: new AbortController().signal }));
  let text = "";
  const start = performance.now();
  for (const option of options) text = JSON.stringify(await tool.execute(input, option));
  const elapsed = performance.now() - start;
  if (!text.includes(sign)) throw new Error(`${name} answered ${text.slice(0, 200)}`);
  return (elapsed * 1000) / calls;
}

export async function run() {
  const rows = await withPages([await ours("ours"), await peer()], async ([mine, theirs]) => {
    await mine.page.evaluate(REGISTER.ours);
    await theirs.page.evaluate(REGISTER.peer);
    const measured = [];
    for (const it of [...CASES, ...HARD_CASES]) {
      const [us, them] = /** @type {[number[], number[]]} */ ([[], []]);
      for (let round = 0; round < ROUNDS; round++) {
        us.push(await mine.page.evaluate(time, it));
        them.push(await theirs.page.evaluate(time, it));
      }
      measured.push({ label: it.label, us: median(us), them: median(them) });
    }
    return measured;
  });
  const cells = rows.map(({ label, us, them }) => [label, us, them, them / us]);
  const mean = geometricMean(rows.slice(0, CASES.length).map(({ us, them }) => them / us));
  const head = ["Input", "Ours, µs", "webmcp-rs, µs", "Times faster"];
  table("A call in Chromium", head, cells.toSpliced(CASES.length, 0, ["Geometric mean of those", "", "", mean]));
}
