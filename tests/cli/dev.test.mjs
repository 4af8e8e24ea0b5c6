// How `cargo webmcp dev` rebuilds and serves one temporary project. The tests run in order, as a day's work would.

import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { after, before, describe, test } from "node:test";
import { launch } from "../support/browser.mjs";
import { dev, eventually, inspect } from "../support/dev.mjs";
import { project } from "../support/project.mjs";

const TOOLS = readFileSync(new URL("../fixtures/inspector/edited.rs", import.meta.url), "utf8");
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

let server, browser, page;

const { button, input, open, pick, run, result, state, focused, reloadAfter } = inspect(() => page);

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
  [server, browser] = await Promise.all([dev([], { cwd: crate.dir, env: crate.env }), launch()]);
  ({ page } = await browser.open(server.inspector));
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
  assert.deepEqual(await page.locator("nav a").allTextContents(), ["greet", "add", "wait"]);
  assert.match(crate.read("webmcp/webmcp.d.ts"), /greet/);
});

describe("watching", () => {
  test("an edit to a path dependency reloads, and keeps the tool, its arguments and the history", async () => {
    await open("add");
    await pick("kind of shape", "circle");
    await run("add", { count: "5", radius: "7" });
    await result();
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

  test("a build waits for a pause in typing, and keeps the caret and a state whose type has a new name", async () => {
    await input("name").fill("Grace ()");
    await page.keyboard.press("ArrowLeft");
    const { buildVersion } = await server.status();
    let typed = "";
    await reloadAfter(async () => {
      crate.write("src/lib.rs", TOOLS.replace("name: &str", "loud: bool, name: &str").replaceAll("Tally", "Count"));
      for (let keysLeft = 15; keysLeft; typed += "x") {
        await page.keyboard.type("x", { delay: 50 });
        if ((await server.status()).buildVersion !== buildVersion) keysLeft--;
      }
    });
    await page.keyboard.insertText("!");
    assert.deepEqual([await focused(), await input("name").inputValue()], ["name", `Grace (${typed}!)`]);
    assert.equal(await input("loud").locator(":checked").textContent(), "false");
    assert.deepEqual(await state(), { total: 5 });
  });

  test("a build waits for a running call, and says what its new types have no place for", async () => {
    await run("wait");
    const changed = TOOLS.replace("radius: f64", "radius: f64, filled: bool")
      .replaceAll(/\bcount\b/g, "amount")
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

    await open("add");
    assert.equal(await input("radius").inputValue(), "7");
    assert.ok(await input("filled").isVisible());
    assert.match(await page.locator("form .notice").textContent(), /no longer holds these:\ncount: 5Dismiss$/);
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
    await open("add");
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
  const listing = await browser.open(`${native.inspector}#Counter/greet`);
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
