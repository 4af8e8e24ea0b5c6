// The README's first command, and the three ways to reach `say_hello`.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { launch } from "../support/browser.mjs";
import { binary, run, webmcp } from "../support/cli.mjs";
import { dev } from "../support/dev.mjs";
import { connectStdio } from "../support/mcp.mjs";
import { assertFits, withoutWasm } from "./screens.mjs";

const TOO_LONG = { name: "x".repeat(81) };
let server, browser, tab;

before(async () => {
  server = await dev(["-p", "hello"]);
  browser = await launch();
  tab = await browser.open(server.page);
  await tab.waitForTool("say_hello");
});
after(() => Promise.all([browser?.close(), server?.stop()]));

test("a person submits the form", async () => {
  await tab.page.getByLabel("Name").fill("Ada");
  await tab.page.getByRole("button", { name: "Greet" }).click();
  await tab.page.getByText("Hello, Ada!").waitFor();
  assert.deepEqual([...tab.errors, ...tab.logged], []);
});

test("a browser agent calls the form, which Rust describes", async () => {
  const { description, inputSchema } = await tab.waitForTool("say_hello");
  assert.deepEqual(
    [description, inputSchema.properties.name.description],
    ["Greets someone by name.", "Who to greet."],
  );
  assert.equal(await tab.page.locator("form").getAttribute("toolname"), "say_hello");
  assert.deepEqual((await tab.callTool("say_hello", { name: "Grace" })).output, { result: "Hello, Grace!" });
  assert.equal(await tab.page.locator("output").textContent(), "Hello, Grace!");
});

test("an agent's call without a name does not use what the person has typed", async () => {
  await tab.page.getByLabel("Name").fill("Private");
  const { isError, content } = (await tab.callTool("say_hello", {})).output;
  assert.ok(isError);
  assert.match(content[0].text, /name/);
  assert.equal(await tab.page.getByLabel("Name").inputValue(), "Private");
  assert.doesNotMatch(await tab.page.locator("output").textContent(), /Private/);
});

test("the person is told if the wasm does not load, and can try again", async (t) => {
  const { page, close } = await browser.open(server.page, { before: withoutWasm });
  t.after(close);
  await page.getByLabel("Name").fill("W".repeat(80));
  await page.keyboard.press("Enter");
  await page.getByText("The greeter could not be loaded.").waitFor();
  await page.unrouteAll();
  await page.keyboard.press("Enter");
  await page.getByText("Hello, WWW").waitFor();
  await assertFits(page, "hello");
});

test("an MCP client gets the same result and the same error", async (t) => {
  const mcp = await connectStdio(binary("hello"));
  t.after(() => mcp.close());
  assert.deepEqual((await mcp.callTool("say_hello", { name: "Alan" })).structuredContent, { result: "Hello, Alan!" });
  const { content, isError } = await mcp.callTool("say_hello", TOO_LONG);
  assert.deepEqual((await tab.callTool("say_hello", TOO_LONG)).output, { content, isError });
  assert.match(content[0].text, /name.*80/);
});

test("the inspector is served beside the page", async () => {
  const { page } = await browser.open(server.inspector);
  await page.getByLabel("name", { exact: true }).fill("Ada");
  await page.keyboard.press("Enter");
  await page.getByText('"Hello, Ada!"').waitFor();
  assert.equal(await page.getByRole("link", { name: "Open your page" }).evaluate((link) => link.href), server.page);
});

test("its wasm build has no server in it and no wasm-bindgen", async () => {
  const { stdout } = await run("cargo", [
    "tree",
    "-p",
    "hello",
    "--target",
    "wasm32-unknown-unknown",
    "--edges",
    "normal",
  ]);
  assert.match(stdout, /webmcp-tool/);
  assert.doesNotMatch(stdout, /tokio|rmcp|wasm-bindgen/);
});

test("it is clean under lint", async () => {
  assert.match((await webmcp(["lint", "-p", "hello"])).stderr, / 0 warnings/);
});
