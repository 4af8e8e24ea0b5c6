// The inspector on one of each kind of toolset. The tests run in order, as a day's work would.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import { launch } from "../support/browser.mjs";
import { dev, inspect } from "../support/dev.mjs";
import { project } from "../support/project.mjs";

const TOOLS = readFileSync(new URL("../fixtures/inspector/tools.rs", import.meta.url), "utf8");
const crate = project({ files: { "src/lib.rs": TOOLS } });

let server, browser, tab, page;

const { button, input, open, pick, run, result, failure, marked, text, state, focused, reloadAfter } = inspect(
  () => page,
);
const untilTotal = (total) => page.locator("#side > .json", { hasText: `"total": ${total}\n` }).waitFor();
const reload = () => reloadAfter(() => page.reload());

async function typeJson(json) {
  await button("JSON").click();
  await input("Arguments as JSON").fill(json);
}

/** All that this origin has in IndexedDB, as JSON. */
const stored = () =>
  page.evaluate(async () => {
    const resultOf = (request) =>
      new Promise((done) => request.addEventListener("success", () => done(request.result)));
    const all = [];
    for (const { name } of await indexedDB.databases())
      all.push(
        await resultOf((await resultOf(indexedDB.open(name))).transaction("values").objectStore("values").getAll()),
      );
    return JSON.stringify(all, (_key, it) => (it instanceof Map ? [...it] : it));
  });

before(async () => {
  [server, browser] = await Promise.all([dev([], { cwd: crate.dir, env: crate.env }), launch()]);
  tab = await browser.open(server.inspector);
  page = tab.page;
  await button("Run").waitFor();
});
after(() => Promise.all([browser?.close(), server?.stop()]));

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

test("marks a map's key when it is the key that is wrong, and has one box for a number that is not zero", async () => {
  await open("arrange");
  await input("step").fill("4");
  await button("Give floors").click();
  await button("Add to floors").click();
  await input("floors value").fill("1");
  await input("floors key").fill("__proto__");
  await button("Run").click();
  await button("floors.__proto__").click();
  assert.deepEqual([await marked(), await focused()], [["floors key"], "floors key"]);
  await run("arrange", { "floors key": "-1" });
  assert.deepEqual(await result(), { result: "None Some({-1: 1}) Some(4) None" });
});

test("takes no word for a pair, and leaves room for lists within lists on a narrow screen", async (t) => {
  t.after(() => page.setViewportSize({ width: 1280, height: 720 }));
  await page.setViewportSize({ width: 360, height: 720 });
  await typeJson(`{"label": [[[[["ab"]]]]]}`);
  await button("Form").click();
  const box = page.locator("main textarea").first();
  assert.equal(await box.inputValue(), "ab");
  assert.ok((await box.boundingBox()).width > 150);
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
    [`{"count": 9007199254740993}`, /stays as JSON/],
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
  await reload();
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
  await page.getByText("Definition").focus();
  for (const key of ["Tab", "Tab"]) await page.keyboard.press(key);
  assert.equal(await focused(), "Allow", "the keyboard gets there before the history");
  await page.keyboard.press("Enter");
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

test("stores no secret from a form, a call, a result or the state, and says what a reload lacks", async () => {
  await run("sign_in", { user: "Ada", password: "hush-first" });
  assert.equal(await failure(), "hush-first is not enough.");
  await button("Give headers").click();
  for (const [key, value] of Object.entries({ Accept: "anything", "X-Api-Key": "hush-key" })) {
    await button("Add to headers").click();
    await input("headers key").last().fill(key);
    await input("headers value").last().fill(value);
  }
  await run("sign_in", { pin: "hush-pin" });
  assert.deepEqual(await result(), { user: "Ada", token: "hush-token" });
  await tab.callTool("sign_in", { user: "Bot", password: "hush-agent", headers: '{"Cookie": "hush-text"}' });
  assert.match(await stored(), /anything/);
  assert.doesNotMatch(await stored(), /hush/);

  await reload();
  const LACKS = "came back without password, pin, and headers.X-Api-Key.";
  assert.ok((await text("form .notice")).includes(LACKS));
  assert.deepEqual([await input("user").inputValue(), await input("password").inputValue()], ["Ada", ""]);
  assert.match(await text("#result .notice"), /without password, pin, headers.X-Api-Key, and token/);
  assert.deepEqual([await result(), await state()], [{ user: "Ada" }, { user: "Ada", token: null }]);
  assert.match(await text("#side .notice"), /without token/);
  await input("password").fill("hush-again");
  assert.match(await text("form .notice"), /without pin and headers/);
  await page.getByText("Its arguments", { exact: true }).click();
  await button("Use these arguments").click();
  assert.ok((await text("form .notice")).includes(LACKS));
  await page.locator("#history button", { hasText: "sign_in" }).last().click();
  assert.match(await text("#result"), /Failed.*without password and its answer/);
});

test("stores none from JSON either, finished or not, until it is asked to", async () => {
  await typeJson(`{"password": "hush-whole", "user": "Grace"}`);
  assert.match(await stored(), /Grace/);
  assert.doesNotMatch(await stored(), /hush/);
  await typeJson(`{"user": "Alan", "password": "hush-par`);
  assert.doesNotMatch(await stored(), /hush/);

  await page.getByLabel("Store secrets").check();
  await reload();
  assert.match(await input("Arguments as JSON").inputValue(), /hush-par/);
  await page.getByLabel("Store secrets").uncheck();
  assert.doesNotMatch(await stored(), /hush/);
  await reload();
  assert.equal(await input("Arguments as JSON").inputValue(), `{"user": "Alan", "password"`);
  assert.match(await text("form .notice"), /the JSON after password/);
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
  await reload();
  assert.deepEqual([await page.locator("#history li").count(), await state()], [calls, { total: 5 }]);
  assert.match(await failure(), /reloaded or closed before this call ended/);
  await open("fill");
  assert.match(await page.locator("#result .bar").textContent(), /Success.*2\.9 MB/);
  await page.locator("[href='#Track/add']").click();
  assert.match(await page.locator("#side .notice").textContent(), /could not be restored.*no JSON form/);

  await button("Clear").click();
  assert.equal(await page.locator("#history li").count(), 0);
  assert.equal(await focused(), "Undo clearing");
  await page.keyboard.press("Enter");
  assert.equal(await page.locator("#history li").count(), calls);
});

// At once, since the second tab spends its time waiting for the first one's database.
describe("in other tabs, it", { concurrency: true }, () => {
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
    await reload();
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
