// How the page hears of writes: `onChange`, `state`, `subscribe` and live queries.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { reuse } from "../../runtime/js/reuse.js";
import { buildFixture, until } from "../support/page.mjs";

const { Faults, Notes, Opaque, Rows, Screen } = await (await buildFixture()).load();

const table = (host, texts = ["a", "b", "c", "d"]) =>
  Rows[host]({ state: { rows: texts.map((text) => ({ text })) }, onPanic() {} });

for (const host of ["wasm", "worker"]) {
  describe(`${host}()`, () => {
    test("a state of any type tells of its writes, and not of reads or of what was undone", async () => {
      const counter = Opaque[host]({ onPanic() {} });
      const heard = [];
      const stop = counter.onChange(() => heard.push("change"));
      counter.subscribe((state) => heard.push(state));
      await counter.tools.peek();
      await assert.rejects(counter.tools.crash());
      assert.deepEqual(heard, []);
      await counter.tools.bump();
      assert.deepEqual(heard, ["change", undefined]);
      stop();
      await counter.tools.bump();
      assert.deepEqual(heard, ["change", undefined, undefined]);
    });

    test("parts that did not change keep their identity, although they have moved", async () => {
      const rows = table(host);
      await rows.load();
      const before = rows.state;
      await rows.tools.invert({ number: 2 });
      assert.ok(rows.state !== before && rows.state.rows === before.rows);
      await Promise.all([1, 4].map((at) => rows.tools.insert({ at, text: "new" })));
      assert.deepEqual(
        rows.state.rows.map((row) => before.rows.indexOf(row)),
        [0, -1, 1, 2, -1, 3],
      );
    });

    test("a state that JSON would change cannot be read, until it is mended", async () => {
      const rows = table(host);
      const [scales, errors] = [[], []];
      rows.subscribe((state) => scales.push(state.scale), { onError: (error) => errors.push(error.message) });
      await rows.tools.invert({ number: 0 });
      assert.throws(() => rows.state, /state\.scale.*Option/s);
      await rows.tools.invert({ number: 4 });
      assert.deepEqual([scales, errors.length], [[0, 0.25], 1]);
      await rows.tools.number({ bit: 60 });
      assert.throws(() => rows.state, /state\.id.*AsString/s);
    });

    test("a burst of writes is announced once, before its calls return", async () => {
      const rows = table(host, []);
      await rows.load();
      const lengths = [];
      rows.subscribe((state) => lengths.push(state.rows.length));
      const insert = () => rows.tools.insert({ at: 0, text: "a" }).then((count) => lengths.at(-1) >= count);
      assert.ok((await Promise.all(Array.from({ length: 50 }, insert))).every(Boolean));
      // A worker's answers wait only so long for the rest.
      assert.ok(lengths.at(-1) === 50 && lengths.length <= (host === "wasm" ? 1 : 10), `${lengths}`);
    });

    test("a live query hears only of results that differ", async () => {
      const rows = table(host);
      const seen = [];
      const stop = rows.watch("range", { from: 0, count: 2 }, (range) => seen.push(range));
      await until(() => seen.length === 1);
      await rows.tools.insert({ at: 3, text: "outside" });
      await rows.tools.insert({ at: 1, text: "inside" });
      await until(() => seen.length > 1);
      assert.deepEqual(seen[1], [{ text: "a" }, { text: "inside" }]);
      assert.equal(seen[1][0], seen[0][0]);
      await rows.restart({ state: {} });
      await until(() => seen.length > 2);
      stop();
      await rows.tools.insert({ at: 0, text: "late" });
      await rows.tools.range({ from: 0, count: 1 });
      assert.deepEqual(seen.slice(2), [[]]);
      assert.throws(() => rows.watch("insert", {}, assert.fail), /not read-only/);
    });

    test("a live query reports its failure, and recovers", async () => {
      const rows = table(host, []);
      const seen = [];
      rows.watch("range", { from: 1, count: 1 }, (range) => seen.push(range), { onError: (it) => seen.push(it.kind) });
      await until(() => seen.length === 1);
      await rows.tools.insert({ at: 0, text: "a" });
      await until(() => seen.length === 2);
      assert.deepEqual(seen, ["panicked", []]);
    });

    test("the last state can still be read once the handle is disposed of", async () => {
      const rows = table(host, []);
      await rows.tools.insert({ at: 0, text: "a" });
      rows.dispose();
      assert.deepEqual(rows.state.rows, [{ text: "a" }]);
    });

    test("a write through another toolset, or by a handler, is heard", async () => {
      const notes = Notes[host]();
      const screen = Screen[host]({ handlers: { highlight: () => true } });
      let changes = 0;
      for (const handle of [notes, screen]) handle.onChange(() => changes++);
      await Faults[host]({ share: notes }).tools.pinAfter({ ms: 1 });
      await screen.tools.highlight({ index: 1 });
      assert.equal(changes, 2);
    });
  });
}

test("the state is serialised only when it is read", async () => {
  const rows = table("wasm");
  rows.onChange(() => {});
  rows.watch("range", { from: 0, count: 1 }, () => {});
  await rows.tools.insert({ at: 0, text: "a" });
  assert.equal(await rows.tools.timesSerialised(), 0);
  assert.equal(rows.state, rows.state);
  assert.equal(await rows.tools.timesSerialised(), 1);
});

test("the state can be read from inside a tool, as it was before", async (t) => {
  const notes = Notes.wasm();
  await notes.tools.pinNote({ text: "a" });
  let inside;
  globalThis.onNotify = () => (inside = notes.state.notes);
  t.after(() => delete globalThis.onNotify);
  await Faults.wasm({ share: notes }).tools.pinAndNotify();
  assert.deepEqual([inside, notes.state.notes], [["a"], ["a", "notified"]]);
});

test("reusing parts changes no value, and keeps each row that is still there", () => {
  let seed = 3;
  const random = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;
  const list = (make) => Array.from({ length: random(5) }, make);
  const any = (depth) =>
    [
      () => random(3),
      () => null,
      () => list(() => any(depth - 1)),
      () => ({ [["a", "__proto__"][random(2)]]: any(depth - 1) }),
    ][random(depth ? 4 : 2)]();
  for (let round = 0; round < 3000; round++) {
    const [old, fresh] = [any(3), any(3)].map((value) => JSON.stringify(value));
    const before = JSON.parse(old);
    assert.deepEqual(
      [reuse(before, JSON.parse(fresh)), before].map((it) => JSON.stringify(it)),
      [fresh, old],
    );
    assert.equal(reuse(before, JSON.parse(old)), before);

    const [rows, next] = [0, 1].map(() => [...new Set(list(() => random(6)))].map((id) => ({ id })));
    for (const row of reuse(rows, next)) assert.equal(row, rows.find(({ id }) => id === row.id) ?? row);
  }
});
