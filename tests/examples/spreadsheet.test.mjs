// examples/spreadsheet in Chromium: a person and an agent in two documents. The tests run in order.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { build } from "vite";
import { launch } from "../support/browser.mjs";
import { root, webmcp } from "../support/cli.mjs";
import { STRICT_CSP, serve } from "../support/serve.mjs";
import { assertFits, hasFocus, withoutWasm } from "./screens.mjs";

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

test("an edit that changes nothing leaves nothing to undo", async () => {
  for (const input of ["once", "once"]) await call("set_cell", { cell: "A3", input });
  await call("undo");
  await shows("Draft", "A3", "");
});

test("the keyboard moves between cells, takes typing back, and can leave the sheet", async () => {
  await type("Orders", "B1", "kept");
  assert.ok(await hasFocus(cell("Orders", "B2")));
  await page.keyboard.type("dropped");
  for (const key of ["Escape", "ArrowUp"]) await page.keyboard.press(key);
  assert.ok(await hasFocus(cell("Orders", "B1")));
  await shows("Orders", "B2", "");
  for (let column = 0; column < 4; column++) await page.keyboard.press("Tab");
  assert.ok(await hasFocus(sheet("Draft").getByRole("button", { name: "Undo" })));
});

test("a large document renders only the rows in view, and follows edits there", async () => {
  await sheet("Orders").getByRole("button", { name: "Add 5 MB" }).dblclick();
  await sheet("Orders").getByText("60,001 rows").waitFor();
  await sheet("Orders")
    .locator(".rows")
    .evaluate((rows) => rows.scrollTo(0, 28 * 40_000));
  await type("Orders", "C40005", "100");
  await shows("Orders", "E40005", "450");
  assert.equal(await sheet("Orders").getByRole("textbox").count(), 50 * 5);
  await assertFits(page, "spreadsheet");
});

test("typing that is scrolled out of view is kept", async () => {
  await cell("Orders", "A40005").fill("scrolled away");
  await sheet("Orders")
    .locator(".rows")
    .evaluate((rows) => rows.scrollTo(0, 0));
  await shows("Orders", "A1", "4");
  assert.equal((await call("read_range", { first: 40_005, count: 1 })).rows[0].cells[0].input, "scrolled away");
});

test("both documents are there after a reload, with what was being typed", async () => {
  await sheet("Orders").getByText("Saved", { exact: true }).waitFor();
  await cell("Draft", "C1").fill("half typed");
  const asked = page.waitForEvent("dialog").then(async (dialog) => (await dialog.accept(), dialog.type()));
  await page.reload();
  assert.equal(await asked, "beforeunload");
  await shows("Draft", "A2", "#ERROR");
  assert.equal(await cell("Draft", "C1").inputValue(), "half typed");
  await tab.waitForTool("read_range");
  assert.equal((await call("read_range", { first: 40_005, count: 1 })).rows[0].cells[4].value, "450");
  assert.deepEqual([tab.errors, tab.logged], [[], []]);
});

test("a save that fails is reported, and the next edit saves all", async () => {
  await page.evaluate(() => {
    const { commit, abort } = IDBTransaction.prototype;
    IDBTransaction.prototype.commit = function () {
      IDBTransaction.prototype.commit = commit;
      abort.call(this);
    };
  });
  await type("Draft", "D1", "first");
  assert.match(await sheet("Draft").getByRole("alert").textContent(), /^Not saved/);
  await type("Draft", "D2", "second");
  await sheet("Draft").getByText("Saved", { exact: true }).waitFor();
});

test("a second tab waits for the first, and so cannot save over it", async () => {
  const opening = page.evaluate(() => void open(location.href, "", "noopener"));
  const [other] = await Promise.all([page.context().waitForEvent("page"), opening]);
  await other.getByText("open in another tab").waitFor();
  await page.goto("about:blank");
  assert.equal(
    await other.getByRole("region", { name: "Draft" }).getByLabel("D1", { exact: true }).inputValue(),
    "first",
  );
});

test("the person is told if the wasm does not load", async () => {
  const { page } = await browser.open(server.url, { before: withoutWasm });
  assert.match(await page.getByRole("alert").textContent(), /could not be opened/);
});
