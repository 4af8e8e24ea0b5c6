// `cargo webmcp dev` on one temporary project. The tests run in order, as a day's work would.

import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { after, before, describe, test } from "node:test";
import { launch } from "../support/browser.mjs";
import { dev, eventually } from "../support/dev.mjs";
import { project } from "../support/project.mjs";

const TOOLS = readFileSync(new URL("../fixtures/inspector/tools.rs", import.meta.url), "utf8");
const BROKEN = `${TOOLS}\nconst WRONG: u8 = "<b>text</b>";\n`;
const library = (name, dependencies = "") =>
  `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2024"\n[dependencies]\n${dependencies}\n`;

// `words` is a path dependency whose own path dependency lies outside the package's folder.
const elsewhere = project({
  files: { "Cargo.toml": library("phrases"), "src/lib.rs": `pub const GREETING: &str = "Hello";` },
});
const crate = project({
  dependencies: { words: `{ path = "words" }` },
  extra: `[package.metadata.webmcp]\nstatic = "web"`,
  files: {
    "src/lib.rs": TOOLS,
    "words/Cargo.toml": library("words", `phrases = { path = ${JSON.stringify(elsewhere.dir)} }`),
    "words/src/lib.rs": "pub use phrases::GREETING;",
    "web/index.html": "<!doctype html><h1>First</h1>",
    "web/sub folder/index.html": "<!doctype html><h1>Größe</h1>",
    "web/.env": "secret",
    "web/.git/config": "secret",
  },
});

let server, browser, tab, page;

const button = (name) => page.getByRole("button", { name, exact: true });
const input = (name) => page.getByLabel(name, { exact: true });
const open = (tool) => page.getByRole("link", { name: tool, exact: true }).click();
const state = async () => JSON.parse(await page.locator("#state .json").textContent());
const result = async () => JSON.parse(await page.locator("#result .json").textContent());
const failure = async () => (await result()).content[0].text;

async function run(tool, fields = {}) {
  await open(tool);
  for (const [name, value] of Object.entries(fields)) await input(name).fill(value);
  await button("Run").click();
}

/** Makes an edit, and waits for the inspector to reload with the new build. */
async function reloadAfter(edit) {
  const reloaded = page.waitForEvent("load", { timeout: 600_000 });
  edit();
  await reloaded;
  await button("Run").waitFor();
}

/** Unlike `fetch`, this sends the path and the Host header as they are given. */
function get(path, { method = "GET", ...headers } = {}) {
  return new Promise((resolve, reject) => {
    const { hostname, port } = new URL(server.inspector);
    request({ hostname, port, path, method, headers }, (response) => resolve(response.resume()))
      .on("error", reject)
      .end();
  });
}

before(async () => {
  server = await dev([], { cwd: crate.dir, env: crate.env });
  browser = await launch();
  tab = await browser.open(server.inspector);
  page = tab.page;
});
after(() => Promise.all([browser?.close(), server?.stop()]));

test("a failing first build is shown, and mending it brings the tools", async () => {
  const shown = page.locator("#failure pre", { hasText: "error" });
  assert.match(await shown.textContent(), /^error: couldn't read .*ending\.txt/);
  crate.write("src/lib.rs", BROKEN);
  await shown.filter({ hasText: /mismatched types[^]*"<b>text<\/b>"/ }).waitFor();
  crate.write("src/lib.rs", TOOLS);
  await shown.filter({ hasNotText: "mismatched" }).waitFor();
  await reloadAfter(() => crate.write("ending.txt", "!"));
  assert.deepEqual(await page.locator("nav h3").allTextContents(), [
    "Bank",
    "Counter",
    "Link",
    "Plain",
    "Session",
    "Watcher",
  ]);
  assert.match(crate.read("webmcp/webmcp.d.ts"), /pickNumber/);
});

describe("the inspector", () => {
  test("shows hints and docs as text, and is driven from the keyboard", async () => {
    await page.keyboard.press("Control+k");
    await page.keyboard.type("greet\n");
    assert.match(await page.locator(".heading").textContent(), /greet.*src.lib\.rs:\d+Greets <img src=x.*read-only/);
    await page.keyboard.type("<i>Ada</i>\n");
    assert.deepEqual(await result(), { result: "Hello, <i>Ada</i>!" });
    assert.match(await page.locator("#result .bar").textContent(), /Success[\d.]+ m?s/);
    assert.equal(await page.locator("img, b, i").count(), 0);
    await page.getByLabel("Filter tools").fill("");
  });

  test("sends wrong arguments, to show the tool's own error", async () => {
    await run("greet", { name: "x".repeat(21) });
    assert.match(await failure(), /name.*20/);
  });

  test("makes a form for enums, lists, maps and recursive unions", async () => {
    await open("echo");
    await input("count").fill("3");
    await input("size").selectOption("Large");
    await button("Add to tags").click();
    await page.keyboard.type("red");
    await input("extras").fill(`{"nuts": 2}`);
    await button("Give shape").click();
    await input("kind of shape").selectOption("group");
    await button("Add to parts").click();
    await input("kind of parts item").selectOption("circle");
    await input("radius").fill("1.5");
    const shape = { kind: "group", parts: [{ kind: "circle", radius: 1.5 }] };
    const order = { count: 3, size: "Large", tags: ["red"], shape, extras: { nuts: 2 } };

    await button("JSON").click();
    assert.deepEqual(JSON.parse(await input("Arguments as JSON").inputValue()), order);
    await button("Form").click();
    assert.equal(await input("radius").inputValue(), "1.5");
    await page.keyboard.press("Control+Enter");
    assert.deepEqual(await result(), { ...order, gift: null });
  });

  test("keeps JSON that is broken, or that the form cannot hold", async () => {
    await button("JSON").click();
    for (const [text, complaint] of [
      ["{", /not JSON/],
      [`{"unknown": 1}`, /stays as JSON/],
    ]) {
      await input("Arguments as JSON").fill(text);
      await button("Form").click();
      assert.match(await page.locator("main .problem").textContent(), complaint);
      assert.equal((await input("Arguments as JSON").inputValue()).replace(/\s/g, ""), text.replace(/\s/g, ""));
    }
  });

  test("shows the state, which survives a panic and is shared between toolsets", async () => {
    await run("add", { amount: "2" });
    assert.deepEqual([await result(), await state()], [{ result: 2 }, { total: 2 }]);
    await run("add", { amount: "500" });
    assert.match(await failure(), /panicked.*too much/s);
    await run("wait_for", { goal: "1" });
    assert.deepEqual([await result(), await state()], [{ result: 2 }, { total: 2 }]);
  });

  test("starts again from an edited state, or from the default", async () => {
    await button("Reset").click();
    await page.locator("#state", { hasText: '"total": 0' }).waitFor();
    await button("Edit").click();
    await input("total").fill("2");
    await button("Start").click();
    await page.locator("#state", { hasText: '"total": 2' }).waitFor();
  });

  test("shows progress, and cancels", async () => {
    await run("wait_for", { goal: "9" });
    await page.getByText("2 of 9: counting").waitFor();
    await button("Cancel").click();
    assert.equal(await failure(), "The call was cancelled.");
  });

  test("lets an agent call the tools, and lists its calls", async () => {
    await tab.waitForTool("add");
    const { output } = await tab.callTool("add", { amount: 5 });
    const newest = page.locator("#history button").first();
    assert.match(await newest.textContent(), /^addagent/);
    await newest.click();
    assert.deepEqual([await result(), await input("amount").inputValue()], [output, "5"]);
    assert.equal(await page.locator("#webmcp").textContent(), "WebMCP is on");
  });

  test("asks before a `confirm` tool, whoever calls it", async () => {
    await run("wipe");
    await button("Decline").click();
    assert.match(await failure(), /declined/);
    assert.deepEqual(await state(), { total: 7 });
    const answer = tab.callTool("wipe");
    await button("Allow").click();
    assert.deepEqual([(await answer).output, await state()], [{ result: null }, { total: 0 }]);
  });

  test("lets the person stand in for a handler", async () => {
    await run("pick_number", { below: "9" });
    await page.getByRole("dialog").getByLabel("Result").fill("4");
    await button("Return").click();
    assert.deepEqual(await result(), { result: 4 });
  });

  test("asks for a state that has no Default", async () => {
    await open("owner");
    assert.ok(await button("Run").isDisabled());
    await button("Give a state").click();
    await input("owner").fill("Ada");
    await button("Start").click();
    await button("Run").click();
    assert.deepEqual(await result(), { result: "Ada" });
  });

  test("says why a toolset cannot run, and does not offer it to agents", async () => {
    for (const [tool, why] of [
      ["whoami", /User.*only on your server/],
      ["ping", /cannot make.*Socket/],
    ]) {
      await open(tool);
      assert.match(await page.locator(".notice").textContent(), why);
      assert.ok(await button("Run").isDisabled());
      assert.ok(!tab.listTools().some(({ name }) => name === tool));
    }
  });

  test("runs the tools in a worker", async () => {
    await reloadAfter(() => page.getByLabel("Run in").selectOption("worker"));
    await run("add", { amount: "3" });
    assert.deepEqual([await result(), await state()], [{ result: 5 }, { total: 5 }], "from the state given before");
    assert.ok(page.workers().length > 0);
    await reloadAfter(() => page.getByLabel("Run in").selectOption("wasm"));
    assert.deepEqual([...tab.errors, ...tab.logged], []);
  });

  test("says how to turn WebMCP on, and works without it", async () => {
    const hide = (blank) => blank.addInitScript(() => delete Document.prototype.modelContext);
    const plain = await browser.open(`${server.inspector}#Plain/greet`, { before: hide });
    await plain.page.getByRole("button", { name: "Run" }).click();
    await plain.page.getByText('"Hello, !"').waitFor();
    await plain.page.getByRole("button", { name: "WebMCP is off" }).click();
    assert.ok(await plain.page.getByText("--enable-features=WebMCP").isVisible());
    await plain.close();
  });
});

describe("watching", () => {
  test("an edit to a path dependency reloads, and keeps the tool, its arguments and the history", async () => {
    await run("greet", { name: "Grace" });
    await reloadAfter(() => elsewhere.write("src/lib.rs", `pub const GREETING: &str = "Howdy";`));
    assert.deepEqual(await result(), { result: "Hello, Grace!" });
    await button("Run").click();
    assert.deepEqual(await result(), { result: "Howdy, Grace!" });
  });

  test("so does an edit to an included file", async () => {
    await reloadAfter(() => crate.write("ending.txt", "?"));
    await button("Run").click();
    assert.deepEqual(await result(), { result: "Howdy, Grace?" });
  });

  test("a new parameter joins the form, beside what was typed", async () => {
    await reloadAfter(() => crate.write("src/lib.rs", TOOLS.replace("name: &str,", "name: &str, loud: bool,")));
    assert.deepEqual([await input("name").inputValue(), await input("loud").inputValue()], ["Grace", "false"]);
  });

  test("the user's page reloads, and neither that nor the output starts a build", async () => {
    const own = await browser.open(server.page);
    await eventually("quiet", async () => !(await server.status()).building);
    const log = server.log();
    crate.write("dev.log", "a line");
    for (const word of ["Second", "Third"]) {
      crate.write("web/index.html", `<!doctype html><h1>${word}</h1>`);
      await own.page.getByRole("heading", { name: word }).waitFor();
    }
    assert.equal(server.log(), log);
    await own.close();
  });

  test("an error shows in both pages, and the last good build still answers", async () => {
    const own = await browser.open(server.page);
    const manifest = crate.read("Cargo.toml");
    crate.write("Cargo.toml", `${manifest}\nstatik = "web"`);
    for (const each of [own.page, page]) await each.getByRole("alert").filter({ hasText: "statik" }).waitFor();
    await run("greet", { name: "Alan" });
    assert.deepEqual(await result(), { result: "Howdy, Alan?" });
    crate.write("Cargo.toml", manifest);
    await own.page.getByRole("alert").waitFor({ state: "detached", timeout: 600_000 });
    await own.close();
  });
});

test("with --native it lists the tools and runs none", async (t) => {
  const native = await dev(["--native", "--out-dir", "native"], { cwd: crate.dir, env: crate.env });
  t.after(() => native.stop());
  const listing = await browser.open(`${native.inspector}#Plain/greet`);
  assert.match(await listing.page.locator(".notice").textContent(), /described natively/);
  assert.match(crate.read("native/webmcp.d.ts"), /RemoteToolset/);
  assert.deepEqual([...listing.errors, ...listing.listTools()], []);
});

describe("the server", () => {
  test("serves the static folder and the bindings", async () => {
    const type = async (path) => (await get(path)).headers["content-type"];
    assert.equal(await type("/webmcp/tools.wasm"), "application/wasm");
    assert.match(await type("/webmcp/webmcp.js?v=1"), /^text\/javascript/);
    const response = await fetch(`${server.page}sub folder`);
    assert.equal(response.url, `${server.page}sub%20folder/`);
    assert.match(await response.text(), /Größe/);
  });

  test("serves no dotfile, and nothing outside the static folder", async () => {
    symlinkSync(crate.path("src"), crate.path("web/outside"), "junction");
    symlinkSync(crate.path("web/.git"), crate.path("web/hidden"), "junction");
    const dotfiles = ["/.env", "/%2eenv", "/.git/config", "/hidden/config"];
    const outside = ["/../Cargo.toml", "/%2e%2e/Cargo.toml", "/..%2fCargo.toml", "/..\\Cargo.toml", "/outside/lib.rs"];
    const others = [
      "/webmcp/../Cargo.toml",
      "/__webmcp/../Cargo.toml",
      `/${encodeURI(crate.path("Cargo.toml"))}`,
      "/%00",
      "/%ff",
    ];
    for (const path of [...dotfiles, ...outside, ...others]) assert.equal((await get(path)).statusCode, 404, path);
  });

  test("answers only its own pages, under a loopback name", async () => {
    const { host, port } = new URL(server.inspector);
    const status = async (headers) => (await get("/__webmcp/build.json", headers)).statusCode;
    assert.equal(await status({ Host: `localhost:${port}` }), 200);
    assert.equal(await status({ Origin: `http://${host}` }), 200);
    for (const Host of [`example.test:${port}`, `localhost.example.test:${port}`])
      assert.equal(await status({ Host }), 403);
    for (const Origin of ["http://example.test", "null", "http://127.0.0.1:1"])
      assert.equal(await status({ Origin }), 403);
    assert.equal(await status({ method: "POST" }), 405);
    assert.equal((await get("/webmcp/webmcp.js")).headers["cross-origin-resource-policy"], "same-origin");
  });

  test("a busy port and a missing folder are explained", async () => {
    const { port } = new URL(server.inspector);
    const busy = await crate.webmcp(["dev", "--port", port], { allowFailure: true });
    assert.match(busy.stderr, new RegExp(`port ${port} is already in use[^]*--port 0`));
    const missing = await crate.webmcp(["dev", "--static", "nowhere"], { allowFailure: true });
    assert.match(missing.stderr, /no folder `nowhere`/);
    assert.deepEqual([busy.status, missing.status], [1, 1]);
  });
});
