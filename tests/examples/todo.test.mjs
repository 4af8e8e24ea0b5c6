// examples/todo: one crate of tools in a Leptos page, a Dioxus page and an MCP server.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { bindgen, bindgenVersion, WASM } from "../support/bindgen.mjs";
import { launch } from "../support/browser.mjs";
import { exe, root, run, targetDir, webmcp } from "../support/cli.mjs";
import { connectStdio } from "../support/mcp.mjs";
import { folder } from "../support/project.mjs";
import { serve, STRICT_CSP } from "../support/serve.mjs";
import { assertFits, fillStorage, hasFocus, isInView } from "./screens.mjs";

const example = join(root, "examples", "todo");
const inExample = { cwd: example, env: { CARGO_TARGET_DIR: targetDir } };
const cargo = (command, ...args) => run("cargo", [command, "--locked", ...args], inExample);

const SCRIPT = [
  ["add_todo", { text: "Buy milk" }],
  ["add_todo", { text: "<b>Écrire</b> 😀" }],
  ["add_todo", { text: "" }],
  ["add_todo", { txt: "Walk the dog" }],
  ["set_done", { id: "1", done: true }],
  ["set_done", { id: 9, done: true }],
  ["list_todos", { filter: "open" }],
  ["list_todos", { filter: "opn" }],
];

async function play(call) {
  const results = [];
  for (const [name, input] of SCRIPT) results.push(await call(name, input));
  return results;
}

const box = (page, name) => page.getByRole("checkbox", { name });

const agentOf = (tab) => async (name, input) => (await tab.callTool(name, input)).output;

/** Keeps each definition whole in `globalThis.definitions`: Chromium lists only some of its fields. */
const recordDefinitions = (page) =>
  page.addInitScript(() => {
    const { modelContext } = document;
    const registerTool = modelContext.registerTool.bind(modelContext);
    globalThis.definitions = {};
    modelContext.registerTool = (tool, options) => {
      definitions[tool.name] = JSON.parse(JSON.stringify(tool));
      return registerTool(tool, options);
    };
  });

let browser;
/** What the generated bindings give. */
let expected;

before(async () => {
  assert.equal(bindgenVersion(example), bindgenVersion(root), "give the two lock files one version of wasm-bindgen");
  // Together, so that what the frameworks share is compiled once.
  await cargo("build", "--target", WASM, "--package", "todo-leptos", "--package", "todo-dioxus");
  const bindings = folder();
  await webmcp(["build", "--package", "todo-tools", "--out-dir", bindings], inExample);
  const site = await serve(bindings, { files: { "/index.html": "" } });
  browser = await launch();
  const tab = await browser.open(site.url, { before: recordDefinitions });
  await tab.page.evaluate(async () => (await import("./webmcp.js")).Todos.wasm().register().ready);
  expected = { definitions: await tab.page.evaluate(() => definitions), results: await play(agentOf(tab)) };
  await Promise.all([tab.close(), site.close()]);
});
after(() => browser?.close());

test("the crate of tools pulls in no framework", async () => {
  const { stdout } = await cargo("tree", "--package", "todo-tools", "--target", WASM, "--edges", "normal");
  assert.match(stdout, /webmcp-tool/);
  assert.doesNotMatch(stdout, /leptos|dioxus|wasm-bindgen|rmcp/);
});

test("the workspace passes its tests, with the features page and mcp unified", async () => {
  const { stdout } = await cargo("test", "--workspace");
  assert.match(stdout, /renders_on_a_server \.\.\. ok/);
});

test("the MCP server gives the bindings' definitions, results and errors", async (t) => {
  // The features of `cargo test --workspace`, so that no dependency is compiled again.
  await cargo("build", "--workspace", "--bin", "todo-server", "--tests");
  const mcp = await connectStdio(join(targetDir, "debug", `todo-server${exe}`));
  t.after(() => mcp.close());
  const tools = await mcp.listTools();
  assert.deepEqual(tools.map(({ name }) => name).toSorted(), Object.keys(expected.definitions).toSorted());
  for (const tool of tools) {
    const inPage = expected.definitions[tool.name];
    for (const field of ["title", "description", "inputSchema"]) assert.deepEqual(tool[field], inPage[field]);
    assert.deepEqual(tool.outputSchema, inPage.outputSchema.anyOf[0]);
  }
  const results = await play(async (name, input) => {
    const { isError, content, structuredContent } = await mcp.callTool(name, input);
    return isError ? { content, isError } : structuredContent;
  });
  assert.deepEqual(results, expected.results);
  assert.deepEqual(
    results.map((it) => Boolean(it.isError)),
    [false, false, true, true, false, true, false, true],
  );
});

for (const framework of ["leptos", "dioxus"]) {
  describe(`the ${framework} page`, () => {
    let site;

    before(async () => {
      const html = readFileSync(join(example, framework, "index.html"), "utf8")
        .replace('data-trunk rel="css" href="../', 'rel="stylesheet" href="')
        .replace('<link data-trunk rel="rust" />', '<script type="module" src="start.js"></script>');
      const files = {
        "/index.html": html,
        "/style.css": readFileSync(join(example, "style.css")),
        "/start.js": `import init from "./module.js"; init();`,
      };
      site = await serve(await bindgen(`todo-${framework}`), { files, csp: STRICT_CSP });
    });
    after(() => site?.close());

    function scenario(name, body) {
      test(name, async (t) => {
        const tab = await browser.open(site.url, { before: recordDefinitions });
        t.after(() => tab.close());
        await Promise.all(["add_todo", "wait_until_done", "show_todos", "set_theme"].map(tab.waitForTool));
        const items = () => tab.page.locator("ul li").allTextContents();
        await body({ ...tab, call: agentOf(tab), items });
        assert.deepEqual([tab.errors, tab.logged], [[], []]);
      });
    }

    scenario("gives what the bindings give, and shows it", async ({ page, call, items }) => {
      const { show_todos: _, set_theme: __, ...shared } = await page.evaluate(() => definitions);
      assert.deepEqual(shared, expected.definitions);
      assert.deepEqual(await play(call), expected.results);
      assert.deepEqual(await items(), ["Buy milk", "<b>Écrire</b> 😀"]);
      assert.equal(await box(page, "Buy milk").isChecked(), true);
    });

    scenario("has rendered by the time the tool answers", async ({ page }) => {
      const seen = await page.evaluate(async () => {
        const tools = await document.modelContext.getTools();
        await document.modelContext.executeTool(
          tools.find(({ name }) => name === "add_todo"),
          { text: "Now" },
        );
        return document.querySelector("ul").textContent;
      });
      assert.equal(seen, "Now");
    });

    scenario("shares the list between the person and the agent", async ({ page, call }) => {
      await page.getByRole("textbox").fill("Water the plants");
      await page.getByRole("button", { name: "Add" }).click();
      assert.deepEqual(await call("list_todos"), { result: [{ id: 1, text: "Water the plants", done: false }] });
      const waiting = call("wait_until_done");
      await box(page, "Water the plants").check();
      assert.deepEqual(await waiting, { result: null });
    });

    scenario("lets tools write the framework's signals", async ({ page, call, items }) => {
      await play(call);
      await call("show_todos", { filter: "done" });
      assert.deepEqual(await items(), ["Buy milk"]);
      assert.equal(await page.locator("[aria-pressed=true]").textContent(), "Done");
      assert.deepEqual(await call("set_theme", { dark: true }), { result: null });
      assert.equal(await page.locator("main.dark").count(), 1);
    });

    scenario("asks before it deletes", async ({ page, call, items }) => {
      await play(call);
      const declined = call("clear_done");
      await page.getByRole("button", { name: "Decline" }).click();
      assert.match((await declined).content[0].text, /^The person declined/);
      assert.equal((await items()).length, 2);
      const allowed = call("clear_done");
      await page.getByRole("button", { name: "Allow" }).click();
      assert.deepEqual(await allowed, { result: 1 });
      assert.equal((await items()).length, 1);
      assert.equal(await page.getByRole("dialog").count(), 0);
    });

    scenario("asks in view, says what would go, and gives the focus back", async ({ page, call, callTool, items }) => {
      for (let n = 1; n <= 20; n++) await call("add_todo", { text: `Chore ${n}` });
      for (const name of ["Chore 19", "Chore 20"]) await box(page, name).check();
      const dialog = page.getByRole("dialog");
      const declined = call("clear_done");
      await dialog.waitFor();
      assert.ok(await isInView(dialog));
      assert.deepEqual(await dialog.getByRole("listitem").allTextContents(), ["Chore 19", "Chore 20"]);
      await assertFits(page, `todo-${framework}-question`);
      await page.keyboard.press("Space");
      assert.match((await declined).content[0].text, /^The person declined/);
      assert.ok(await hasFocus(box(page, "Chore 20")));

      // A click that was already on its way does not reach Allow.
      await page.evaluate(() =>
        document.addEventListener("animationstart", ({ target }) => target.getAnimations()[0].pause()),
      );
      const cancel = new AbortController();
      const cancelled = callTool("clear_done", {}, { signal: cancel.signal });
      await page.getByRole("button", { name: "Allow" }).click({ force: true });
      cancel.abort();
      await dialog.waitFor({ state: "hidden" });
      assert.deepEqual([(await cancelled).status, (await items()).length], ["Canceled", 20]);
    });

    scenario("lets the person remove one to-do, even with a double click", async ({ page, call, items }) => {
      for (const text of ["One", "Two", "Three", "W".repeat(100)]) await call("add_todo", { text });
      await page.getByRole("button", { name: "Remove One" }).dblclick();
      await assertFits(page, `todo-${framework}`);
      await call("show_todos", { filter: "open" });
      await box(page, "Two").dblclick();
      assert.deepEqual(await items(), ["Three", "W".repeat(100)]);
    });

    scenario("keeps the focus on its to-do when an agent changes the list", async ({ page, call }) => {
      for (const text of ["One", "Two", "Three"]) await call("add_todo", { text });
      await call("show_todos", { filter: "open" });
      await box(page, "Two").focus();
      await call("set_done", { id: 1, done: true });
      await page.keyboard.press("Space");
      assert.deepEqual((await call("list_todos", { filter: "open" })).result, [{ id: 3, text: "Three", done: false }]);
    });

    scenario("keeps the list over a reload and between tabs, or says that it cannot", async (tab) => {
      const { page, call } = tab;
      await call("add_todo", { text: "Kept" });
      await page.reload();
      await tab.waitForTool("add_todo");
      assert.equal((await call("add_todo", { text: "New" })).id, 2);

      const [other] = await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void open(location.href))]);
      await other.getByRole("button", { name: "Remove Kept" }).click();
      await box(page, "Kept").waitFor({ state: "detached" });
      assert.deepEqual(await tab.items(), ["New"]);

      await fillStorage(page);
      await call("add_todo", { text: "Too much" });
      assert.match(await page.getByRole("alert").textContent(), /would not save the list/);
    });

    scenario("follows the enabled signal", async ({ page, call, items, listTools, until, waitForTool }) => {
      await page.getByLabel("Let agents edit").uncheck();
      await until("every tool to go", () => listTools().length === 0);
      await page.getByLabel("Let agents edit").check();
      await Promise.all(["add_todo", "show_todos", "set_theme"].map(waitForTool));
      await call("add_todo", { text: "Back" });
      assert.deepEqual(await items(), ["Back"]);
    });

    scenario("withdraws the tools and ends their calls with the component", async (tab) => {
      const { page, call } = tab;
      await call("add_todo", { text: "Kept" });
      const pending = [call("wait_until_done"), call("clear_done")];
      await page.getByRole("dialog").waitFor();
      // The dialog keeps a person from this switch, but a router could still take the component away.
      await page.getByLabel("Show the list").dispatchEvent("click");
      for (const { content } of await Promise.all(pending)) assert.equal(content[0].text, "The call was cancelled.");
      await Promise.all([...Object.keys(expected.definitions), "show_todos"].map(tab.waitForNoTool));
      assert.deepEqual(
        tab.listTools().map(({ name }) => name),
        ["set_theme"],
      );

      await page.getByLabel("Show the list").check();
      await tab.waitForTool("add_todo");
      await call("add_todo", { text: "New" });
      assert.deepEqual(await tab.items(), ["Kept", "New"]);
    });
  });
}
