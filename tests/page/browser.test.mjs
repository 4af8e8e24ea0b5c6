// The bindings, unbundled, in Chromium's own WebMCP and under a strict Content-Security-Policy.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { launch } from "../support/browser.mjs";
import { buildFixture, failure } from "../support/page.mjs";
import { STRICT_CSP, serve } from "../support/serve.mjs";

const { dir } = await buildFixture();
const server = await serve(dir, { csp: STRICT_CSP });
const browser = await launch({ args: ["--js-flags=--expose-gc"] });
after(() => Promise.all([browser.close(), server.close()]));

async function open(t, path = "") {
  server.requests.length = 0;
  const tab = await browser.open(server.url + path);
  t.after(async () => {
    await tab.close();
    assert.deepEqual(tab.errors, []);
  });
  return {
    ...tab,
    run: (script, argument) => tab.page.evaluate(script, argument),
    call: async (name, input) => (await tab.callTool(name, input)).output,
    names: () => tab.page.evaluate(async () => (await document.modelContext.getTools()).map((tool) => tool.name)),
  };
}

describe("registering", () => {
  test("needs no wasm, and an agent then acts on the UI's state", async (t) => {
    const { run, call, waitForTool } = await open(t);
    await run(() => (window.notes = Notes.wasm()).register().ready);
    assert.equal((await waitForTool("list_notes")).annotations.readOnly, true);
    const fetched = server.requests.filter((path) => path.startsWith("/webmcp/")).toSorted();
    assert.deepEqual(fetched, [
      "/webmcp/load.js",
      "/webmcp/runtime/handle.js",
      "/webmcp/runtime/host.js",
      "/webmcp/runtime/register.js",
      "/webmcp/webmcp.js",
    ]);

    assert.deepEqual(await call("pin-note", { text: "a" }), { result: 1 });
    assert.equal(await run(() => notes.tools.pinNote({ text: "b" })), 2);
    assert.deepEqual(await call("pin-note", { text: "b" }), failure("b is already pinned."));
    assert.match((await call("clear", { keep: 0 })).content[0].text, /no way to ask/);
  });

  test("takes a subset, overrides and a signal", async (t) => {
    const { run, names } = await open(t);
    const [tool] = await run(async () => {
      window.controller = new AbortController();
      const overrides = { pinNote: { title: "Épingler", description: "Épingle une note." } };
      await Notes.wasm().register({ only: ["pinNote"], overrides, signal: controller.signal }).ready;
      return (await document.modelContext.getTools()).map(({ title, description }) => [title, description]);
    });
    assert.deepEqual([tool, await names()], [["Épingler", "Épingle une note."], ["pin-note"]]);
    await run(() => controller.abort());
    await run(() => Notes.wasm().register({ signal: controller.signal }).ready);
    assert.deepEqual(await names(), []);
    await assert.rejects(
      run(() => Notes.wasm().register({ only: ["pin-note"] })),
      /no tool "pin-note".*pinNote/,
    );
  });

  test("passes exposedTo to the host", async (t) => {
    const { run } = await open(t);
    const outcome = (origin) =>
      Notes.wasm()
        .register({ exposedTo: [origin] })
        .ready.then(
          () => "ok",
          (error) => error.name,
        );
    assert.equal(await run(outcome, "*"), "SecurityError");
    assert.equal(await run(outcome, "https://app.example"), "ok");
  });

  test("ends running calls on unregistering only if asked to", async (t) => {
    const { run, call, page } = await open(t);
    for (const [cancelOnUnregister, expected] of [
      [false, { result: 1 }],
      [["waitForNote"], failure("The call was cancelled.")],
    ]) {
      await run((cancels) => {
        window.notes = Notes.wasm();
        window.called = false;
        window.registration = notes.register({ cancelOnUnregister: cancels, onCall: () => (window.called = true) });
        return registration.ready;
      }, cancelOnUnregister);
      const waiting = call("wait_for_note", { seen: 0 });
      while (!(await page.evaluate(() => window.called))) await run(() => new Promise(requestAnimationFrame));
      await run(() => (registration.unregister(), notes.tools.pinNote({ text: "a" })));
      assert.deepEqual(await waiting, expected);
    }
  });
});

describe("running", () => {
  test("a download that fails is tried again", async (t) => {
    const { run, call, page } = await open(t);
    for (const pattern of ["**/*.wasm", "**/*.js"]) {
      await page.reload();
      await run(() => Notes.wasm().register().ready);
      await page.route(pattern, (route) => route.abort());
      assert.match((await call("list_notes")).content[0].text, /could not be loaded/);
      await page.waitForLoadState("networkidle");
      await page.unrouteAll({ behavior: "wait" });
      assert.deepEqual(await call("list_notes"), { result: [] });
    }
  });

  test("a worker that cannot start is an error, and is tried again", async (t) => {
    const { run, page } = await open(t);
    await page.context().route("**/webmcp/worker.js", (route) => route.abort(), { times: 1 });
    await assert.rejects(
      run(() => (window.notes = Notes.worker()).tools.listNotes()),
      /worker did not start/,
    );
    assert.deepEqual(await run(() => notes.tools.listNotes()), []);
  });

  test("an agent's cancel stops a worker, while the page goes on rendering", async (t) => {
    const { run, call, callTool } = await open(t);
    await run(async () => {
      window.faults = Faults.worker({ state: { notes: ["kept"] } });
      await faults.load();
      window.called = new Promise((onCall) => faults.register({ onCall }));
    });
    const controller = new AbortController();
    const spinning = callTool("spin", { ms: 1e9 }, { signal: controller.signal });
    await run(() => called.then(() => new Promise(requestAnimationFrame)));
    controller.abort();
    assert.equal((await spinning).status, "Canceled");
    assert.deepEqual(await call("pin_after", { ms: 0 }), { result: 2 });
  });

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
          await Promise.all([
            notes.tools.waitForNote({ seen: 0 }, { signal }),
            notes.execute("pinNote", { text: "a" }),
          ]);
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
});

describe("a form", () => {
  const ada = { name: "Ada", quantity: 2, gift: true, toppings: ["olives", "basil"], remark: "Hot" };

  test("is a tool with the definition's words", async (t) => {
    const { waitForTool, waitForNoTool, run } = await open(t, "form.html");
    const { description, inputSchema } = await waitForTool("order");
    assert.deepEqual([description, inputSchema.properties.quantity.description], ["Orders pizzas.", "How many."]);
    await run(async () => (await import("./form.js")).binding.unbind());
    await waitForNoTool("order");
    assert.doesNotMatch(await run(() => document.querySelector("form").outerHTML), /tool/);
  });

  test("takes a person's submit and an agent's to the same function", async (t) => {
    const { waitForTool, call, page } = await open(t, "form.html");
    await waitForTool("order");
    assert.deepEqual(await call("order", ada), ada);
    assert.deepEqual(JSON.parse(await page.textContent("output")), ada);

    const plain = { name: "Grace", quantity: 1, gift: false, toppings: [], remark: null };
    assert.deepEqual(await call("order", { name: "Grace", quantity: 1 }), plain);
    const refusal = (await call("order", { name: "Grace", quantity: 10 })).content[0].text;
    assert.match(refusal, /quantity/);

    await page.fill("[name=name]", "007");
    await page.fill("[name=quantity]", "3");
    await page.click("button");
    const shown = await page.textContent("output:has-text('007')");
    assert.deepEqual(JSON.parse(shown), { ...plain, name: "007", quantity: 3 });
  });

  test("sends a list with nothing ticked, where leaving it out would bring back a default", async (t) => {
    const { run } = await open(t);
    const sent = await run(async () => {
      document.body.innerHTML = `<form><input name="name" value="Ada"><input name="quantity" value="1">
        <input name="toppings" type="checkbox" value="basil"></form>`;
      const { Plain } = await import("./webmcp/webmcp.js");
      const { bindForm } = await import("./webmcp/form.js");
      const definitions = structuredClone(Plain.definitions);
      definitions.order.inputSchema.properties.toppings.default = ["basil"];
      return new Promise((resolve) => {
        bindForm(document.forms[0], { ...Plain.wasm(), definitions }, "order", { onResult: resolve });
        document.forms[0].requestSubmit();
      });
    });
    assert.deepEqual(sent.input.toppings, []);
  });

  test("of a tool that needs confirmation waits for the person's click", async (t) => {
    const { run, call, page, waitForTool } = await open(t);
    await run(async () => {
      document.body.innerHTML = '<form><input name="keep" type="number" required><button>Clear</button></form>';
      window.notes = Notes.wasm({ state: { notes: ["a", "b"] } });
      (await import("./webmcp/form.js")).bindForm(document.forms[0], notes, "clear");
    });
    await waitForTool("clear");
    const cleared = call("clear", { keep: 1 });
    while ((await page.inputValue("input")) !== "1") await run(() => new Promise(requestAnimationFrame));
    assert.deepEqual(await run(() => notes.tools.listNotes()), ["a", "b"]);
    await page.click("button");
    assert.deepEqual(await cleared, { result: null });
    assert.deepEqual(await run(() => notes.state.notes), ["a"]);
  });
});

test("remote() stays on the page's origin", async (t) => {
  const { run } = await open(t);
  const elsewhere = server.url.replace("127.0.0.1", "localhost");
  await assert.rejects(
    run((url) => Notes.remote(url).tools.pinNote({ text: "a" }), `${elsewhere}tools`),
    /not this page's origin/,
  );
  await assert.rejects(
    run(() => Notes.remote("tools").tools.pinNote({ text: "a" })),
    /status 404/,
  );
  assert.equal(server.requests.filter((path) => path === "/tools").length, 1);
});
