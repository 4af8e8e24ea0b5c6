// One toolset through `wasm()`, through `remote()` against the real endpoint, and over MCP.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { root, webmcp } from "../support/cli.mjs";
import { connectHttp, connectStdio, listen, until } from "../support/mcp.mjs";
import {
  bare,
  DECLINED,
  failure,
  fixture,
  MAX_INPUT_BYTES,
  NOBODY_TO_ASK,
  plain,
  postPage,
} from "../support/office.mjs";
import { unique, untilMarked } from "../support/office.mjs";

// The fixture has the feature `http` on, so this also shows that such a crate builds for wasm.
const crate = join(root, "tests/fixtures/server");
await webmcp(["build"], { cwd: crate });
const { Office } = await import(pathToFileURL(join(crate, "webmcp/webmcp.js")));

const server = await listen(fixture, { args: ["http"] });
const [mcp, stdio] = await Promise.all([connectHttp(`${server.url}mcp`), connectStdio(fixture, { version: "v1" })]);
after(() => Promise.all([mcp.close(), stdio.close(), server.close()]));
const [wasm, remote] = [Office.wasm(), Office.remote(`${server.url}page`)];

const nested = (depth) => (depth ? [nested(depth - 1)] : []);

test("every host gives the same results and the same error text", async () => {
  const calls = [
    ["placeOrder", { items: [{ sku: "tea", qty: 2 }], gift: true }],
    ["placeOrder", { items: [{ sku: "tea", qty: "2" }] }],
    ["placeOrder", { items: [{ sku: "gone", qty: 1 }] }],
    ["placeOrder", { items: [{ sku: "", qty: 11 }, { qty: 1.5 }], gfit: true }],
    ["placeOrder", { items: nested(300) }],
    ["echo", {}],
    ["echo", { text: "é 漢 🙂 \u0000" }],
    ["echo", { text: "half a pair \ud83d" }],
    ["echo", { text: "x".repeat(MAX_INPUT_BYTES) }],
    ["reportSteps", { steps: [2 ** 53] }],
    ["mark", { key: "nothing to return" }],
    ["drawGallery", {}],
    ["hangTooLong", { key: "parity" }],
    ["unpinNote", { text: "nobody to ask" }],
  ];
  for (const [key, input] of calls) {
    const expected = await wasm.execute(key, input);
    assert.deepEqual(await remote.execute(key, input), expected);
    for (const client of [mcp, stdio]) {
      const result = plain(await client.callTool(Office.definitions[key].name, input));
      assert.deepEqual(result.structuredContent ?? result, expected);
    }
  }
});

test("MCP lists the bindings' definitions", async () => {
  const essentials = ({ name, title, description, inputSchema, outputSchema }) => ({
    name,
    title,
    description,
    inputSchema,
    outputSchema,
  });
  assert.deepEqual((await mcp.listTools()).map(essentials), Object.values(Office.definitions).map(essentials));
});

for (const [name, handle] of Object.entries({ wasm, remote })) {
  test(`${name}: progress and the hooks are the same`, async () => {
    const [text, heard] = [unique(), []];
    assert.equal(await handle.tools.reportSteps({ steps: [7] }, { onProgress: (progress) => heard.push(progress) }), 1);
    assert.deepEqual(heard.splice(0), [{ progress: 7, total: 100, message: "step 7" }]);

    await handle.tools.pinNote({ text });
    assert.deepEqual(await handle.execute("unpinNote", { text }), failure(NOBODY_TO_ASK));
    assert.deepEqual(await handle.execute("unpinNote", { text }, { confirm: () => false }), failure(DECLINED));
    const hooks = {
      confirm: ({ input }) => heard.push(["confirm", input]) > 0,
      onCall: ({ key }) => heard.push(["call", key]),
      onResult: ({ output }) => heard.push(["result", output]),
    };
    assert.deepEqual(await handle.execute("unpinNote", { text }, hooks), { result: true });
    assert.deepEqual(heard, [
      ["confirm", { text }],
      ["call", "unpinNote"],
      ["result", true],
    ]);
  });
}

test("cancelling a remote call drops its future on the server", async () => {
  const [key, controller] = [unique(), new AbortController()];
  const calling = remote.tools.hang({ key }, { signal: controller.signal });
  await untilMarked(mcp, key);
  controller.abort();
  await assert.rejects(calling, { kind: "cancelled" });
  await untilMarked(mcp, `${key} stopped`);
});

test("the URL and the headers are read for each call, and a running call keeps its own", async () => {
  let [path, origin] = ["page", new URL(server.url).origin];
  const handle = Office.remote(() => server.url + path, { headers: () => ({ Origin: origin }) });
  const text = unique();
  const confirm = () => Boolean((path = "smaller/page"));
  await handle.tools.pinNote({ text });
  assert.deepEqual(await handle.execute("unpinNote", { text }, { confirm }), { result: true });
  await assert.rejects(handle.tools.listNotes({}), { kind: "unavailable", message: /list_notes/ });

  origin = "https://other.example";
  await assert.rejects(handle.tools.echo({ text }), { kind: "unavailable", message: /allow_origin/ });
  assert.equal((await bare(mcp, "list_notes")).includes(text), false);
});

test("a write whose server dies has an unknown outcome, and a read does not", async (t) => {
  const doomed = await listen(fixture, { args: ["http"] });
  t.after(() => doomed.close());
  const url = `${doomed.url}page`;
  const { tools } = Office.remote(url);
  const failures = [
    assert.rejects(tools.block({ key: "write" }), { kind: "unknown" }),
    assert.rejects(tools.hang({ key: "read" }), { kind: "unavailable" }),
  ];
  for (const key of ["write", "read"]) {
    await until(async () => (await (await postPage(url, "is_marked", JSON.stringify({ key }))).json()).result);
  }
  await doomed.close("SIGKILL");
  await Promise.all(failures);
});
