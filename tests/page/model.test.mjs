// Seeded mixes of writes, panics, cancellations and restarts, against a plain list.
import assert from "node:assert/strict";
import { test } from "node:test";
import { buildFixture } from "../support/page.mjs";

const { Book, Faults, Notes, Rows, load } = await (await buildFixture()).load();
const { Workbook } = await load({ onPanic() {} });

/** Each gives its moves, and a way to read the list. A move that `adds` appends its text. */
const subjects = {
  "wasm()": () => notesOn("wasm"),
  "worker()": () => notesOn("worker"),
  "wasm() with async writes": () => rowsOn("wasm"),
  "worker() with async writes": () => rowsOn("worker"),
  "of()"() {
    const object = new Workbook([]);
    const { tools } = Book.of(object);
    const moves = [
      { adds: true, run: (options, text) => tools.addCell({ text }, options) },
      { adds: true, run: async (_, text) => object.addCell(text) },
      { adds: true, run: async (_, text) => object.add_bytes(new TextEncoder().encode(text)) },
      { run: (options) => tools.waitForCell({ seen: 1e6 }, options) },
      { isRare: true, run: (options) => tools.wreck({}, options) },
      { isRare: true, run: async () => object.cell(1e6) },
    ];
    return { moves, read: async () => (await tools.cells(), object.cells()) };
  },
};

function notesOn(host) {
  const notes = Notes[host]({ onPanic() {} });
  const faults = Faults[host]({ share: notes });
  notes.subscribe(() => {});
  const moves = [
    { adds: true, run: (options, text) => notes.tools.pinNote({ text }, options) },
    { adds: true, text: "spun", run: (options) => faults.tools.spin({ ms: 2 }, options) },
    { run: (options) => notes.tools.waitForNote({ seen: 1e6 }, options) },
    { run: (options) => faults.tools.churn({}, options) },
    { isRare: true, run: (options) => faults.tools.pinThenPanic({}, options) },
    { isRare: true, run: (options) => faults.tools.overflow({}, options) },
    { isRare: true, restarts: true, run: () => notes.restart() },
    ...(host === "worker" ? [{ isRarest: true, run: (options) => faults.tools.spinBriefly({}, options) }] : []),
  ];
  async function read() {
    const listed = await notes.tools.listNotes();
    assert.deepEqual(notes.state.notes, listed);
    return listed;
  }
  return { moves, read };
}

function rowsOn(host) {
  const rows = Rows[host]({ onPanic() {} });
  const moves = [
    { adds: true, run: (options, text) => rows.tools.append({ count: 1, text }, options) },
    { adds: true, run: (options, text) => rows.tools.insert({ at: 0, text }, options) },
    { isRare: true, run: (options) => rows.tools.insert({ at: 1e6, text: "" }, options) },
    { isRare: true, restarts: true, run: () => rows.restart() },
  ];
  return { moves, read: async () => (await rows.tools.range({ from: 0, count: 1e6 })).map((row) => row.text) };
}

for (const [name, make] of Object.entries(subjects)) {
  test(`${name} holds exactly the writes that it acknowledged`, async () => {
    let seed = Number(process.env.MODEL_SEED ?? 7);
    const random = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;
    const { moves, read } = make();
    const kinds = new Set();
    let model = [];
    for (let round = 0; round < 12; round++) {
      const made = [];
      for (let turn = 0; turn < 30; turn++) {
        const move = moves[random(moves.length)];
        if ((move.isRare && random(3)) || (move.isRarest && random(12))) continue;
        const [controller, text] = [new AbortController(), move.text ?? `${round}.${turn} ✓`];
        const failure = move.run({ signal: controller.signal }, text).then(
          () => undefined,
          (error) => error,
        );
        made.push({ move, text, controller, failure });
        if (random(2)) made.at(-1 - random(3))?.controller.abort();
        if (!random(3)) await new Promise((resolve) => setTimeout(resolve));
      }
      for (const { controller } of made) controller.abort();
      let unsure = [];
      for (const { move, text, failure } of made) {
        const error = await failure;
        kinds.add(error?.kind);
        if (move.restarts) [model, unsure] = [[], []];
        else if (move.adds && !error) model.push(text);
        else if (move.adds && /may have made changes/.test(error.message)) unsure.push(text);
      }
      const held = await read();
      model.push(...unsure.filter((text) => held.includes(text)));
      assert.deepEqual(held.toSorted(), model.toSorted(), `round ${round}`);
    }
    assert.ok(kinds.has("cancelled") && kinds.has("panicked") && !kinds.has("lost"), `${[...kinds]}`);
  });
}
