// The inspector on the fixtures that have every kind of type, every kind of result, and a server.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { launch } from "../support/browser.mjs";
import { root, webmcp } from "../support/cli.mjs";
import { dev, inspect } from "../support/dev.mjs";
import { listen, until } from "../support/mcp.mjs";
import { fixture, postPage, unique } from "../support/office.mjs";
import { folder } from "../support/project.mjs";

const browser = await launch();
let session, tab, page;
after(() => browser.close());

const { button, input, open, pick, run, result, failure, marked } = inspect(() => page);
const text = (selector) => page.locator(selector).textContent();

/** Opens the inspector for the tests of one group. */
function inspecting(args) {
  before(async () => {
    session = await dev([...(await args()), "--out-dir", folder()]);
    tab = await browser.open(session.inspector, { timezoneId: "Asia/Kolkata" });
    page = tab.page;
  });
  after(async () => {
    await Promise.all([tab.close(), session.stop()]);
    assert.deepEqual(tab.errors, []);
  });
}

describe("forms", () => {
  inspecting(() => ["--package", "corpus"]);

  test("the form holds each value of the corpus", async () => {
    const samples = JSON.parse(readFileSync(join(root, "tests/fixtures/corpus/samples.json"), "utf8"));
    await button("Run").waitFor();
    // In the page, since there are hundreds of steps.
    const outcomes = await page.evaluate((samples) => {
      const press = (label) =>
        [...document.querySelectorAll("main button")].find((it) => it.textContent === label).click();
      return [...document.querySelectorAll("#toolsets a")].flatMap((link) =>
        (samples[link.text]?.accepts ?? []).map(({ input: value }) => {
          link.click();
          press("JSON");
          const raw = document.querySelector(".raw");
          raw.value = JSON.stringify({ value });
          raw.dispatchEvent(new Event("input", { bubbles: true }));
          press("Form");
          const isForm = !document.querySelector(".raw");
          press("JSON");
          return { name: link.text, value, isForm, back: JSON.parse(document.querySelector(".raw").value).value };
        }),
      );
    }, samples);
    assert.ok(new Set(outcomes.map((it) => it.name)).size > 50);
    for (const { name, value, back } of outcomes) assert.deepEqual(back, value, name);

    assert.deepEqual([...new Set(outcomes.filter((it) => !it.isForm).map((it) => it.name))], []);
  });

  test("a tuple has a box for each item", async () => {
    await open("tuples");
    await button("Form").click();
    await run("tuples", { "entry[0]": "seven", "entry[1]": "700" });
    await failure();
    assert.deepEqual(await marked(), ["entry[1]"]);
    await run("tuples", { "entry[1]": "7" });
    assert.deepEqual((await result()).entry, ["seven", 7]);
  });

  test("a date's picker adds the seconds and the person's offset", async () => {
    await open("chrono_utc");
    await button("Form").click();
    await page.locator("[type=datetime-local]").fill("2026-03-01T12:30");
    await page.locator("[type=date]").fill("2026-03-02");
    assert.equal(await input("at").inputValue(), "2026-03-01T12:30:00+05:30");
    await button("Run").click();
    assert.deepEqual(await result(), { at: "2026-03-01T07:00:00Z", day: "2026-03-02" });
  });

  test("an externally tagged variant is named once", async () => {
    await open("enum_external");
    await button("Form").click();
    assert.deepEqual(await input("kind of value").locator("option").allTextContents(), [
      "Stop",
      "Say",
      "Jump",
      "Paint",
    ]);
    await pick("kind of value", "Say");
    assert.deepEqual(await page.locator(".caption code").allTextContents(), ["value"]);
    await run("enum_external", { Say: "hi" });
    assert.deepEqual(await result(), { result: { Say: "hi" } });
  });
});

describe("results", () => {
  inspecting(() => ["--package", "results-fixture"]);

  test("text is shown as it is, and a summary beside its media", async () => {
    await run("as_text");
    assert.equal(await text("#result > .plain"), '# Title\n\n"\\d+" matches digits.');
    await run("summarise");
    assert.equal(await text("#result > .plain"), "Found four things.");
    assert.equal(await page.getByRole("link", { name: "Seven" }).getAttribute("href"), "https://example.com/7");
    const figures = await page.locator("figure").allTextContents();
    assert.match(figures.join("\n"), /data\.sound.*audio\/wav.*\n.*a\.csv.*a,b\n.*b\.bin.*2 bytes.*00 ff$/);
  });

  test("bytes come from a file, from text or from base64, and can be saved", async () => {
    await open("measure");
    await input("file for file").setInputFiles({ name: "a b.bin", mimeType: "x/y", buffer: Buffer.alloc(70_001, 255) });
    await page.getByText("a b.bin (70.0 kB)").waitFor();
    await button("Run").click();
    assert.deepEqual(await result(), { result: 70_001 });
    await button("Remove the file").click();
    await run("measure", { file: "AQID" });
    assert.deepEqual(await result(), { result: 3 });

    await open("pack");
    await pick("kind of entry", "File");
    await pick("encoding of body", "text");
    await run("pack", { body: "abc" });
    const [download] = await Promise.all([page.waitForEvent("download"), button("Save").click()]);
    assert.equal(readFileSync(await download.path(), "utf8"), "cba");
  });

  test("a typed error shows its kind and its data", async () => {
    await run("get", { id: "7" });
    assert.equal(await failure(), "There is no ticket 7.");
    assert.deepEqual(JSON.parse(await text(".error .json")), { code: "NotFound", id: 7 });
    assert.equal(await text(".error .facts"), "kind: failed");
    await page.locator("[href='#Terse/repeat']").click();
    await input("text").fill("abc");
    await input("times").fill("1000");
    await button("Run").click();
    assert.equal(await text(".error .facts"), "kind: unsendable");
  });

  test("an argument's choices follow the state", async () => {
    await page.locator("[href='#Tickets/add_sheet']").click();
    await input("name").fill("Travel");
    await button("Run").click();
    await result();
    await page.locator("[href='#Tickets/remove_sheets']").click();
    await page.locator("option", { hasText: "Travel" }).waitFor({ state: "attached" });
    await pick("firstSheet", "Travel");
    await button("Run").click();
    assert.deepEqual(await result(), { result: 1 });
    await page.locator("option", { hasText: "Travel (no longer a choice)" }).waitFor({ state: "attached" });
  });
});

const SERVER_ONLY = ["--package", "server-fixture", "--bin", "server-fixture"];

describe("a running server", () => {
  let server;
  inspecting(async () => {
    server = await listen(fixture, { args: ["http"] });
    return [...SERVER_ONLY, "--server", `${server.url}page`];
  });
  after(() => server.close("SIGKILL"));

  const isMarked = async (key) =>
    (await (await postPage(`${server.url}page`, "is_marked", JSON.stringify({ key }))).json()).result;

  test("is called with its guards as they are by default, by the person and by an agent", async () => {
    await run("pin_note", { text: "Größe" });
    assert.deepEqual(await result(), { result: null });
    await tab.waitForTool("count_notes");
    assert.deepEqual((await tab.callTool("count_notes", { key: unique() })).output, { result: 1 });
    assert.match(await page.locator("#history li").first().textContent(), /^count_notesagent/);
    await run("unpin_note", { text: "" });
    await failure();
    assert.deepEqual(await marked(), ["text"]);
    await run("unpin_note", { text: "Größe" });
    await button("Allow").click();
    assert.deepEqual(await result(), { result: true });
  });

  test("reports progress, and hears of a cancellation before and after it has begun to answer", async () => {
    for (const tool of ["hang", "block"]) {
      const key = unique();
      await run(tool, { key });
      await until(() => isMarked(key));
      if (tool === "hang") await page.locator("#result p", { hasText: /^1$/ }).waitFor();
      await button("Cancel").click();
      assert.match(await failure(), /cancelled/);
      await until(() => isMarked(`${key} stopped`));
    }
  });

  test("says so once it has stopped", async () => {
    await server.close("SIGKILL");
    await run("pin_note", { text: "late" });
    assert.match(await failure(), /^Nothing answers at 127\.0\.0\.1:\d+/);
    await page.getByText("Not connected").waitFor();
  });
});

describe("a server that asks who is calling", () => {
  let server;
  inspecting(async () => {
    server = await listen(fixture, { args: ["bank-http"] });
    return [...SERVER_ONLY, "--server", `${server.url}tools`];
  });
  after(() => server.close("SIGKILL"));

  const notice = (words) => page.locator("main > .notice", { hasText: words }).waitFor();
  async function connect(label, value) {
    await page.getByLabel(label).fill(value);
    await button("Connect").click();
  }

  test("a wrong path, a missing token and a missing permission are each explained", async () => {
    await open("close");
    await notice(/404.*where your server mounts page/);
    await connect("Path of Bank", "/page");
    await notice(/Sign in first.*Authorization/);
    await button("Run").click();
    assert.match(await text(".error .facts"), /HTTP 401/);
    await connect("Headers", "Bearer read");
    await notice("Write line 1 of the headers as Name: value");
    await connect("Headers", "Authorization: Bearer read");
    await notice("does not offer you this tool");
    await tab.waitForTool("halves");
    await tab.waitForNoTool("close");
  });

  test("the token outlasts a reload, and the server lists the choices", async () => {
    await connect("Headers", "Authorization: Bearer read+write");
    await tab.waitForTool("close");
    await page.reload();
    await pick("branch", "south");
    await button("Run").click();
    await button("Allow").click();
    assert.deepEqual(await result(), { result: "read+write closed south" });
  });
});

describe("the relay", () => {
  const heard = [];
  const recorder = createServer(({ url, headers }, response) => {
    heard.push({ url, ...headers });
    response.writeHead(307, { Location: "/elsewhere", "Set-Cookie": "renewed=1", "X-Other": "1" }).end();
  });
  before(async () => {
    await once(recorder.listen(0, "127.0.0.1"), "listening");
    session = await dev([
      ...SERVER_ONLY,
      "--out-dir",
      folder(),
      "--server",
      `http://127.0.0.1:${recorder.address().port}`,
    ]);
  });
  after(() => Promise.all([recorder.close(), session.stop()]));

  const post = (path, headers, inspector = session.inspector) =>
    fetch(`${inspector}server${path}`, { method: "POST", headers, body: "{}", redirect: "manual" });
  const CALL = { "Webmcp-Tool": "echo" };

  test("passes on typed headers, and cookies only to the host that they belong to", async () => {
    const typed = { "Inspector-X-CSRF-Token": "t", "Inspector-Host": "other" };
    const { status, headers } = await post("/a?b", { ...CALL, ...typed, Cookie: "own=1", Authorization: "untyped" });
    assert.deepEqual(
      [status, ...["set-cookie", "location", "x-other"].map((it) => headers.get(it))],
      [307, "renewed=1", null, null],
    );
    const { url, host, cookie, authorization, "x-csrf-token": token } = heard.at(-1);
    assert.deepEqual(
      [url, host, cookie, authorization, token],
      ["/a?b", `127.0.0.1:${recorder.address().port}`, "own=1", undefined, "t"],
    );

    const otherName = session.inspector.replace("127.0.0.1", "localhost");
    assert.equal((await post("/", { ...CALL, Cookie: "own=1" }, otherName)).headers.get("set-cookie"), null);
    assert.equal(heard.at(-1).cookie, undefined);
    await post("/", { ...CALL, Cookie: "own=1", "Inspector-Cookie": "typed=1" });
    assert.equal(heard.at(-1).cookie, "typed=1");
  });

  test("passes on nothing but its own pages' calls", async () => {
    heard.length = 0;
    assert.equal((await post("/", {})).status, 405);
    assert.equal((await post("/", { ...CALL, Origin: "http://example.test" })).status, 403);
    assert.equal((await fetch(`${session.inspector}server/`, { headers: CALL })).status, 404);
    assert.deepEqual(heard, []);
  });

  test("an address that it cannot use is explained", async () => {
    const { stderr } = await webmcp(["dev", "--server", "localhost:3000"], { allowFailure: true });
    assert.match(stderr, /write the http:\/\/ address/);
  });
});
