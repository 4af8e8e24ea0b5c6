// `cargo webmcp dev` on one temporary project. The tests run in order, as a day's work would.

import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { after, before, describe, test } from "node:test";
import { launch } from "../support/browser.mjs";
import { dev, eventually, inspect } from "../support/dev.mjs";
import { project } from "../support/project.mjs";

const TOOLS = readFileSync(new URL("../fixtures/inspector/tools.rs", import.meta.url), "utf8");
const BROKEN = `${TOOLS}\n#[derive(Clone)] #[deprecated] struct Old; const OLD: Old = Old;\nconst WRONG: u8 = "<b>text</b>";\n`;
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

const { button, input, open, pick, run, result, failure, marked } = inspect(() => page);
const state = async () => JSON.parse(await page.locator("#side > .json").textContent());
const untilTotal = (total) => page.locator("#side > .json", { hasText: `"total": ${total}\n` }).waitFor();
const focused = () => page.evaluate(() => document.activeElement.ariaLabel);

/** Makes an edit, and waits for the inspector to reload with the new build. */
async function reloadAfter(edit) {
  const reloaded = page.waitForEvent("load", { timeout: 600_000 });
  await edit();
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
  assert.match(await shown.textContent(), /^error[^]*\nwarning: use of deprecated/, "the errors come first");
  crate.write("src/lib.rs", TOOLS);
  await shown.filter({ hasNotText: "mismatched" }).waitFor();
  await reloadAfter(() => crate.write("ending.txt", "!"));
  assert.deepEqual(await page.locator("nav h3").allTextContents(), [
    "Bank",
    "Counter",
    "Link",
    "Plain",
    "Session",
    "Track",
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
  });

  test("opens the tool whose name was typed, and goes back", async () => {
    await page.keyboard.press("Control+k");
    await page.keyboard.type("WAIT_for");
    assert.ok(await page.getByRole("link", { name: "echo" }).isVisible(), "it comes first, and mentions that name");
    await page.keyboard.press("Enter");
    assert.equal(await page.locator("main h2").textContent(), "wait_for");
    await page.goBack();
    await page.locator("main h2", { hasText: "greet" }).waitFor();
  });

  test("sends wrong arguments, to show the tool's own error", async () => {
    await run("greet", { name: "x".repeat(21) });
    assert.match(await failure(), /^Invalid arguments:\n- name: .*20/);
    assert.deepEqual(await marked(), ["name"]);
    await button("name").click();
    await page.keyboard.press("Backspace");
    assert.deepEqual([await focused(), await marked()], ["name", []]);
  });

  test("makes a form for enums, lists, maps and recursive unions", async () => {
    await open("echo");
    await input("count").fill("3");
    await pick("size", "Large");
    await button("Add to tags").click();
    await page.keyboard.type("red");
    await button("Give extras").click();
    await button("Add to extras").click();
    await page.keyboard.type("nuts");
    await input("extras value").fill("2");
    await pick("kind of shape", "circle");
    await input("radius").fill("7");
    await pick("kind of shape", "group");
    assert.equal(await page.locator(".caption", { hasText: "kind" }).count(), 0, "the tag is asked for once");
    await button("Add to parts").click();
    await pick("kind of parts item", "circle");
    await input("radius").fill(".5");
    const shape = { kind: "group", parts: [{ kind: "circle", radius: 0.5 }] };
    const order = { count: 3, size: "Large", tags: ["red"], shape, extras: { nuts: 2 } };

    await button("JSON").click();
    assert.deepEqual(JSON.parse(await input("Arguments as JSON").inputValue()), order);
    await button("Form").click();
    assert.equal(await input("radius").inputValue(), ".5");
    await page.keyboard.press("Control+Enter");
    assert.deepEqual(await result(), { ...order, gift: null });
    await pick("kind of shape", "circle");
    assert.equal(await input("radius").inputValue(), "7", "each variant keeps what was typed for it");
  });

  test("marks fields at any depth, refuses a repeated key, and undoes a removal", async () => {
    await input("radius").fill("wide");
    await input("extras key").fill("two words");
    await input("extras value").fill("300");
    await button("Run").click();
    await failure();
    assert.deepEqual(await marked(), ["radius", "extras value"]);
    await input("radius").fill("7");

    await button("Add to extras").click();
    await page.keyboard.type("two words");
    await page.keyboard.press("Tab");
    await page.keyboard.type("1\n");
    assert.match(await page.getByRole("main").getByRole("alert").textContent(), /two words.*given twice/);
    await button("Remove").last().dblclick();
    assert.equal(await input("extras key").count(), 1);
    await button("Undo").click();
    assert.equal(await input("extras value").last().inputValue(), "1");
    await button("Remove").last().click();
  });

  test("tells a field that is left out from null and from an empty string, and names untagged variants", async () => {
    await run("patch");
    assert.deepEqual(await result(), { result: "None None" });
    await pick("note is", "null");
    await pick("kind of target", "Row");
    await run("patch", { target: "4" });
    assert.deepEqual(await result(), { result: "Some(None) Some(4)" });
    await pick("note is", "given");
    await pick("kind of target", "Names");
    await button("Run").click();
    assert.deepEqual(await result(), { result: 'Some(Some("")) Some(0)' });
  });

  test("shows an image", async () => {
    await run("draw");
    assert.equal(
      await page.locator("#result img").evaluate((image) => image.decode().then(() => image.naturalWidth)),
      40,
    );
  });

  test("keeps JSON that is broken, or that the form cannot hold", async () => {
    await open("echo");
    await button("JSON").click();
    for (const [text, complaint] of [
      ["{", /not JSON/],
      [`{"unknown": 1}`, /stays as JSON/],
    ]) {
      await input("Arguments as JSON").fill(text);
      await button("Form").click();
      assert.match(await page.locator("main .problem").textContent(), complaint);
      await open("greet");
      await open("echo");
      assert.equal(await input("Arguments as JSON").inputValue(), text);
    }
    await input("Arguments as JSON").fill(`{"count": 1,`);
    await reloadAfter(() => page.reload());
    assert.equal(await input("Arguments as JSON").inputValue(), `{"count": 1,`);
    await input("Arguments as JSON").fill(`{"shape": {"kind": "circle", "radius": 7}, "count": 1}`);
    await button("Form").click();
  });

  test("shows the state, which survives a panic and is shared between toolsets", async () => {
    await open("add");
    await input("amount").fill("2");
    await button("Run").dblclick();
    assert.deepEqual([await result(), await state()], [{ result: 2 }, { total: 2 }]);
    await run("add", { amount: "500" });
    assert.match(await failure(), /panicked.*too much/s);
    const line = TOOLS.split("\n").findIndex((text) => text.includes("too much")) + 1;
    assert.match(await page.locator("#result .location").textContent(), new RegExp(`^src.lib\\.rs:${line}$`));
    await run("wait_for", { goal: "1" });
    assert.deepEqual([await result(), await state()], [{ result: 2 }, { total: 2 }]);
  });

  test("starts again from an edited state, or from the default", async () => {
    await button("Reset").click();
    await untilTotal(0);
    await button("Reset").click();
    await button("Undo the new state").click();
    await untilTotal(2);

    await button("Edit").click();
    await input("total").fill("1O");
    await button("Start").click();
    await page.getByRole("dialog").getByRole("alert").filter({ hasText: "total" }).waitFor();
    assert.deepEqual([await marked(), await state()], [["total"], { total: 2 }]);
    await page.keyboard.press("Escape");
    await button("Edit").click();
    assert.equal(await input("total").inputValue(), "1O");
    await input("total").fill("1");
    await page.keyboard.press("Control+Enter");
    await untilTotal(1);
    await run("add", { amount: "1" });
    await untilTotal(2);
  });

  test("shows progress, and cancels", async () => {
    await open("wait_for");
    await input("goal").fill("9");
    await button("Run").dblclick();
    await page.getByText("2 of 9: counting").waitFor();
    await page.keyboard.press("Control+Enter");
    assert.equal(await page.locator("#history .busy").count(), 1);
    await button("Cancel").click();
    assert.equal(await failure(), "The call was cancelled.");
    assert.equal(await page.locator("#history .busy").count(), 0);
  });

  test("lets an agent call the tools, and lists its calls", async () => {
    await tab.waitForTool("add");
    await open("add");
    await input("amount").fill("33");
    const { output } = await tab.callTool("add", { amount: 5 });
    assert.deepEqual([await result(), await focused()], [{ result: 2 }, "amount"], "the person's own call stays");
    const newest = page.locator("#history button").first();
    assert.match(await newest.textContent(), /^addagent/);
    await newest.click();
    assert.deepEqual([await result(), await input("amount").inputValue()], [output, "33"]);
    assert.equal(await page.locator("#result h3").textContent(), "An agent's call");
    await button("Use these arguments").click();
    assert.equal(await input("amount").inputValue(), "5");
    await button("Undo").click();
    assert.equal(await input("amount").inputValue(), "33");
    assert.equal(await page.locator("#webmcp").textContent(), "WebMCP is on");
  });

  test("asks before a `confirm` tool, whoever calls it", async () => {
    await run("wipe");
    await button("Decline").click();
    assert.match(await failure(), /declined/);
    assert.deepEqual(await state(), { total: 7 });
    await open("greet");
    const answer = tab.callTool("wipe");
    await button("Allow").waitFor();
    assert.equal(await focused(), "name");
    await button("Allow").click();
    await open("add");
    assert.deepEqual([(await answer).output, await state()], [{ result: null }, { total: 0 }]);
  });

  test("offers agents every toolset, though two have one tool and two have one name", async () => {
    await tab.waitForTool("wait_for");
    await tab.waitForTool("Track_add");
    assert.deepEqual((await tab.callTool("Track_add")).output, { result: 1 });
    assert.ok(!tab.listTools().some(({ name }) => name === "Watcher_wipe"));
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
      assert.match(await page.locator("main > .notice").textContent(), why);
      assert.ok(await button("Run").isDisabled());
      assert.ok(!tab.listTools().some(({ name }) => name === tool));
    }
  });

  test("runs the tools in a worker", async () => {
    await run("add", { amount: "2" });
    await untilTotal(2);
    const moveTo = async (place) => {
      const form = await page.locator("main form").elementHandle();
      await page.getByLabel("Run in").selectOption(place);
      if (place === "worker")
        await page.getByRole("dialog").filter({ hasText: "Laps has no JSON form" }).getByText("Move").click();
      await form.waitForElementState("hidden");
    };
    await moveTo("worker");
    await run("add", { amount: "3" });
    assert.deepEqual([await result(), await state()], [{ result: 5 }, { total: 5 }], "the state has moved too");
    assert.ok(page.workers().length > 0);
    await moveTo("wasm");
    assert.deepEqual([...tab.errors, ...tab.logged], []);
  });

  test("keeps large results, the state and a call that was cut off through a reload", async () => {
    for (const length of ["2900000", "2900001"]) {
      await run("fill", { length });
      await page.locator("#result .good").waitFor();
    }
    await tab.callTool("Track_add");
    await run("wait_for", { goal: "9" });
    await page.getByText("5 of 9: counting").waitFor();
    const calls = await page.locator("#history li").count();
    await reloadAfter(() => page.reload());
    assert.deepEqual([await page.locator("#history li").count(), await state()], [calls, { total: 5 }]);
    assert.match(await failure(), /reloaded or closed before this call ended/);
    await open("fill");
    assert.match(await page.locator("#result .bar").textContent(), /Success.*2\.9 MB/);
    await page.locator("[href='#Track/add']").click();
    assert.match(await page.locator("#side .notice").textContent(), /could not be restored.*no JSON form/);

    await button("Clear").click();
    assert.equal(await page.locator("#history li").count(), 0);
    await button("Undo clearing").click();
    assert.equal(await page.locator("#history li").count(), calls);
  });

  test("says when it drops old calls, and when the browser will store no more", async (t) => {
    const own = await browser.open(`${server.inspector}#Plain/greet`);
    t.after(() => own.close());
    await own.waitForTool("fill");
    await Promise.all(Array.from({ length: 202 }, (_, length) => own.callTool("fill", { length })));
    await own.page.getByText("The last 200 calls are kept. Older ones dropped: 2.").waitFor();
    await own.page.evaluate(() => {
      IDBTransaction.prototype.commit = IDBTransaction.prototype.abort;
    });
    await own.page.getByLabel("name", { exact: true }).fill("Ada");
    await own.page.getByText("could not store your work").waitFor();
  });

  test("gives a second tab a state of its own", async () => {
    const [second] = await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void open("#Counter/add"))]);
    await inspect(() => second).run("add", { amount: "40" });
    assert.deepEqual(await inspect(() => second).result(), { result: 40 });
    await open("add");
    await reloadAfter(() => page.reload());
    assert.deepEqual(await state(), { total: 5 });
    await second.close();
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
    assert.equal(await input("name").inputValue(), "Grace");
    assert.equal(await input("loud").locator(":checked").textContent(), "false");
  });

  test("a build waits for a running call, and says what its new types have no place for", async () => {
    await run("wait_for", { goal: "9" });
    const changed = TOOLS.replace("radius: f64", "radius: f64, filled: bool")
      .replace("count: u8", "amount: u8")
      .replace("total: u32,", "total: u32, since: u32,");
    crate.write("src/lib.rs", changed);
    await page.getByText("A new build is ready").waitFor({ timeout: 600_000 });
    await reloadAfter(() => button("Cancel").click());

    assert.match(await page.locator("#side .notice").textContent(), /could not be restored.*since.*"total": 5/s);
    await button("Mend it").click();
    await input("since").fill("1");
    await button("Start").click();
    await page.locator("#side .notice").waitFor({ state: "hidden" });
    assert.deepEqual(await state(), { total: 5, since: 1 });

    await open("echo");
    assert.equal(await input("radius").inputValue(), "7");
    assert.ok(await input("filled").isVisible());
    assert.match(await page.locator("form .notice").textContent(), /no longer holds these:\ncount: 1Dismiss$/);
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

    await page.setViewportSize({ width: 400, height: 700 });
    await button("All tools").click();
    await open("echo");
    for (const part of [page.locator("#failure pre"), page.locator("main h2")]) {
      const { y } = await part.boundingBox();
      assert.ok(y > 0 && y < 500, `at ${y} px on a narrow screen`);
    }
    assert.equal(await page.locator("#work").evaluate((work) => work.scrollWidth), 400);
    crate.write("Cargo.toml", manifest);
    await own.page.getByRole("alert").waitFor({ state: "detached", timeout: 600_000 });
    await own.close();
  });
});

test("with --native it lists the tools and runs none", async (t) => {
  const native = await dev(["--native", "--out-dir", "native"], { cwd: crate.dir, env: crate.env });
  t.after(() => native.stop());
  const listing = await browser.open(`${native.inspector}#Plain/greet`);
  assert.match(await listing.page.locator("main > .notice").textContent(), /described natively.*--server/s);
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
    const call = await get("/__webmcp/server/tools", { method: "POST", "Webmcp-Tool": "greet" });
    assert.equal(call.statusCode, 405, "nothing is relayed without --server");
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
