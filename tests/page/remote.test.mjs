// remote() against a server that answers as each test says.
import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { buildFixture, failure, until } from "../support/page.mjs";
import { serve } from "../support/serve.mjs";

const { dir, load } = await buildFixture();
const { Notes } = await load();

let requests, answer;
const server = await serve(dir, {
  async intercept(request, response) {
    const seen = { path: request.url, headers: request.headers, body: await text(request) };
    requests.push(seen);
    answer(response, seen);
    return true;
  },
});
after(() => server.close());

function remote(reply, url = server.url, options = {}) {
  requests = [];
  answer = reply;
  return Notes.remote(url, options);
}
const json = (status, body) => (response) => response.writeHead(status).end(JSON.stringify(body));

test("a result and an error come back as from wasm()", async () => {
  assert.deepEqual(await remote(json(200, { result: 1 })).execute("pinNote", { text: "a" }), { result: 1 });
  assert.deepEqual([requests[0].headers["webmcp-tool"], requests[0].body], ["pin-note", '{"text":"a"}']);
  assert.deepEqual(await remote(json(200, { error: "Full." })).execute("pinNote", { text: "a" }), failure("Full."));
});

test("a live query is asked again after the handle's own writes, and not after its reads", async () => {
  const pinned = [];
  const notes = remote((response, { headers, body }) => {
    const result = headers["webmcp-tool"] === "pin-note" ? pinned.push(JSON.parse(body).text) : pinned;
    json(200, { result })(response);
  });
  const seen = [];
  notes.onChange(() => seen.push("change"));
  notes.watch("listNotes", {}, (texts) => seen.push(texts));
  await until(() => seen.length === 1);
  await notes.tools.listNotes();
  await notes.tools.pinNote({ text: "a" });
  await until(() => seen.length === 3);
  assert.deepEqual([seen, requests.length], [[[], "change", ["a"]], 4]);
  notes.dispose();
});

test("headers are read for each call, and a call keeps the URL it started with", async () => {
  let context = "first";
  const reply = (response, { headers }) =>
    json(200, { result: headers["webmcp-check"] ? { keep: 0 } : null })(response);
  const notes = remote(reply, () => server.url + context, { headers: () => ({ "X-Token": context }) });
  const confirm = () => (context = "second") !== "";
  await notes.execute("clear", { keep: 0 }, { confirm });
  await notes.execute("listNotes");
  const summary = ({ path, headers }) => [
    path,
    headers["x-token"],
    headers["webmcp-check"],
    headers["webmcp-confirmed"],
  ];
  assert.deepEqual(requests.map(summary), [
    ["/first", "first", "1", undefined],
    ["/first", "second", undefined, "1"],
    ["/second", "second", undefined, undefined],
  ]);
});

test("an unconfirmed call is only checked", async () => {
  const answered = await remote(json(200, { result: { keep: 0 } })).execute("clear", { keep: 0 });
  assert.match(answered.content[0].text, /no way to ask/);
  assert.deepEqual(
    requests.map(({ headers }) => headers["webmcp-check"]),
    ["1"],
  );
});

test("a write without an answer has an unknown outcome, and is not repeated", async () => {
  const replies = [
    (response) => response.destroy(),
    json(502, { error: "Bad gateway." }),
    (response) => response.end("<html>"),
    (response) => response.writeHead(200).write('{"resu', () => response.destroy()),
  ];
  for (const reply of replies) {
    await assert.rejects(remote(reply).tools.pinNote({ text: "a" }), {
      kind: "unknown",
      message: /outcome is unknown/,
    });
    assert.equal(requests.length, 1);
    await assert.rejects(remote(reply).tools.listNotes(), { kind: "unavailable" });
  }
});

test("so has a write that is cancelled once sent", async () => {
  for (const [key, kind] of [
    ["pinNote", "unknown"],
    ["listNotes", "cancelled"],
  ]) {
    const controller = new AbortController();
    const call = remote(() => controller.abort()).tools[key]({}, { signal: controller.signal });
    await assert.rejects(call, { kind, message: /^The call was cancelled\./ });
  }
});

test("a refusal or a redirect means that the tool did not run", async () => {
  const pin = (reply) => remote(reply).tools.pinNote({ text: "a" });
  await assert.rejects(pin(json(403, { error: "Sign in." })), { kind: "unavailable", message: "Sign in." });
  await assert.rejects(
    pin((response) => response.writeHead(401).end("<html>")),
    /401, so the tool did not run/,
  );
  await assert.rejects(
    pin((response) => response.writeHead(307, { Location: "/elsewhere" }).end()),
    /redirected/,
  );
  assert.equal(requests.length, 1);
});

test("progress is read line by line, however it is cut", async () => {
  const body = Buffer.from('{"progress":{"progress":1,"message":"é"}}\r\n\n{"progress":{"progress":2}}\n{"result":3}');
  const notes = remote(async (response) => {
    response.writeHead(200, { "Content-Type": "application/x-ndjson" });
    for (const byte of body) await new Promise((resolve) => response.write(Buffer.of(byte), resolve));
    response.end();
  });
  const seen = [];
  assert.equal(await notes.tools.waitForNote({ seen: 0 }, { onProgress: (progress) => seen.push(progress) }), 3);
  assert.deepEqual(seen, [{ progress: 1, message: "é" }, { progress: 2 }]);
});
