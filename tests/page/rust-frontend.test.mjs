// The feature `page` in a plain wasm app: tests/fixtures/rust-page.
import assert from "node:assert/strict";
import { after, afterEach, before, describe, test } from "node:test";
import { bindgen, WASM } from "../support/bindgen.mjs";
import { launch } from "../support/browser.mjs";
import { run, webmcp } from "../support/cli.mjs";
import { folder } from "../support/project.mjs";
import { serve } from "../support/serve.mjs";

const files = {
  "/index.html": `<script type="module" src="main.js"></script>`,
  "/main.js": `
    import init, * as app from "./module.js";
    globalThis.notes = [];
    globalThis.note = (event) => notes.push(event);
    globalThis.loaded = init().then(() => (globalThis.app = app));`,
};

const failure = (text) => ({ content: [{ type: "text", text }], isError: true });
const CANCELLED = failure("The call was cancelled.");
const STARTED = " The tool had started, so it may have made changes. Check before calling it again.";
const DECLINED = failure("The person declined this call, so the tool did not run.");

let browser, site, tab;

before(async () => {
  const bindings = folder();
  await webmcp(["build", "--package", "rust-page-fixture", "--out-dir", bindings]);
  await run("cargo", ["rustc", "--package", "rust-page-fixture", "--lib", "--crate-type", "cdylib", "--target", WASM]);
  site = await serve(await bindgen("rust_page_fixture"), { files, mounts: { "/webmcp/": bindings } });
  browser = await launch();
});
after(() => Promise.all([browser?.close(), site?.close()]));
afterEach(() => tab?.close());

async function open(options, on = browser) {
  tab = await on.open(site.url, options);
  await tab.page.evaluate(() => loaded.then(() => {}));
}

const app = (name, ...args) => tab.page.evaluate(([key, values]) => globalThis.app[key](...values), [name, args]);
const call = async (name, input, options) => (await tab.callTool(name, input, options)).output;
const notes = () => tab.page.evaluate(() => globalThis.notes);

const noted = (event, times = 1) =>
  tab.page.waitForFunction(
    ([text, count]) => globalThis.notes.filter((it) => it === text).length >= count,
    [event, times],
  );

/** Resolves once another registration has the tool `add`. */
function toolsChange() {
  const old = tab.listTools().find(({ name }) => name === "add");
  return tab.until("a new add", () => tab.listTools().some((tool) => tool.name === "add" && tool !== old));
}

async function mount(settings = "") {
  await open();
  await app("mount", settings);
  await tab.waitForTool("explode_later");
}

/** A host that keeps the tools in `globalThis.hosted`, so that a test can choose `execute`'s second argument. */
const fakeHost = (page) =>
  page.addInitScript(() => {
    globalThis.hosted = {};
    const registerTool = async (tool, options) => void (hosted[tool.name] = { ...tool, options });
    Object.defineProperty(document, "modelContext", { value: { registerTool } });
  });

async function mountOnFakeHost(settings = "") {
  await open({ before: fakeHost });
  await app("mount", settings);
  await tab.page.waitForFunction(() => "add" in hosted);
}

describe("registration", () => {
  test("gives what the generated bindings give, panics included", async () => {
    async function session() {
      await tab.waitForTool("explode_later");
      const listed = tab.listTools().filter(({ name }) => name !== "highlight");
      const heard = [
        listed.map(({ name, description, inputSchema, annotations }) => [name, description, inputSchema, annotations]),
      ];
      const calls = [
        ["add", { step: 2 }],
        ["add", { step: "3" }],
        ["add", { step: 10 }],
        ["add", {}],
        ["count_to", { last: 2 }],
      ];
      for (const [name, input] of [...calls, ["hurry"], ["reset", { to: -1 }]]) heard.push(await call(name, input));
      const asking = call("reset", { to: 1 });
      await tab.page.getByRole("button", { name: "Decline" }).click();
      heard.push(await asking);
      heard.push(await call("spell", { word: "Éλ😀" }), await call("spell", { word: "Él😀" }));
      const pending = call("wait");
      await noted("waiting", 2);
      return [...heard, await call("explode"), await pending];
    }
    await mount();
    const fromRust = await session();
    await tab.close();
    await open();
    await tab.page.evaluate(async () => void (await import("./webmcp/webmcp.js")).Bench.wasm().register());

    assert.deepEqual(fromRust, await session());
    assert.deepEqual(fromRust[2], { result: 5 });
    assert.deepEqual(fromRust[6], failure(`The tool did not finish within 20 ms.${STARTED}`));
    assert.deepEqual(fromRust[8], DECLINED);
    assert.deepEqual([fromRust[9], fromRust[10].isError], [{ result: "Éλ😀" }, true]);
    assert.deepEqual(fromRust.slice(-2), [
      failure("The tool panicked: boom at 2"),
      failure(`The call was interrupted because another call panicked.${STARTED}`),
    ]);
  });

  test("follows set_enabled, which keeps the state and the running calls", async () => {
    await mount();
    await call("add", { step: 4 });
    const waiting = call("wait");
    await noted("waiting");
    await app("set_enabled", false);
    await tab.waitForNoTool("add");
    await app("open_gate");
    assert.deepEqual(await waiting, { result: "through" });

    await tab.page.evaluate(() => [true, false, true, true].forEach(globalThis.app.set_enabled));
    await tab.waitForTool("add");
    assert.deepEqual(await call("add", { step: 1 }), { result: 5 });
    assert.deepEqual([tab.errors, tab.logged], [[], []]);
  });

  test("takes over from a guard that is dropped in the same turn, or later", async () => {
    await mount();
    await call("add", { step: 4 });
    const removed = toolsChange();
    await tab.page.evaluate(() => [globalThis.app.mount(""), globalThis.app.unmount()]);
    await removed;
    await tab.waitForTool("add");
    assert.deepEqual(await call("add", { step: 1 }), { result: 1 });
    assert.deepEqual(tab.logged, []);

    const clash = tab.page.waitForEvent("console", (message) => message.type() === "error");
    await app("mount", "");
    assert.match((await clash).text(), /could not register.*add: .*"prefix"/s);
    const added = toolsChange();
    await app("unmount");
    await added;
    assert.deepEqual(await call("add", { step: 2 }), { result: 2 });
  });

  test("supplies the provided value, and says what it cannot register", async () => {
    await open();
    const [warning, error] = ["warning", "error"].map((type) =>
      tab.page.waitForEvent("console", (it) => it.type() === type),
    );
    await Promise.all([app("mount", ""), app("mount_broken"), app("sign_in", "Ada")]);
    await tab.waitForTool("whoami");
    assert.equal((await call("whoami", { user: "Eve" })).isError, true);
    assert.deepEqual(await call("whoami"), { result: "Ada" });
    assert.match((await warning).text(), /did not register highlight/);
    assert.match((await error).text(), /tool `unenforceable` \(.*tools\.rs:\d+\)/);
    assert.deepEqual(
      tab.listTools().filter(({ name }) => ["highlight", "unenforceable"].includes(name)),
      [],
    );
  });

  test("offers two states under prefixes, and tells the host to wait for them", async () => {
    await open();
    const listed = await tab.page.evaluate(async () => {
      const awaited = [];
      document.modelContext.waitForToolsUntil = (promise) => awaited.push(promise);
      for (const prefix of ["left_", "right_"]) globalThis.app.mount(prefix);
      await Promise.all(awaited);
      return (await document.modelContext.getTools()).map(({ name }) => name).filter((name) => name.endsWith("add"));
    });
    assert.deepEqual(listed, ["left_add", "right_add"]);
    await call("left_add", { step: 4 });
    assert.deepEqual([await call("right_add", { step: 1 }), tab.logged], [{ result: 1 }, []]);
  });

  test("passes on exposed_to", async () => {
    await mountOnFakeHost("https://example.test");
    assert.deepEqual(await tab.page.evaluate(() => hosted.add.options.exposedTo), ["https://example.test"]);
  });

  test("does nothing without WebMCP", async (t) => {
    const plain = await launch({ webmcp: false });
    t.after(() => plain.close());
    await open({}, plain);
    assert.equal(await app("is_supported"), false);
    for (const step of [
      ["mount", "confirm"],
      ["mount_broken"],
      ["set_enabled", false],
      ["set_enabled", true],
      ["unmount"],
    ])
      await app(...step);
    assert.deepEqual([tab.errors, tab.logged], [[], []]);
  });
});

describe("a call", () => {
  test("is dropped within the scope when the agent cancels it", async () => {
    await mount("within");
    const controller = new AbortController();
    const waiting = tab.callTool("wait", {}, { signal: controller.signal });
    await noted("waiting");
    controller.abort();
    assert.equal((await waiting).status, "Canceled");
    await noted("cancelled");
    assert.match((await notes()).join(" "), /\( waiting \) \( cancelled \)$/);
  });

  test("is cancelled if the scope skips it", async () => {
    await mount("nowhere");
    assert.deepEqual(await call("add", { step: 1 }), CANCELLED);
  });

  test("is cancelled with its guard, unless it dropped the guard itself", async () => {
    await mount();
    const waiting = call("wait");
    await noted("waiting");
    const leaving = call("leave");
    assert.deepEqual(await waiting, failure(`The call was cancelled.${STARTED}`));
    await Promise.all([noted("cancelled"), tab.waitForNoTool("leave")]);
    await app("open_gate");
    assert.deepEqual(await leaving, { result: "left" });
  });

  test("outlives its guard on request, but a question does not", async () => {
    await mount("finish confirm");
    const [waiting, asking] = [call("wait"), call("reset", { to: 1 })];
    await noted('question: Reset {"to":1}');
    await app("unmount");
    assert.ok((await notes()).includes("question: none"));
    assert.deepEqual(await asking, CANCELLED);
    await app("open_gate");
    assert.deepEqual(await waiting, { result: "through" });
    assert.deepEqual((await notes()).slice(-2), ["question: none", "finished"]);
    assert.equal((await notes()).length, 4, "a hook ran after its component had gone");
  });

  test("reports progress to the host and to the page", async () => {
    await mountOnFakeHost("progress");
    const heard = await tab.page.evaluate(async () => {
      const reports = [];
      await hosted.count_to.execute({ last: 2 }, { onProgress: (report) => reports.push(report) });
      return reports;
    });
    assert.deepEqual(
      heard,
      [1, 2].map((progress) => ({ progress, total: 2, message: "Counting" })),
    );
    assert.deepEqual(await notes(), ["count_to: Some(1.0) at 2", "count_to: Some(2.0) at 2", "count_to: None at 2"]);
  });

  test("waits its turn if it arrives while a tool holds the state", async () => {
    await mountOnFakeHost();
    const results = await tab.page.evaluate(async () => {
      let inner;
      globalThis.interlude = () => (inner = hosted.add.execute({ step: 1 }));
      return [await hosted.call_out.execute({}), await inner];
    });
    assert.deepEqual(results, [{ result: 0 }, { result: 1 }]);
  });

  test("asks one question at a time, about checked arguments", async () => {
    await mount("confirm");
    assert.match((await call("reset", { to: "many" })).content[0].text, /^Invalid arguments/);
    const controller = new AbortController();
    const [allowed, declined, dropped] = [
      call("reset", { to: "1" }),
      call("reset", { to: 2 }),
      call("reset", { to: 3 }),
    ];
    const cancelled = tab.callTool("reset", { to: 4 }, { signal: controller.signal });
    const questions = [1, 2, 3, 4].map((to) => `question: Reset {"to":${to}}`);
    for (const [index, reply] of [true, false, undefined].entries()) {
      await noted(questions[index]);
      await app("answer", reply);
    }
    await noted(questions[3]);
    controller.abort();
    await noted("question: none", 4);

    assert.deepEqual(await Promise.all([allowed, declined, dropped]), [{ result: 0 }, DECLINED, DECLINED]);
    assert.equal((await cancelled).status, "Canceled");
    assert.deepEqual(
      await notes(),
      questions.flatMap((question) => [question, "question: none"]),
    );
    assert.deepEqual(await call("add", { step: 0 }), { result: 1 });
  });
});

describe("a question", () => {
  test("of another toolset waits, so that one signal can show both and a double click answers one", async () => {
    await mount("confirm");
    await app("mount", "confirm other_");
    await tab.waitForTool("other_reset");
    const first = call("reset", { to: 1 });
    await noted('question: Reset {"to":1}');
    const second = call("other_reset", { to: 2 });
    await call("other_add", { step: 1 });
    await tab.page.evaluate(async () => {
      globalThis.app.answer(true);
      await new Promise((resolve) => setTimeout(resolve, 150));
      globalThis.app.answer(true);
    });
    await noted('question: Reset {"to":2}');
    await app("answer", false);
    assert.deepEqual([await first, await second], [{ result: 0 }, DECLINED]);
  });

  test("ends when its tool is withdrawn", async () => {
    await mount("confirm");
    const asking = call("reset", { to: 1 });
    await noted('question: Reset {"to":1}');
    await tab.page.evaluate(() => [globalThis.app.set_enabled(false), globalThis.app.answer(true)]);
    assert.deepEqual([await asking, await app("increment")], [CANCELLED, 1]);
    await noted("question: none");
  });

  test("in the built-in dialog closes with a panic", async () => {
    await mount();
    const asking = call("reset", { to: 1 });
    await tab.page.getByRole("alertdialog").waitFor();
    await call("explode");
    assert.deepEqual(await asking, failure("The call was interrupted because another call panicked."));
    assert.equal(await tab.page.locator("dialog").count(), 0);
  });
});

describe("a panic", () => {
  const interrupted = (culprit, more = "") => failure(`The call was interrupted because ${culprit} panicked.${more}`);

  test("after a wait settles every call, withdraws every toolset and reaches the app's hook", async () => {
    await mount("within confirm");
    await Promise.all([app("set_panic_hook"), app("sign_in", "Ada"), tab.waitForTool("whoami")]);
    const calls = [call("explode_later"), call("wait"), call("reset", { to: 1 })];
    await noted('question: Reset {"to":1}');
    await app("open_gate");

    assert.deepEqual(await Promise.all(calls), [
      failure("The tool panicked: late boom"),
      interrupted("another call", STARTED),
      interrupted("another call"),
    ]);
    await Promise.all([tab.waitForNoTool("add"), tab.waitForNoTool("whoami")]);
    await app("sign_in", "Bob");
    assert.deepEqual(await tab.page.evaluate(() => document.modelContext.getTools()), []);
    assert.deepEqual((await notes()).slice(-2), ["hook: late boom", "question: none"]);
  });

  for (const [cause, provoke] of [
    ["a tool", () => call("explode")],
    ["JavaScript under a tool", () => call("call_out")],
    ["the app's own write", () => assert.rejects(app("crash"), /unreachable/)],
  ]) {
    test(`in ${cause} leaves the app its state, wakes its watchers and ends the question`, async () => {
      await mount("confirm");
      await call("add", { step: 4 });
      const asking = call("reset", { to: 1 });
      await noted('question: Reset {"to":1}');
      await app("watch");
      await provoke();

      assert.equal((await asking).isError, true);
      assert.deepEqual((await notes()).slice(1), ["watcher woken", "question: none"]);
      assert.deepEqual([await app("increment"), await app("increment")], [5, 6]);
    });
  }

  for (const replacesHook of [false, true]) {
    test(`elsewhere in the app${replacesHook ? ", under a hook that was set later," : ""} ends the tools`, async () => {
      await mount();
      const waiting = call("wait");
      await noted("waiting");
      if (replacesHook) await app("set_panic_hook");
      await assert.rejects(app("crash"), /unreachable/);
      assert.deepEqual(await waiting, interrupted("the page", STARTED));
      await tab.waitForNoTool("add");
    });
  }

  test("is assumed when JavaScript throws through a tool", async () => {
    await mount();
    assert.match((await call("call_out")).content[0].text, /^The tool panicked: ReferenceError: interlude/);
    await tab.waitForNoTool("add");
  });
});
