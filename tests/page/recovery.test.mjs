// After a panic or a stopped worker, the state is exactly what it was.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { begin, buildFixture, until } from "../support/page.mjs";

const { Exact, Faults, Notes, Opaque, Rows } = await (await buildFixture()).load();

const stopWorker = async ({ tools }) => {
  const { result, cancel } = await begin(tools.wreckSlowly);
  cancel();
  await assert.rejects(result, { kind: "cancelled", message: "The call was cancelled." });
};
const panic = ({ tools }) => assert.rejects(tools.wreck(), { kind: "panicked", message: "The tool panicked: wrecked" });

for (const [host, how, fail] of [
  ["wasm", "a panic", panic],
  ["worker", "a panic", panic],
  ["worker", "being stopped", stopWorker],
]) {
  describe(`${host}() after ${how}`, () => {
    test("has what JSON cannot hold, shared cells, and what read-only tools cached", async () => {
      const [exact, twin] = [Exact[host]({ onPanic() {} }), Exact[host]()];
      for (let row = 0; row < 3; row++) {
        await Promise.all([exact, twin].map(({ tools }) => tools.store({ row }).then(() => tools.show())));
        await fail(exact);
        assert.equal(await exact.tools.show(), await twin.tools.show());
      }
      assert.match(await exact.tools.show(), /\(2, 2\): inf.*Some\(None\).*value: 7 .*value: 7 /);
    });

    test("has what JavaScript answered, and repeats no side effect", async () => {
      const exact = Exact[host]({ onPanic() {} });
      const count = async () => Number(/\d+/.exec(await exact.tools.causeEffect()));
      const last = (await count(), await count());
      const effects = async () => /effects.*/.exec(await exact.tools.show())[0];
      const before = await effects();
      await fail(exact);
      assert.equal(await effects(), before);
      assert.ok(before.includes(`("effect ${last} ✓", [${last}, ${last}])`), before);
      // A new worker has new JavaScript.
      assert.equal(await count(), fail === stopWorker ? 1 : last + 1);
    });

    test("has writes from before and after the journal was replaced by an image", async () => {
      const exact = Exact[host]({ onPanic() {} });
      await Promise.all(Array.from({ length: 9000 }, () => exact.tools.grow({ bytes: 1000 })));
      await fail(exact);
      assert.equal(await exact.tools.grow({ bytes: 1 }), 9_000_001);
    });
  });
}

for (const host of ["wasm", "worker"]) {
  describe(`${host}()`, () => {
    test("keeps a JavaScript value through many panics", async () => {
      const exact = Exact[host]({ onPanic() {} });
      await exact.tools.keepToken();
      for (let round = 0; round < 20; round++) await panic(exact);
      assert.equal(await exact.tools.tokenName(), "kept");
    });

    test("says which tool panicked, and where", async () => {
      const panics = [];
      await panic(Exact[host]({ onPanic: (event) => panics.push(event) }));
      const [{ file, line, stack, ...rest }] = panics;
      assert.deepEqual(rest, { tool: "wreck", message: "The tool panicked: wrecked", stateLost: false });
      assert.ok(file.endsWith("exact.rs") && line > 50, `${file}:${line}`);
      assert.match(stack, /Strange.*wreck/);
    });

    test("names a lack of memory, and gives the memory back", async () => {
      const exact = Exact[host]({ onPanic() {} });
      await exact.tools.grow({ bytes: 5 });
      await assert.rejects(exact.tools.exhaust(), { kind: "panicked", message: /out of memory/ });
      assert.equal(await exact.tools.grow({ bytes: 1 << 24 }), 5 + (1 << 24));
    });

    test("calls made before a restart do not land in the new state", async () => {
      const notes = Notes[host]();
      const seen = [];
      notes.subscribe((state) => seen.push(state.notes.join("")));
      const writes = ["a", "b", "c"].map((text) => notes.tools.pinNote({ text }));
      const restarted = notes.restart({ state: { notes: ["other"] } });
      assert.deepEqual(await Promise.all([...writes, notes.tools.pinNote({ text: "d" })]), [1, 2, 3, 2]);
      await restarted;
      assert.deepEqual(notes.state.notes, ["other", "d"]);
      assert.ok(seen.includes("abc"), `${seen}`);
    });

    test("a long tool that yields shows progress, and says that it may have written when cancelled", async () => {
      const rows = Rows[host]();
      const { result, cancel } = await begin(rows.tools.append, { count: 1e9, text: "a" });
      setTimeout(cancel, 20);
      await assert.rejects(result, { kind: "cancelled", message: /may have made changes/ });
      assert.ok(rows.state.rows.length > 0);
    });
  });
}

describe("stopping a worker", () => {
  test("keeps a state that has no JSON form", async () => {
    const counter = Opaque.worker();
    await counter.tools.bump();
    const spin = await begin(counter.tools.spinForever);
    spin.cancel();
    await assert.rejects(spin.result, { kind: "cancelled" });
    assert.equal(await counter.tools.bump(), 2);
  });

  test("loses a state that uses a JavaScript value from before, and says so", async () => {
    const panics = [];
    const exact = Exact.worker({ onPanic: (event) => panics.push(event.stateLost) });
    await exact.tools.keepToken();
    await stopWorker(exact);
    await assert.rejects(exact.tools.tokenName(), { kind: "lost", message: /JavaScript value/ });
    await assert.rejects(exact.tools.show(), { kind: "lost" });
    await assert.rejects(exact.load(), { kind: "lost" });
    assert.deepEqual(panics, [true]);
    await exact.restart();
    assert.equal(await exact.tools.tokenName(), null);
  });

  test("loses a state whose tasks can no longer run, and says so", async () => {
    const panics = [];
    const exact = Exact.worker({ onPanic: (event) => panics.push(event.stateLost) });
    await exact.tools.spawn();
    await stopWorker(exact);
    await exact.tools.spawn().catch(() => {});
    await until(() => panics.includes(true));
    await assert.rejects(exact.tools.show(), { kind: "lost" });
  });

  test("survives a call that was waiting for a promise", async () => {
    const panics = [];
    const notes = Notes.worker({ onPanic: (event) => panics.push(event) });
    const faults = Faults.worker({ share: notes });
    const waiting = assert.rejects(faults.tools.pinAfter({ ms: 1e6 }), { kind: "interrupted" });
    await assert.rejects(faults.tools.spinBriefly(), { kind: "timeout" });
    await waiting;
    assert.deepEqual([await faults.tools.pinAfter({ ms: 1 }), panics], [1, []]);
  });

  test("is what a restart does to a call that never ends", async () => {
    const exact = Exact.worker();
    const stuck = await begin(exact.tools.wreckSlowly);
    await exact.restart();
    await assert.rejects(stuck.result, { kind: "interrupted" });
    assert.equal(await exact.tools.grow({ bytes: 1 }), 1);
  });
});
