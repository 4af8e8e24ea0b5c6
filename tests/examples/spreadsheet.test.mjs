// examples/spreadsheet in Chromium: a person and an agent in two documents. The tests run in order.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { build } from "vite";
import { launch } from "../support/browser.mjs";
import { root, webmcp } from "../support/cli.mjs";
import { STRICT_CSP, serve } from "../support/serve.mjs";

const example = join(root, "examples/spreadsheet");
let browser, server, tab, page;

const call = async (name, input) => (await tab.callTool(name, input)).output;
const sheet = (name) => page.getByRole("region", { name });
const cell = (name, address) => sheet(name).getByLabel(address, { exact: true });
const press = (name, button) => sheet(name).getByRole("button", { name: button }).click();
const shows = (name, address, value) =>
  cell(name, address)
    .and(page.locator(`[value="${value}"]`))
    .waitFor();

async function type(name, address, text) {
  await cell(name, address).fill(text);
  await cell(name, address).press("Enter");
}

before(async () => {
  await webmcp(["build", "-p", "spreadsheet"]);
  await build({ root: example, logLevel: "error" });
  server = await serve(join(example, "dist"), { csp: STRICT_CSP });
  browser = await launch();
  tab = await browser.open(server.url);
  page = tab.page;
  await Promise.all(["read_range", "set_cell", "undo"].map(tab.waitForTool));
});
after(() => Promise.all([browser?.close(), server?.close()]));

test("the person and the agent edit one document, and share its undo", async () => {
  assert.deepEqual(
    tab.listTools().map((tool) => tool.name),
    ["read_range", "set_cell", "undo"],
  );
  await type("Orders", "A1", "4");
  await call("set_cell", { cell: "B1", input: "=A1*A1+1" });
  assert.equal(await cell("Orders", "B1").inputValue(), "17");
  await type("Orders", "A1", "5");
  assert.equal((await call("read_range", { first: 1, count: 1 })).rows[0].cells[1].value, "26");
  assert.deepEqual(await call("undo"), { result: true });
  await shows("Orders", "B1", "17");
  await press("Orders", "Undo");
  await shows("Orders", "B1", "");
  assert.match((await call("set_cell", { cell: "Z9", input: "1" })).content[0].text, /no cell Z9/);
});

test("the agent follows the person to the other document, which can copy the first", async () => {
  await press("Draft", "Copy from Orders");
  await shows("Draft", "A1", "4");
  await page.getByText("Agents can read and edit Draft.").waitFor();
  await tab.waitForTool("set_cell");
  await call("set_cell", { cell: "A2", input: "=A2" });
  await shows("Draft", "A2", "#ERROR");
  assert.equal(await cell("Orders", "A2").inputValue(), "");
});

test("a large document renders only the rows in view, and follows edits there", async () => {
  await press("Orders", "Add 5 MB");
  await sheet("Orders").getByText("60,001 rows").waitFor();
  await sheet("Orders")
    .locator(".rows")
    .evaluate((rows) => rows.scrollTo(0, 28 * 40_000));
  await type("Orders", "C40005", "100");
  await shows("Orders", "E40005", "450");
  assert.equal(await sheet("Orders").getByRole("textbox").count(), 50 * 5);
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
});

test("both documents are there after a reload", async () => {
  const isSaved = () =>
    new Promise((resolve) => {
      indexedDB.open("spreadsheet").addEventListener("success", ({ target: { result } }) => {
        const request = result.transaction("workbooks").objectStore("workbooks").get("Orders");
        request.addEventListener("success", () => {
          const text = new TextDecoder().decode(request.result);
          resolve(text.length > 5e6 && text.includes(`"100"`));
        });
      });
    });
  for (let tries = 0; !(await page.evaluate(isSaved)); tries++) {
    assert.ok(tries < 300, "the document was never saved");
    await page.waitForTimeout(100);
  }
  await page.reload();
  await shows("Draft", "A2", "#ERROR");
  await tab.waitForTool("read_range");
  assert.equal((await call("read_range", { first: 40_005, count: 1 })).rows[0].cells[4].value, "450");
  assert.deepEqual([tab.errors, tab.logged], [[], []]);
});
