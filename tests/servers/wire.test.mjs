// Messages that the official clients never send, and clients that misbehave.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { after, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { run } from "../support/cli.mjs";
import { headersFor, listen, request, until } from "../support/mcp.mjs";
import { fixture, NOBODY_TO_ASK, STARTED } from "../support/office.mjs";

const call = (id, name, input) => request(id, "tools/call", { name, arguments: input });
const legacy = (id, method, params) => ({ jsonrpc: "2.0", id, method, params });
const initialize = (protocolVersion, capabilities = {}) =>
  legacy("hello", "initialize", { protocolVersion, capabilities, clientInfo: { name: "pipe", version: "0" } });
const BATCH = [
  legacy(1, "tools/call", { name: "echo", arguments: { text: "hi" } }),
  legacy(undefined, "notifications/initialized"),
  legacy(2, "ping"),
  legacy(3, "tools/call", { name: "nothing" }),
];
const summary = (answers) =>
  answers.map(({ id, error, result }) => [id, error?.code ?? result.content?.[0].text]).toSorted();
const BATCH_ANSWERS = [
  [1, "hi"],
  [2, undefined],
  [3, -32602],
];

/** A server on stdio. Its answers are read only after `read()`. */
function start(t, ...args) {
  const child = spawn(fixture, args);
  t.after(() => child.kill("SIGKILL"));
  const [messages, closed] = [[], once(child, "close")];
  let log = "";
  child.stdin.on("error", () => {});
  child.stderr.setEncoding("utf8").on("data", (text) => (log += text));
  return {
    child,
    closed,
    messages,
    logged: (text) => until(() => log.includes(text)),
    read: () => createInterface(child.stdout).on("line", (line) => messages.push(JSON.parse(line))),
    send: (...all) =>
      child.stdin.write(all.map((it) => `${typeof it === "string" ? it : JSON.stringify(it)}\n`).join("")),
    to: (id) => until(() => messages.find((message) => message.id === id)),
    megabytes: async () => Number((await run("ps", ["-o", "rss=", "-p", child.pid])).stdout) / 1024,
  };
}

describe("stdio", () => {
  test("a whole float stays a float in free-form JSON", async (t) => {
    const server = start(t, "ported");
    server.read();
    const line = JSON.stringify(call(1, "promise", { how: "so", list: [2, "FLOAT"] }));
    server.send(line.replace('"FLOAT"', "2.0"));
    assert.equal((await server.to(1)).result.content[0].text, '{"how":"so","list":[2,2.0]}');
  });

  test("printing and child processes are harmless", async (t) => {
    const server = start(t, "bank", "none");
    server.read();
    for (let id = 0; id < 8; id++) server.send(call(id, "make_noise"));
    for (let id = 0; id < 8; id++) assert.deepEqual((await server.to(id)).result.structuredContent, { result: true });
    await server.logged("noise");
  });

  for (const signal of ["SIGTERM", "SIGINT"]) {
    test(`at ${signal} a write finishes and a question ends`, async (t) => {
      const server = start(t, "bank", "read+write");
      server.read();
      const close = legacy(1, "tools/call", { name: "close", arguments: { branch: "north" } });
      server.send(initialize("2025-11-25", { elicitation: {} }), close, call(2, "transfer", { key: "k", ms: 1000 }));
      server.send(call(3, "transfer", { key: "endless", ms: 600_000 }));
      await Promise.all([server.logged("debited k"), server.logged("debited endless")]);
      server.child.kill(signal);
      assert.deepEqual(await server.closed, [0, null]);
      const texts = await Promise.all([1, 2, 3].map(async (id) => (await server.to(id)).result.content[0].text));
      assert.deepEqual(texts, [NOBODY_TO_ASK, '{"result":true}', `The call was cancelled.${STARTED}`]);
    });
  }

  test("a second signal ends it at once", async (t) => {
    const server = start(t, "bank", "read+write");
    server.read();
    server.send(call(1, "transfer", { key: "k", ms: 600_000 }));
    await server.logged("debited k");
    server.child.kill("SIGINT");
    await sleep(200);
    server.child.kill("SIGTERM");
    assert.deepEqual(await server.closed, [143, null]);
  });

  test("a client that does not read costs bounded memory, and loses no answer", async (t) => {
    const server = start(t, "bank", "none");
    server.send(...Array.from({ length: 2000 }, (_, id) => call(id, "pad", { bytes: 80_000 })));
    let peak = 0;
    for (let look = 0; look < 15; look++) peak = Math.max(peak, await sleep(200).then(server.megabytes));
    assert.ok(peak < 150, `${peak} MB, where all the answers take 320`);
    server.child.stdin.end();
    let lines = 0;
    for await (const _ of createInterface(server.child.stdout)) lines++;
    assert.equal(lines, 2000);
  });

  test("an overlong line is not kept, whatever it is made of", async (t) => {
    const server = start(t);
    server.read();
    server.send(
      `{"${"k".repeat(60 << 20)}":1}`,
      `{"jsonrpc":"2.0","params":${"[".repeat(1 << 20)}${"]".repeat(1 << 20)},"method":"tools/call","id":"late"}`,
    );
    assert.match((await server.to("late")).result.content[0].text, /larger than the limit/);
    assert.ok((await server.megabytes()) < 50);
  });

  test("reads that wait for the state leave threads for other tools", async (t) => {
    const server = start(t);
    server.read();
    server.send(call("hold", "hold_desk", { key: "held" }));
    for (let id = 0; !server.messages.some(({ result }) => result.structuredContent.result); id++) {
      server.send(call(`asked ${id}`, "is_marked", { key: "held" }));
      await server.to(`asked ${id}`);
    }
    server.send(
      ...Array.from({ length: 600 }, (_, id) => call(id, "list_notes")),
      call("free", "mark", { key: "held released" }),
    );
    await server.to(599);
  });

  test("2025-03-26 has batches, and no other revision", async (t) => {
    for (const revision of ["2025-03-26", "2025-06-18"]) {
      const server = start(t);
      server.read();
      server.send(initialize(revision), BATCH, [BATCH[1]]);
      server.child.stdin.end();
      await server.closed;
      const [, ...answers] = server.messages;
      if (revision === "2025-03-26") assert.deepEqual(answers.map(summary), [BATCH_ANSWERS]);
      else
        assert.deepEqual(
          answers.map(({ error }) => error.code),
          [-32600, -32600],
        );
    }
  });

  test("a malformed request is refused under its own id, and an id stays text", async (t) => {
    const server = start(t);
    server.read();
    const odd = 'a"\\\n😀';
    server.send(
      initialize("2025-11-25"),
      { ...legacy(1, "ping"), jsonrpc: "1.0" },
      legacy(2, 7),
      legacy(3, "tools/call", "echo"),
      '{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"echo","name":"draw"}}',
      legacy(5, "tools/call", { name: 7 }),
      legacy(6, "tools/call", { name: "draw", _meta: { progressToken: [] } }),
      { params: { arguments: { text: odd }, name: "echo" }, method: "tools/call", id: odd, jsonrpc: "2.0" },
    );
    const errors = await Promise.all([1, 2, 3, 4, 5, 6].map(async (id) => (await server.to(id)).error));
    assert.deepEqual(
      errors.map(({ code }) => code),
      [-32600, -32600, -32600, -32600, -32602, -32602],
    );
    assert.match(errors[5].message, /in `_meta`/);
    assert.equal((await server.to(odd)).result.content[0].text, odd);
  });

  test("a malformed notification is not answered, and every form of a call takes one route", async (t) => {
    const server = start(t);
    server.read();
    server.send(
      initialize("2025-11-25"),
      legacy(undefined, "notifications/cancelled", { requestId: [] }),
      legacy(undefined, "notifications/progress", 7),
      legacy(1, "tools/call", { name: "draw", arguments: null, _meta: null }),
      '{"jsonrpc":"2.0","id":2,"method":"tools\\/call","params":{"name":"echo","arguments":{"text":"a","text":"b"}}}',
      call(3, "draw"),
      request(4, "tools/list"),
    );
    server.child.stdin.end();
    await server.closed;
    assert.equal(server.messages.length, 5);
    assert.equal((await server.to(1)).result.isError, false);
    assert.match((await server.to(2)).result.content[0].text, /^Invalid arguments:\n- text/);
    for (const id of [3, 4])
      assert.equal((await server.to(id)).result._meta["io.modelcontextprotocol/serverInfo"].name, "Office");
  });
});

describe("HTTP", async () => {
  const server = await listen(fixture, { args: ["http"] });
  after(() => server.close());
  const plain = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };

  async function post(message, headers, path = "mcp") {
    const response = await fetch(server.url + path, { method: "POST", headers, body: JSON.stringify(message) });
    return { status: response.status, body: response.status === 202 ? undefined : await response.json() };
  }

  test("a call's size does not change how its headers are judged", async () => {
    for (const text of ["a", "a".repeat(90_000)]) {
      const message = call(9, "echo", { text });
      const named = (name) => post(message, { ...headersFor(message), "Mcp-Name": name });
      const { status, body } = await named("draw");
      assert.deepEqual([status, body.id, body.error.code], [400, 9, -32020]);
      assert.equal((await named(`=?base64?${btoa("echo")}?=`)).body.result.content[0].text, text);
    }
  });

  test("an earlier revision's headers may be absent, but must not lie", async () => {
    const message = legacy(9, "tools/call", { name: "test_custom_header", arguments: { region: "eu" } });
    const status = async (headers) => (await post(message, { ...plain, ...headers }, "conformance")).status;
    assert.equal(await status({}), 200);
    assert.equal(await status({ "Mcp-Name": "test_custom_header", "Mcp-Param-Region": "eu" }), 200);
    for (const lie of [{ "Mcp-Name": "echo" }, { "Mcp-Method": "ping" }, { "Mcp-Param-Region": "us" }])
      assert.equal(await status(lie), 400);
  });

  test("2025-03-26 has batches, and no other revision", async () => {
    assert.deepEqual(summary((await post(BATCH, plain)).body), BATCH_ANSWERS);
    assert.equal((await post([BATCH[1]], plain)).status, 202);
    assert.equal((await post([], plain)).status, 400);
    assert.equal((await post(BATCH, { ...plain, "Mcp-Protocol-Version": "2025-11-25" })).status, 400);
  });

  test("a merged toolset hides an error as our own endpoints do", async () => {
    const message = call(1, "fail_to_save");
    const response = await fetch(`${server.url}merged`, {
      method: "POST",
      headers: headersFor(message),
      body: JSON.stringify(message),
    });
    const text = await response.text();
    assert.match(text, /internal error.*reference/);
    assert.doesNotMatch(text, /secret/);
    await until(() => server.log().includes("/secret/desk"));
  });
});
