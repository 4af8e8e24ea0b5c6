// Stdio as a pipe sees it: raw lines in, raw lines out, and how the process ends.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, test } from "node:test";
import { run } from "../support/cli.mjs";
import { connectStdio, request } from "../support/mcp.mjs";
import { bare, failure, fixture, MAX_INPUT_BYTES, NOBODY_TO_ASK, plain } from "../support/office.mjs";

const call = (id, name, input, _meta) => request(id, "tools/call", { name, arguments: input, _meta });
const legacy = (id, method, params) => ({ jsonrpc: "2.0", id, method, params });
const handshake = (protocolVersion, capabilities = {}) => [
  legacy("hello", "initialize", { protocolVersion, capabilities, clientInfo: { name: "pipe", version: "0" } }),
  legacy(undefined, "notifications/initialized"),
];

/** Sends every line and closes the pipe. The server must then exit cleanly. */
async function pipe(lines, separator = "\n") {
  const child = spawn(fixture, { stdio: ["pipe", "pipe", "ignore"] });
  let output = "";
  child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
  child.stdin.end(lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line))).join(separator));
  assert.deepEqual(await once(child, "close"), [0, null]);
  const messages = output
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  return { messages, to: (id) => messages.find((message) => message.id === id) };
}

describe("stdio", { concurrency: true }, () => {
  test("no input is no error", async () => {
    assert.deepEqual((await pipe([])).messages, []);
  });

  test("every call received before the end of input is answered", async () => {
    const calls = Array.from({ length: 600 }, (_, id) => call(id, "echo", { text: `${id}` }));
    const { to } = await pipe([...calls, call("late", "block_too_long", { key: "late" })]);
    calls.forEach(({ id }) => assert.deepEqual(to(id).result.structuredContent, { result: `${id}` }));
    assert.equal(to(0).result.resultType, "complete");
    assert.equal(to("late").result.isError, true);
  });

  test("more waiting tools than threads hold nothing up", async () => {
    const waits = Array.from({ length: 600 }, (_, id) => call(id, "wait_for_note", { text: "go" }));
    const { to } = await pipe([...waits, call("go", "pin_note", { text: "go" })]);
    waits.forEach(({ id }) => assert.deepEqual(to(id).result.structuredContent, { result: true }));
  });

  test("an endless wait does not outlive its client", async () => {
    const { to } = await pipe([call(1, "hang", { key: "orphan" })]);
    assert.deepEqual(plain(to(1).result), failure("The call was cancelled."));
  });

  test("the end of input is heard behind more endless waits than there is room for", async () => {
    const { to } = await pipe(Array.from({ length: 1030 }, (_, id) => call(id, "wait_for_note", { text: "never" })));
    assert.deepEqual(plain(to(1023).result), failure("The call was cancelled."));
    assert.equal(to(1029).error.message, "1024 calls are unanswered, so this one did not run.");
  });

  test("nothing is sent for a cancelled call", async () => {
    const cancel = legacy(undefined, "notifications/cancelled", { requestId: 1 });
    assert.deepEqual((await pipe([call(1, "hang", { key: "quiet" }), cancel])).messages, []);
  });

  test("a question that can no longer be answered is a refusal", async () => {
    const unpin = legacy(1, "tools/call", { name: "unpin_note", arguments: { text: "a" } });
    const { to } = await pipe([...handshake("2025-11-25", { elicitation: {} }), unpin]);
    assert.deepEqual(plain(to(1).result), failure(NOBODY_TO_ASK));
  });

  for (const version of ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]) {
    test(`revision ${version} is spoken, with a byte order mark and CRLF`, async () => {
      const [hello, ready] = handshake(version);
      const lines = [`\ufeff${JSON.stringify(hello)}`, ready, "", legacy(1, "tools/call", { name: "list_notes" })];
      const { to, messages } = await pipe(lines, "\r\n");
      assert.equal(messages.length, 2);
      assert.equal(to("hello").result.protocolVersion, version);
      assert.deepEqual(Object.keys(to(1).result), ["content", "structuredContent", "isError"]);
    });
  }

  test("progress only increases, ends on the last report and precedes the result", async () => {
    const steps = [1, 3, 2, 3, ...Array.from({ length: 5000 }, (_, index) => index + 4)];
    const { messages } = await pipe([call(1, "report_steps", { steps }, { progressToken: "p" })]);
    assert.equal(messages.pop().id, 1);
    assert.deepEqual(messages[0].params, { progressToken: "p", progress: 1, total: 100, message: "step 1" });
    const heard = messages.map(({ params }) => params.progress);
    assert.deepEqual([heard.slice(0, 3), heard.at(-1)], [[1, 3, 4], 5003]);
    assert.equal((await pipe([call(1, "report_steps", { steps })])).messages.length, 1);
  });

  test("a line past the limit gets the limit's error, wherever its id is", async () => {
    const echo = (id, length) => call(id, "echo", { text: "x".repeat(length) });
    const { to } = await pipe([
      echo(1, MAX_INPUT_BYTES - 11),
      echo(2, MAX_INPUT_BYTES - 10),
      echo(3, 3_000_000),
      echo(4, 1),
    ]);
    assert.equal(to(1).result.isError, false);
    assert.equal(to(2).result.isError, true);
    assert.deepEqual(to(3).result, to(2).result);
    assert.equal(to(4).result.isError, false);
  });

  test("bad messages get the protocol's errors, and the server goes on", async () => {
    const { to, messages } = await pipe([
      legacy(1, "tools/call", { name: "echo" }),
      legacy("stray", undefined, undefined),
      { jsonrpc: "2.0", id: 99, result: {} },
      "{ not json",
      call(2, "echo", [1]),
      call(3, "echo", {}, { "io.modelcontextprotocol/protocolVersion": "2099-01-01" }),
      request(4, "no/such/method"),
      request(5, "tools/list", { cursor: "nonsense" }),
      call(6, "echo", { text: "still here" }),
    ]);
    const codes = [1, "stray", 2, 3, 4, 5].map((id) => to(id).error.code);
    assert.deepEqual(codes, [-32602, -32600, -32602, -32022, -32601, -32602]);
    assert.ok(messages.some(({ error }) => error?.code === -32700));
    assert.equal(to(6).result.isError, false);
  });

  test("a client that stops reading ends the server quietly", async () => {
    const child = spawn(fixture, { stdio: ["pipe", "pipe", "ignore"] });
    await once(child.stdout.destroy(), "close");
    child.stdin.write(`${JSON.stringify(call(1, "echo", { text: "anyone?" }))}\n`);
    assert.deepEqual(await once(child, "exit"), [0, null]);
  });

  test("a server can be named, narrowed and given its provided value", async (t) => {
    const mcp = await connectStdio(fixture, { args: ["provided"] });
    t.after(() => mcp.close());
    assert.deepEqual(mcp.client.getServerVersion(), { name: "accounts", version: "1.2.3" });
    assert.deepEqual(
      (await mcp.listTools()).map(({ name }) => name),
      ["whoami"],
    );
    assert.equal(await bare(mcp, "whoami"), "owner of 3");
    await assert.rejects(mcp.callTool("close_account", { reason: "x" }), { code: -32602 });
  });

  for (const [mode, reason] of [
    ["broken", /mislabelled[^]*count/],
    ["duplicate", /already has a tool named `echo`/],
  ]) {
    test(`a ${mode} tool keeps the server from starting`, async () => {
      const { status, stderr } = await run(fixture, [mode], { allowFailure: true });
      assert.equal(status, 1);
      assert.match(stderr, reason);
    });
  }
});
