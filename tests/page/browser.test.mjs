// The bindings, unbundled, in a browser's WebMCP and under a strict Content-Security-Policy.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { failure, fixtureSite, until } from "../support/page.mjs";
import { serve } from "../support/serve.mjs";

const { dir, server, open } = await fixtureSite();

describe("registering", () => {
  test("needs no wasm, and an agent then acts on the UI's state", async (t) => {
    const { run, call, waitForTool } = await open(t);
    await run(() => (window.notes = Notes.wasm()).register().ready);
    assert.equal((await waitForTool("list_notes")).annotations.readOnly, true);
    const fetched = server.requests.filter((path) => path.startsWith("/webmcp/")).toSorted();
    assert.deepEqual(fetched, [
      "/webmcp/load.js",
      "/webmcp/runtime/handle.js",
      "/webmcp/runtime/register.js",
      "/webmcp/webmcp.js",
    ]);

    assert.deepEqual(await call("pin-note", { text: "a" }), { result: 1 });
    assert.equal(await run(() => notes.tools.pinNote({ text: "b" })), 2);
    assert.deepEqual(await call("pin-note", { text: "b" }), failure("b is already pinned."));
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

  test("offers two states of one toolset under prefixes", async (t) => {
    const { run, call, names } = await open(t);
    await run(async () => {
      window.heard = [];
      const onCall = ({ key, name }) => heard.push(key, name);
      for (const side of ["left", "right"])
        await Notes.worker({ state: { notes: [side] } }).register({ prefix: `${side}_`, only: ["listNotes"], onCall })
          .ready;
    });
    assert.deepEqual(await names(), ["left_list_notes", "right_list_notes"]);
    assert.deepEqual(await call("right_list_notes"), { result: ["right"] });
    assert.deepEqual(await run(() => heard), ["listNotes", "right_list_notes"]);
  });

  test("again touches only the tools that change, and no running call", async (t) => {
    const { run, call, page } = await open(t);
    await run(async () => {
      const { registerTool } = document.modelContext;
      window.added = [];
      document.modelContext.registerTool = (...all) => (
        added.push(all[0].name),
        registerTool.apply(document.modelContext, all)
      );
      window.notes = Notes.wasm();
      const only = ["pinNote", "waitForNote", "clear"];
      window.registration = notes.register({ only, cancelOnUnregister: true, onCall: () => (window.called = true) });
      await registration.ready;
      window.held = (await document.modelContext.getTools()).find(({ name }) => name === "pin-note");
    });
    const waiting = call("wait_for_note", { seen: 0 });
    while (!(await page.evaluate(() => window.called))) await run(() => new Promise(requestAnimationFrame));
    const seen = await run(async () => {
      added.length = 0;
      const overrides = { waitForNote: { description: "New words." } };
      await registration.update({ only: ["pinNote", "waitForNote", "listNotes"], overrides, cancelOnUnregister: true });
      const listed = (await document.modelContext.getTools()).map(({ description }) => description);
      return [added, listed, await document.modelContext.executeTool(held, { text: "a" })];
    });
    assert.deepEqual(seen, [
      ["wait_for_note", "list_notes"],
      ["Lists the notes.", "Pins a note, and says how many there are.", "New words."],
      '{"result":1}',
    ]);
    assert.deepEqual(await waiting, { result: 1 });
  });

  /** Makes the host note what it is given, and refuse a tool whose JSON has `word`. */
  const spy = (word) => {
    const host = document.modelContext;
    const { registerTool } = host;
    window.given = {};
    host.registerTool = async (tool, options) => {
      if (word && JSON.stringify(tool).includes(word)) throw new TypeError(`No ${word}`);
      given[tool.name] = JSON.parse(JSON.stringify(tool));
      return registerTool.call(host, tool, options);
    };
  };

  test("gives an output schema that a result and a failure fit, and nothing else", async (t) => {
    const { run, call } = await open(t);
    await run(spy);
    await run(() => Plain.wasm().register().ready);
    for (const [name, input] of [
      ["count", { to: 1 }],
      ["order", { name: "Ada", quantity: 1, toppings: ["basil"] }],
    ]) {
      const fits = new Ajv({ strict: false }).compile(await run((key) => given[key].outputSchema, name));
      const [result, failed] = [await call(name, input), await call(name, {})];
      assert.deepEqual([result.isError, failed.isError], [undefined, true]);
      assert.deepEqual(
        [result, failed, {}, { result: "1" }].map((it) => fits(it)),
        [true, true, false, false],
      );
    }
  });

  test("keeps the others on offer when the host refuses one schema", async (t) => {
    const { run, names } = await open(t);
    await run(spy, '"format"');
    const told = await run(() =>
      Plain.wasm()
        .register()
        .ready.catch(({ message, refused }) => [message, refused]),
    );
    assert.deepEqual(told, ['The browser refused to register:\n- book: No "format"', ["book"]]);
    assert.deepEqual(await names(), ["count", "echo", "order", "to_string"]);
  });

  test("leaves out an output schema that the host refuses", async (t) => {
    const { run } = await open(t);
    await run(spy, "anyOf");
    const tool = await run(() =>
      Notes.wasm()
        .register()
        .ready.then(() => given.list_notes),
    );
    assert.deepEqual([tool.name, tool.outputSchema], ["list_notes", undefined]);
  });

  test("late tells the host to wait until the tools are there", async (t) => {
    const { run, page } = await open(t);
    await page.route("**/tools", (route) => route.fulfill({ json: { result: { list_notes: {} } } }));
    const listed = await run(async () => {
      let awaited;
      document.modelContext.waitForToolsUntil = (promise) => (awaited = promise);
      Notes.remote("tools").register();
      await awaited;
      return (await document.modelContext.getTools()).map(({ name }) => name);
    });
    assert.deepEqual(listed, ["list_notes"]);
  });

  test("without the permission says so once, and does not reject", async (t) => {
    const inner = await serve(dir);
    const frames = [`<iframe src="${inner.url}"></iframe>`, `<iframe src="${inner.url}" allow="tools"></iframe>`];
    const outer = await serve(dir, { files: { "/index.html": frames.join("") } });
    t.after(() => Promise.all([inner.close(), outer.close()]));
    const { page } = await open(t, outer.url);
    const warnings = [];
    page.on("console", (message) => message.text().includes("webmcp-tool") && warnings.push(message.text()));
    const outcomes = [];
    for (const frame of await page.locator("iframe").elementHandles()) {
      const registerTwo = async () => {
        const both = [Notes.wasm().register(), Plain.wasm().register()];
        await Promise.all(both.map(({ ready }) => ready));
        return both.map(({ supported }) => supported);
      };
      outcomes.push(...(await (await frame.contentFrame()).evaluate(registerTwo)));
    }
    assert.deepEqual(outcomes, [false, false, true, true]);
    assert.equal(warnings.length, 1);
    assert.match(warnings[0], /allow="tools"/);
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

test("remote() names allow_origin when another origin gives no answer, and only then", async (t) => {
  const site = await serve(dir, { intercept: ({ method }, response) => method === "POST" && response.destroy() });
  t.after(() => site.close());
  const { run } = await open(t);
  const message = async (url) => (await Notes.remote(url, { crossOrigin: true }).try.listNotes()).error.message;
  assert.equal(
    await run(message, site.url),
    `The server did not answer, or it lacks \`.allow_origin("${new URL(server.url).origin}")\`.`,
  );
  assert.equal(await (await open(t, site.url)).run(message, site.url), "The server did not answer.");
});

describe("before the code for calls has arrived", () => {
  /** A tab whose request for that code gets `respond`, in place of the file. */
  async function without(t, respond) {
    const intercept = ({ url }, response) => url.endsWith("/dispatch.js") && (respond(response), true);
    const site = await serve(dir, { intercept });
    t.after(() => site.close());
    return open(t, site.url);
  }

  test("a call keeps its place and the arguments that it was given", async (t) => {
    const { run } = await open(t);
    const notes = await run(() => {
      const [handle, input] = [Notes.wasm(), { text: "a" }];
      handle.execute("pinNote", input);
      input.text = "b";
      handle.tools.pinNote(input);
      input.text = "c";
      return handle.tools.listNotes();
    });
    assert.deepEqual(notes, ["a", "b"]);
  });

  test("cancelling or disposing ends it at once", async (t) => {
    const { run } = await without(t, () => {});
    const kinds = await run(() => {
      const [first, second, controller] = [Notes.wasm(), Notes.wasm(), new AbortController()];
      const calls = [first.try.listNotes({}, { signal: controller.signal }), second.try.listNotes()];
      controller.abort();
      second.dispose();
      return Promise.all(calls.map(async (call) => (await call).error.kind));
    });
    assert.deepEqual(kinds, ["cancelled", "cancelled"]);
  });

  test("a failure to fetch it reaches the agent and onResult", async (t) => {
    const { run } = await without(t, (response) => response.writeHead(503).end());
    const [text, kind] = await run(async () => {
      let heard;
      const { content } = await Notes.wasm().execute("listNotes", {}, { onResult: (result) => (heard = result) });
      return [content[0].text, heard.error.kind];
    });
    assert.match(text, /^The tools could not be loaded: /);
    assert.equal(kind, "unavailable");
  });
});

test("remote() calls that wait leave a connection for the write that ends them", async (t) => {
  let [waiting, isWritten] = [[], false];
  const backend = await serve(dir, {
    intercept({ method, headers }, response) {
      if (method !== "POST") return false;
      isWritten ||= headers["webmcp-tool"] === "pin-note";
      waiting.push(response);
      if (isWritten) for (const each of waiting.splice(0)) each.end('{"result":1}');
      return true;
    },
  });
  t.after(() => backend.close());
  const { run } = await open(t, backend.url);
  await run(() => {
    const [notes, plain] = [Notes.remote("tools").tools, Plain.remote("tools").tools];
    const reads = [...Array(8).fill(notes.waitForNote), notes.listNotes, plain.count, plain.echo];
    window.controller = new AbortController();
    window.calls = reads.map((read) => read({}));
    window.dropped = notes.waitForNote({}, { signal: controller.signal }).catch((error) => error.kind);
  });
  await until(() => waiting.length >= 5);
  assert.equal(await run(() => (controller.abort(), dropped)), "cancelled");
  const answers = await run(() => Promise.all([...calls, Notes.remote("tools").tools.pinNote({ text: "a" })]));
  assert.deepEqual(answers, Array(12).fill(1));
});
