// An agent's call, what crosses the boundary, and loading.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { buildFixture, failure } from "../support/page.mjs";

const { dir, load } = await buildFixture();
const { Notes, Plain } = await load();
const read = (path) => readFileSync(join(dir, "webmcp", path));

describe("an agent's call", () => {
  const open = () => Notes.wasm({ state: { notes: ["a", "b"] } });

  test("is checked, confirmed, announced, run and shown, in that order", async () => {
    const notes = open();
    const steps = [];
    const step = (name) => async (event) => {
      await new Promise((resolve) => setTimeout(resolve));
      return steps.push([name, event.input, notes.state.notes.length]) > 0;
    };
    const hooks = { confirm: step("confirm"), onCall: step("onCall"), onResult: step("onResult") };
    assert.deepEqual(await notes.execute("clear", { keep: "1" }, hooks), { result: null });
    assert.deepEqual(steps, [
      ["confirm", { keep: 1 }, 2],
      ["onCall", { keep: 1 }, 2],
      ["onResult", { keep: 1 }, 1],
    ]);
  });

  test("with wrong arguments bothers nobody", async () => {
    const results = [];
    const hooks = { confirm: assert.fail, onCall: assert.fail, onResult: (result) => results.push(result) };
    const answer = await open().execute("clear", { keep: -1 }, hooks);
    assert.match(answer.content[0].text, /keep/);
    assert.deepEqual(
      results.map(({ key, ok, error }) => [key, ok, error.message]),
      [["clear", false, answer.content[0].text]],
    );
  });

  test("that needs confirmation runs only on a yes", async () => {
    const notes = open();
    const clear = (options) => notes.execute("clear", { keep: 0 }, options);
    const nobody =
      "This tool needs the person's confirmation, and there is no way to ask them here, so it did not run.";
    assert.deepEqual(await clear(), failure(nobody));
    for (const reply of [false, undefined, "no"]) {
      assert.deepEqual(
        await clear({ confirm: () => reply }),
        failure("The person declined this call, so the tool did not run."),
      );
    }

    const controller = new AbortController();
    const late = (_, { signal }) =>
      new Promise((resolve) => {
        signal.addEventListener("abort", () => resolve(true));
        controller.abort();
      });
    assert.deepEqual(await clear({ confirm: late, signal: controller.signal }), failure("The call was cancelled."));
    assert.deepEqual(await notes.tools.listNotes(), ["a", "b"]);

    await notes.tools.clear({ keep: 0 });
    assert.deepEqual(notes.state.notes, []);
  });

  test("is stopped by a throwing onCall, but not undone by a throwing onResult or listener", async (t) => {
    const logged = t.mock.method(console, "error", () => {});
    const notes = open();
    const refuse = () => assert.fail("Not now.");
    assert.deepEqual(await notes.execute("pinNote", { text: "c" }, { onCall: refuse }), failure("Not now."));
    notes.subscribe(refuse);
    assert.deepEqual(await notes.execute("pinNote", { text: "c" }, { onResult: refuse }), { result: 3 });
    assert.equal(logged.mock.callCount(), 2);
  });

  test("to no such tool is a failure too", async () => {
    assert.match((await open().execute("nothing")).content[0].text, /no tool "nothing"/);
  });

  test("gets an object as it is", async () => {
    const order = { name: "Ada", quantity: 1, gift: false, toppings: [], remark: null };
    assert.deepEqual(await Plain.wasm().execute("order", order), order);
  });
});

describe("arguments", () => {
  const { tools, definitions } = Plain.wasm();

  test("arrive unchanged", async () => {
    const texts = ["", "\uFEFFmarked", "null {}", "é", "\u0161", "😀".repeat(3000), "é".repeat(70_000), "short"];
    for (const text of texts) assert.equal(await tools.toString({ text }), text);
    const value = { list: [null, {}, 0.1], absent: undefined, when: new Date(0) };
    assert.deepEqual(await tools.echo({ value }), JSON.parse(JSON.stringify(value)));
  });

  test("that JSON would change are refused, with their path", async () => {
    const cycle = {};
    cycle.self = cycle;
    let deep = [];
    for (let depth = 0; depth < 100_000; depth++) deep = [deep];
    for (const [value, message] of [
      [{ a: [1, NaN] }, /value\.a\[1\].*NaN/],
      [-Infinity, /value.*-Infinity/],
      [new Map([[1, 2]]), /value.*Map/],
      [[new Set([1])], /value\[0\].*Set/],
      [[undefined], /value\[0\].*undefined/],
      [new Date(NaN), /value/],
      [{ big: 1n }, /value\.big.*bigint/],
      [{ text: "ok", act() {} }, /value\.act.*function/],
      [cycle, /value\.self.*circular/],
      [deep, /value\[0\].*deep/],
    ]) {
      await assert.rejects(tools.echo({ value }), { name: "ToolError", message });
    }
  });

  test("past the size limit are refused, in any script", async () => {
    for (const text of ["a".repeat(20 << 20), "日".repeat(3 << 20)]) {
      await assert.rejects(tools.toString({ text }), { kind: "invalid", message: /bytes|large/ });
    }
    assert.equal(await tools.toString({ text: "next" }), "next");
  });

  test("and definitions keep any name or text", async () => {
    const manifest = JSON.parse(read("webmcp.json"));
    assert.deepEqual(
      definitions.echo,
      manifest.tools.find((tool) => tool.name === "echo"),
    );
    assert.ok(Object.hasOwn(definitions.echo.inputSchema.properties, "__proto__"));
    assert.equal(await tools.echo(JSON.parse('{"value":0,"__proto__":7}')), 7);
  });
});

describe("loading", () => {
  test("that fails is an error for that call, and is tried again", async () => {
    let attempts = 0;
    const module = () => (attempts++ ? read("tools.wasm") : new Response("", { status: 503 }));
    const notes = Notes.wasm({ module });
    await assert.rejects(notes.tools.listNotes(), { kind: "unavailable", message: /could not be loaded.*503/ });
    assert.deepEqual(await notes.tools.listNotes(), []);
    await Notes.wasm({ module }).load();
    assert.equal(attempts, 2);
  });

  for (const host of ["wasm", "worker"]) {
    test(`another build's wasm fails loudly in ${host}(), and is not kept`, async () => {
      const stale = read("tools.wasm");
      stale[stale.lastIndexOf("webmcp:Notes") + "webmcp:Notes".length] ^= 1;
      const copies = [stale, read("tools.wasm")];
      const notes = Notes[host]({ module: () => copies.shift() });
      await assert.rejects(notes.tools.listNotes(), /Notes are from different builds/);
      assert.deepEqual(await notes.tools.listNotes(), []);
    });
  }

  test("the runtime stays small", () => {
    const size = (...paths) => paths.reduce((sum, path) => sum + gzipSync(read(path)).length, 0);
    const runtime = (...names) => size(...names.map((name) => `runtime/${name}.js`));
    assert.ok(size("load.js") + runtime("handle", "register") < 7400);
    assert.ok(runtime("dispatch", "call", "host", "scheduler", "task", "instance", "journal", "wasm") < 13_400);
  });
});
