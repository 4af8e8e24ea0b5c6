import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { launch } from "../support/browser.mjs";
import { root, webmcp } from "../support/cli.mjs";
import { serve } from "../support/serve.mjs";
import { assertFits, withoutWasm } from "./screens.mjs";

let browser, server, tab;
const background = () => tab.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
const paint = async (color) => (await tab.callTool("set_background_color", { color })).output;

before(async () => {
  await webmcp(["build", "-p", "color-picker"]);
  server = await serve(join(root, "examples/color-picker"));
  browser = await launch();
  tab = await browser.open(`${server.url}web/`);
  await tab.waitForTool("set_background_color");
});
after(() => Promise.all([browser?.close(), server?.close()]));

test("an agent paints the page, and only then is the wasm fetched", async () => {
  assert.deepEqual(
    server.requests.filter((path) => path.endsWith(".wasm")),
    [],
  );
  assert.deepEqual(await paint("coral"), { result: "rgb(255, 127, 80)" });
  assert.equal(await background(), "rgb(255, 127, 80)");
});

test("what is not a color is an error, and changes nothing", async () => {
  const painted = await background();
  for (const color of ["blurple", "inherit", "var(--x)", "red; display: none", "red 50%"]) {
    const { isError, content } = await paint(color);
    assert.ok(isError, color);
    assert.match(content[0].text, /is not a CSS color/);
  }
  assert.equal(await background(), painted);
});

test("a person's click reaches the same function", async () => {
  await tab.page.getByRole("button", { name: "gold" }).click();
  assert.equal(await background(), "rgb(255, 215, 0)");
  assert.deepEqual([...tab.errors, ...tab.logged], []);
});

test("the color outlives a reload, whoever chose it", async () => {
  await paint("seagreen");
  await tab.page.reload();
  await tab.page.getByText("The page is rgb(46, 139, 87).").waitFor();
  assert.equal(await background(), "rgb(46, 139, 87)");
  await assertFits(tab.page, "color-picker");
});

test("the person is told if the wasm does not load, and can try again", async (t) => {
  const { page, errors, close } = await browser.open(`${server.url}web/`, { before: withoutWasm });
  t.after(close);
  await page.getByRole("button", { name: "gold" }).click();
  await page.getByRole("status").getByText("The page could not be painted.").waitFor();
  await page.unrouteAll();
  await page.keyboard.press("Enter");
  await page.getByText("The page is rgb(255, 215, 0).").waitFor();
  assert.deepEqual(errors, []);
});

test("it is clean under lint", async () => {
  assert.match((await webmcp(["lint", "-p", "color-picker"])).stderr, / 0 warnings/);
});
