// Long runs in Chromium leave no garbage behind.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fixtureSite } from "../support/page.mjs";

const { open } = await fixtureSite();

test("the state survives thousands of panics, even if the errors are kept", async (t) => {
  const { run } = await open(t);
  const outcome = await run(async () => {
    const notes = Notes.wasm({ onPanic() {} });
    const { tools } = Faults.wasm({ share: notes, onPanic() {} });
    window.alive = 0;
    window.collected = new FinalizationRegistry(() => window.alive--);
    const { instantiate } = WebAssembly;
    WebAssembly.instantiate = async (...args) => {
      const instance = await instantiate(...args);
      window.alive++;
      collected.register(instance.exports.memory);
      return instance;
    };
    window.errors = [];
    for (let round = 0; round < 3000; round++) {
      if (round % 100 === 0) await notes.tools.pinNote({ text: `${round}` });
      const fault = round % 100 === 1 ? tools.overflow : round % 2 ? tools.pinThenThrow : tools.pinThenPanic;
      await fault().catch((error) => errors.push(error));
    }
    const count = (await notes.tools.listNotes()).length;
    for (let tries = 0; tries < 20 && window.alive >= 10; tries++) await gc({ type: "major", execution: "async" });
    return { count, alive: window.alive, panics: errors.filter((error) => error.kind === "panicked").length };
  });
  assert.deepEqual([outcome.count, outcome.panics], [30, 3000]);
  assert.ok(outcome.alive < 10, `${outcome.alive} instances are alive`);
});

test("memory is flat over 100,000 calls", async (t) => {
  const { run, cdp } = await open(t);
  await run(() => {
    const { instantiate } = WebAssembly;
    WebAssembly.instantiate = async (...args) => (window.instance = await instantiate(...args));
    window.notes = Notes.wasm();
  });
  async function bytesAfter(calls) {
    const wasm = await run(async (count) => {
      const { signal } = new AbortController();
      for (let done = 0; done < count; done += 3) {
        await Promise.all([notes.tools.waitForNote({ seen: 0 }, { signal }), notes.execute("pinNote", { text: "a" })]);
        await notes.tools.clear({ keep: 0 });
      }
      return instance.exports.memory.buffer.byteLength;
    }, calls);
    await cdp.send("HeapProfiler.collectGarbage");
    return wasm + (await cdp.send("Runtime.getHeapUsage")).usedSize;
  }
  // The journal fills and empties as calls go on, so the low points are compared.
  async function leastAfter(calls) {
    let least = await bytesAfter(calls);
    for (let sample = 0; sample < 20; sample++) least = Math.min(least, await bytesAfter(300));
    return least;
  }
  const warm = await leastAfter(3000);
  const growth = (await leastAfter(100_000)) - warm;
  assert.ok(growth < 300_000, `memory grew by ${growth} bytes`);
});
