// The inspector with `--server`, and the relay between them.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, describe, test } from "node:test";
import { launch } from "../support/browser.mjs";
import { webmcp } from "../support/cli.mjs";
import { inspect, inspecting } from "../support/dev.mjs";
import { listen, until } from "../support/mcp.mjs";
import { fixture, postPage, unique } from "../support/office.mjs";

const browser = await launch();
let tab, page;
after(() => browser.close());

const { button, open, pick, run, result, failure, marked, text } = inspect(() => page);

/** `start` gives the address of the server for a group of tests. */
const calling = (start, crate = ["--package", "server-fixture", "--bin", "server-fixture"]) =>
  inspecting(
    browser,
    async () => [...crate, "--server", await start()],
    (opened) => ([tab, page] = [opened, opened.page]),
  );

describe("a running server", () => {
  let server;
  calling(async () => {
    server = await listen(fixture, { args: ["http"] });
    return `${server.url}page`;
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
    assert.match(await failure(), /^Could not reach http:..127\.0\.0\.1:\d+/);
    await page.getByText("Not connected").waitFor();
  });
});

describe("a server that asks who is calling", () => {
  let server;
  calling(async () => {
    server = await listen(fixture, { args: ["bank-http"] });
    return `${server.url}tools`;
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
  /** By tool. Any other call is redirected. */
  const answers = {};
  const recorder = createServer(({ url, headers }, response) => {
    const answer = !headers["webmcp-list"] && answers[headers["webmcp-tool"]];
    if (answer) return answer(response);
    if (!headers["webmcp-list"]) heard.push({ url, ...headers });
    return response.writeHead(307, { Location: "/elsewhere", "Set-Cookie": "renewed=1", "X-Other": "1" }).end();
  });
  calling(async () => {
    await once(recorder.unref().listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${recorder.address().port}`;
  }, ["--package", "results-fixture"]);

  const post = (path, headers, inspector = page.url()) =>
    fetch(new URL(`server${path}`, inspector), { method: "POST", headers, body: "{}", redirect: "manual" });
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

    const otherName = page.url().replace("127.0.0.1", "localhost");
    assert.equal((await post("/", { ...CALL, Cookie: "own=1" }, otherName)).headers.get("set-cookie"), null);
    assert.equal(heard.at(-1).cookie, undefined);
    await post("/", { ...CALL, Cookie: "own=1", "Inspector-Cookie": "typed=1" });
    assert.equal(heard.at(-1).cookie, "typed=1");
  });

  test("passes on nothing but its own pages' calls", async () => {
    heard.length = 0;
    assert.equal((await post("/", {})).status, 405);
    assert.equal((await post("/", { ...CALL, Origin: "http://example.test" })).status, 403);
    assert.equal((await fetch(new URL("server/", page.url()), { headers: CALL })).status, 404);
    assert.deepEqual(heard, []);
  });

  test("an answer that is cut off is an error, even where the part that came is JSON", async () => {
    const cuts = [
      [{ "Content-Type": "application/json", "Content-Length": 100 }, '{"result": 1}'],
      [{ "Content-Type": "application/x-ndjson" }, '{"progress": {"progress": 1}}\n{"resu'],
      [],
    ];
    for (const [headers, start] of cuts) {
      answers.measure = (response) =>
        headers ? response.writeHead(200, headers).write(start, () => response.destroy()) : response.destroy();
      await run("measure");
      assert.match(
        await text("#result .error"),
        /^The answer from .* was cut off.*may have run.*kind: unknown/s,
        start,
      );
    }
  });

  test("a result that no longer fits its type is shown as it came", async () => {
    const older = { kind: "File", body: "not base64!" };
    // Late enough for the relay to have written to the browser meanwhile.
    answers.pack = (response) => setTimeout(() => response.end(JSON.stringify({ result: older })), 250);
    await run("pack");
    assert.deepEqual(await result(), { result: older });
  });

  test("an address that it cannot use is explained", async () => {
    const { stderr } = await webmcp(["dev", "--server", "localhost:3000"], { allowFailure: true });
    assert.match(stderr, /write the http:\/\/ address/);
  });
});
