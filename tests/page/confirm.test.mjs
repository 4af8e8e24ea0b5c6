// Asking the person: the built-in dialog, and the page's one queue of questions.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { failure, fixtureSite } from "../support/page.mjs";
import { serve } from "../support/serve.mjs";

const { dir, server, open } = await fixtureSite();

const DECLINED = failure("The person declined this call, so the tool did not run.");
const CANCELLED = failure("The call was cancelled.");
const DONE = { result: null };

async function mount(t, path) {
  const tab = await open(t, path);
  await tab.run(async () => {
    window.notes = Notes.wasm({ state: { notes: ["a", "b", "c"] }, onPanic() {} });
    await (window.registration = notes.register()).ready;
  });
  return {
    ...tab,
    dialog: tab.page.getByRole("alertdialog"),
    button: (name) => tab.page.getByRole("button", { name }),
    left: () => tab.run(() => notes.tools.listNotes()),
  };
}

describe("the built-in dialog", () => {
  test("is loaded when it is needed, and only Allow lets the tool run", async (t) => {
    const { call, dialog, button, left, page, run } = await mount(t);
    await call("list_notes");
    assert.ok(!server.requests.some((path) => /dialog|questions/.test(path)));
    await run(() => document.body.appendChild(document.createElement("input")).focus());

    for (const key of ["Enter", "Escape"]) {
      const asking = call("clear", { keep: 0 });
      await dialog.waitFor();
      await page.keyboard.press(key);
      assert.deepEqual(await asking, DECLINED);
      assert.equal(await run(() => document.activeElement.localName), "input");
    }
    const asking = call("clear", { keep: "2" });
    assert.match(await dialog.ariaSnapshot(), /alertdialog "Let the agent use “clear”\?".*Removes all.*keep.*"2"/s);
    await button("Allow").click();
    assert.deepEqual([await asking, await left(), await dialog.count()], [DONE, ["a", "b"], 0]);
  });

  test("shows everything as text, under the strictest policy", async (t) => {
    const csp = "default-src 'none'; script-src 'self'; require-trusted-types-for 'script'";
    const site = await serve(dir, { csp });
    t.after(() => site.close());
    const { run, page, logged } = await open(t, site.url, { viewport: { width: 360, height: 480 } });
    await run(async () => {
      const { showDialog } = await import("./webmcp/runtime/dialog.js");
      const input = { long: "x".repeat(9000), "<b>": "<img src=x>", file: "a\u202Etxt.exe" };
      showDialog({ name: "wipe", title: "<i>Wipe</i>", description: "<hr>" }, input, new AbortController().signal);
    });
    assert.deepEqual(await page.locator("dd").allTextContents(), [
      `"${"x".repeat(9000)}"`,
      '"<img src=x>"',
      '"a\\u{202e}txt.exe"',
    ]);
    assert.equal(await page.locator("dialog :is(b, i, hr, img)").count(), 0);
    const { x, y, width, height } = await page.getByRole("button", { name: "Allow" }).boundingBox();
    assert.ok(x + width < 360 && y + height < 480);
    assert.deepEqual(logged, []);
  });

  const interrupted = (reason) => failure(`The call was interrupted because ${reason}.`);
  for (const [event, provoke, expected] of [
    ["its tool is withdrawn", () => registration.update({ only: ["listNotes"] }), CANCELLED],
    ["its toolset is unregistered", () => registration.unregister(), CANCELLED],
    ["its handle is disposed of", () => notes.dispose(), CANCELLED],
    ["the state is replaced", () => notes.restart().then(() => {}), interrupted("the tools were restarted")],
    [
      "another call panics",
      () => Faults.wasm({ share: notes }).execute("pinThenPanic"),
      interrupted("another call panicked"),
    ],
  ]) {
    test(`closes when ${event}, and so do the questions behind it`, async (t) => {
      const { call, dialog, run, page } = await mount(t);
      const asking = [call("clear", { keep: 0 }), call("clear", { keep: 1 })];
      await Promise.all([dialog.waitFor(), call("list_notes")]);
      await run(provoke);
      assert.deepEqual(await Promise.all(asking), [expected, expected]);
      assert.equal(await page.locator("dialog").count(), 0);
    });
  }

  test("closes when the agent cancels", async (t) => {
    const { callTool, dialog, left } = await mount(t);
    const controller = new AbortController();
    const asking = callTool("clear", { keep: 0 }, { signal: controller.signal });
    await dialog.waitFor();
    controller.abort();
    await dialog.waitFor({ state: "detached" });
    assert.deepEqual([(await asking).status, await left()], ["Canceled", ["a", "b", "c"]]);
  });
});

describe("a page's own dialog", () => {
  /** Two toolsets, from two copies of the bindings, whose hooks show questions on one button. */
  async function mountTwo(t) {
    const site = await serve(dir, { mounts: { "/copy/": `${dir}/webmcp` } });
    t.after(() => site.close());
    const tab = await open(t, site.url);
    await tab.run(async () => {
      const button = document.body.appendChild(document.createElement("button"));
      const confirm = ({ name }) =>
        new Promise((resolve) => {
          button.textContent = name;
          window.answer = resolve;
        });
      button.addEventListener("click", () => ((button.textContent = "none"), answer(true)));
      window.first = Notes.wasm().register({ prefix: "a_", confirm });
      await first.ready;
      await (await import("./copy/webmcp.js")).Notes.wasm().register({ prefix: "b_", confirm }).ready;
    });
    const shown = (name) => tab.page.getByRole("button", { name }).waitFor();
    const first = tab.call("a_clear", { keep: 0 });
    await shown("a_clear");
    const second = tab.call("b_clear", { keep: 0 });
    await tab.call("b_list_notes");
    return { ...tab, shown, first, second };
  }

  test("gets one question at a time, and one double click answers one", async (t) => {
    const { run, shown, first, second } = await mountTwo(t);
    await run(async () => {
      answer(true);
      await new Promise((resolve) => setTimeout(resolve, 150));
      answer(true);
    });
    await shown("b_clear");
    await run(() => answer(false));
    assert.deepEqual([await first, await second], [DONE, DECLINED]);
  });

  test("is not answered by the second click of a slow double click, or by a held key", async (t) => {
    const { page, shown, first, second } = await mountTwo(t);
    await page.getByRole("button").click();
    await page.keyboard.down("Enter");
    await shown("b_clear");
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await page.keyboard.down("Enter");
    assert.equal(await page.textContent("button"), "b_clear");
    await page.getByRole("button").click();
    assert.deepEqual([await first, await second], [DONE, DONE]);
  });

  test("cannot allow a tool that has been withdrawn, or hold up the next question", async (t) => {
    const { run, shown, first, second } = await mountTwo(t);
    await run(() => (window.first.unregister(), answer(true)));
    await shown("b_clear");
    await run(() => answer(true));
    assert.deepEqual([await first, await second], [CANCELLED, DONE]);
  });
});
