// Scopes, hooks, logs, lost connections and shutdown: tests/fixtures/server/src/bank.rs.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { discoverOAuthProtectedResourceMetadata, extractWWWAuthenticateParams } from "@modelcontextprotocol/client";
import { webmcp } from "../support/cli.mjs";
import { connectHttp, connectStdio, headersFor, listen, request, until, VERSIONS } from "../support/mcp.mjs";
import { fixture, NOBODY_TO_ASK, postMcp, STARTED, unique } from "../support/office.mjs";
import { folder } from "../support/project.mjs";

const bindings = folder();
await webmcp(["generate", "--package", "server-fixture", "--bin", "server-fixture", "--out-dir", bindings]);
const { Bank } = await import(pathToFileURL(join(bindings, "webmcp.js")));

const start = () => listen(fixture, { args: ["bank-http"] });
const server = await start();
after(() => server.close());

const bearer = (token) => ({ Authorization: `Bearer ${token}` });
const call = (name, input, _meta) => request(1, "tools/call", { name, arguments: input, _meta });
const logged = (text, source = server) => until(() => source.log().includes(text));
const remote = (token, at = server) => Bank.remote(`${at.url}page`, { headers: token ? bearer(token) : {} });

async function connect(t, token, { at = server, path = "mcp", ...options } = {}) {
  const mcp = await connectHttp(at.url + path, { headers: bearer(token), ...options });
  t.after(mcp.close);
  return mcp;
}

/** Starts a transfer, and gives a function that drops its connection. */
async function transferring(way, key, ms, at = server) {
  const controller = new AbortController();
  const { signal } = controller;
  const message = call("transfer", { key, ms });
  const legacy = { ...message, params: { name: "transfer", arguments: { key, ms } } };
  const post = (body, headers) =>
    fetch(`${at.url}mcp`, {
      method: "POST",
      headers: { ...headersFor(message), ...bearer("read+write"), ...headers },
      body: JSON.stringify(body),
      signal,
    });
  const ways = {
    "2026-07-28": () => post(message),
    "2025-11-25": () => post(legacy, { "Mcp-Protocol-Version": "2025-11-25" }),
    "remote()": () => remote("read+write", at).tools.transfer({ key, ms }, { signal }),
  };
  ways[way]().catch(() => {});
  await logged(`debited ${key}`, at);
  return () => controller.abort();
}

describe("a lost connection", () => {
  for (const way of ["2026-07-28", "2025-11-25", "remote()"]) {
    test(`does not stop a write halfway, in ${way}`, async () => {
      const key = unique();
      (await transferring(way, key, 1000))();
      await logged(`credited ${key}, cancelled: true`);
      await logged(`|transfer|{"key":"${key}","ms":1000}|true|true`);
    });
  }

  test("stops a write once its time to finish has passed", async (t) => {
    const [key, own] = [unique(), await start()];
    t.after(() => own.close());
    (await transferring("2026-07-28", key, 600_000, own))();
    await logged(`|transfer|{"key":"${key}","ms":600000}|cancelled|true`, own);
  });

  test("in seeded mixes, leaves each write whole or not begun, and every acknowledged one whole", async () => {
    let seed = 5;
    const random = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;
    const { tools } = remote("read+write");
    const ended = new Map();
    const moves = Array.from({ length: 150 }, async () => {
      const [key, isAudit, ms, patience] = [unique(), !random(6), random(30), random(2) ? random(400) : 60_000];
      await sleep(random(300));
      const signal = AbortSignal.timeout(patience);
      // It takes `&mut`, so it can never see a transfer that has the state.
      if (isAudit) return assert.equal(await tools.audit({}, { signal }).catch(() => false), false);
      ended.set(key, await tools.transfer({ key, ms }, { signal }).catch((error) => error.kind));
    });
    await Promise.all(moves);
    assert.equal(await tools.audit(), false);
    const halves = await tools.halves();
    for (const [key, end] of ended) {
      const allowed = { true: [2], unknown: [2, undefined], cancelled: [undefined] }[end];
      assert.ok(allowed.includes(halves[key]), `${end}: ${halves[key]}`);
    }
    assert.ok([true, "unknown"].every((end) => [...ended.values()].includes(end)));
  });
});

test("`async fn(&self)` calls run side by side", async () => {
  assert.deepEqual(await Promise.all([1, 2, 3].map(() => remote("none").tools.meet())), [null, null, null]);
});

describe("scopes", () => {
  const OPEN = ["meet", "make_noise", "pad", "wait"];
  const names = async (mcp) => (await mcp.listTools()).map(({ name }) => name);

  for (const version of VERSIONS) {
    test(`${version} is offered only what it may use, over HTTP and on stdio`, async (t) => {
      assert.deepEqual(await names(await connect(t, "none", { version })), OPEN);
      const stdio = await connectStdio(fixture, { version, args: ["bank", "read"] });
      t.after(stdio.close);
      for (const mcp of [stdio, await connect(t, "read", { version })])
        assert.deepEqual(await names(mcp), ["halves", ...OPEN]);
      assert.match((await stdio.callTool("audit")).content[0].text, /lacks \(write\), so it did not run/);
    });
  }

  test("remote().register() offers only those, with the choices of the provided value", async (t) => {
    const hosted = new Map();
    globalThis.document = { modelContext: { registerTool: async (tool) => void hosted.set(tool.name, tool) } };
    t.after(() => delete globalThis.document);
    const offered = async (token) => (
      hosted.clear(),
      await remote(token).register().ready,
      [...hosted.keys()].toSorted()
    );
    assert.deepEqual(await offered(), []);
    assert.deepEqual(await offered("read"), ["halves", ...OPEN].toSorted());
    assert.deepEqual(await offered("write"), ["audit", "close", ...OPEN].toSorted());
    assert.deepEqual(hosted.get("close").inputSchema.properties.branch.enum, ["north", "south"]);
  });

  test("a call without one gets a 403 that names all that the tool needs", async () => {
    const response = await postMcp(`${server.url}mcp`, call("transfer", { key: "no", ms: 0 }), bearer("read"));
    const { error, scope, resourceMetadataUrl } = extractWWWAuthenticateParams(response);
    assert.deepEqual([response.status, error, scope], [403, "insufficient_scope", "read write"]);
    assert.equal(resourceMetadataUrl.href, `${server.url}.well-known/oauth-protected-resource/mcp`);
    assert.equal((await response.json()).id, 1);
    await assert.rejects(remote("read").tools.audit(), { kind: "unavailable", status: 403 });
    assert.ok(!server.log().includes("debited no"));
  });

  test("a 401 leads the official client to the metadata", async () => {
    const response = await postMcp(`${server.url}mcp`, call("pad", {}));
    const { error, resourceMetadataUrl } = extractWWWAuthenticateParams(response);
    assert.deepEqual([response.status, error, (await response.json()).id], [401, undefined, null]);
    assert.deepEqual(await discoverOAuthProtectedResourceMetadata(`${server.url}mcp`, { resourceMetadataUrl }), {
      resource: `${server.url}mcp`,
      authorization_servers: ["https://login.example.com"],
      bearer_methods_supported: ["header"],
      scopes_supported: ["read", "write"],
    });
    const forged = await postMcp(`${server.url}mcp`, call("pad", {}), bearer("forged"));
    assert.equal(extractWWWAuthenticateParams(forged).error, "invalid_token");
    await assert.rejects(remote().tools.halves(), { kind: "unavailable", status: 401, message: "Sign in first." });
  });

  test("a server does not start without a rule", async () => {
    await assert.rejects(listen(fixture, { args: ["bank"] }), /nothing says who has which/);
  });
});

describe("hooks", () => {
  const transports = {
    stdio: async (t, token, options) => {
      const mcp = await connectStdio(fixture, { args: ["bank", token], ...options });
      t.after(mcp.close);
      return [mcp, mcp];
    },
    HTTP: async (t, token, options) => [await connect(t, token, options), server],
  };
  for (const [transport, open] of Object.entries(transports)) {
    for (const version of VERSIONS) {
      test(`see each call of ${version} over ${transport} once, however it ends`, async (t) => {
        const token = `write+${unique()}`;
        const answers = ["accept", "decline"];
        const [mcp, source] = await open(t, token, { version, elicit: () => ({ action: answers.shift() }) });
        await mcp.callTool("pad", { bytes: "2" });
        await mcp.callTool("pad", { bytes: -1 });
        await mcp.callTool("pad", { bytes: 4 << 20 });
        await mcp.callTool("close", { branch: "north" });
        await mcp.callTool("close", { branch: "north" });
        await mcp.callTool("close", { branch: "west" });
        for (const name of ["halves", "nothing"]) await mcp.callTool(name).catch(() => {});
        const controller = new AbortController();
        await assert.rejects(
          mcp.callTool("wait", {}, { signal: controller.signal, onProgress: () => controller.abort() }),
        );
        await logged(`${token}|wait|`, source);
        const lines = source
          .log()
          .split("\n")
          .filter((line) => line.startsWith(`audit ${token}|`));
        assert.deepEqual(
          lines.map((line) => line.replace(`audit ${token}|`, "")),
          [
            // The fixture makes this call with `Server::call`.
            ...(transport === "stdio" ? ['pad|{"bytes":1}|"x"|false'] : []),
            'pad|{"bytes":2}|"xx"|false',
            "pad|-|invalid|false",
            'pad|{"bytes":4194304}|unsendable|false',
            `close|{"branch":"north"}|"${token} closed north"|false`,
            'close|{"branch":"north"}|declined|false',
            "close|-|invalid|false",
            "halves|-|unavailable|false",
            "nothing|-|unavailable|false",
            "wait|{}|cancelled|true",
          ],
        );
      });
    }
  }

  test("refuse a call with a status, and leave handshakes and lists alone", async (t) => {
    const mcp = await connect(t, "limited", { version: "v1" });
    assert.ok((await mcp.listTools()).length);
    await assert.rejects(mcp.callTool("pad", { bytes: 1 }), { code: 429, message: /Slow down/ });
    const expected = { kind: "unavailable", status: 429, retryAfter: 7, message: "Slow down." };
    await assert.rejects(remote("limited").tools.pad({ bytes: 1 }), expected);
  });

  test("see a call of remote() that ends at its check", async () => {
    const token = `read+${unique()}`;
    await remote(token).execute("close", { branch: "north" });
    await remote(token).execute("pad", { bytes: -1 }, { onCall() {} });
    await Promise.all([logged(`${token}|close|-|unavailable`), logged(`${token}|pad|-|invalid`)]);
  });

  test("cannot say that a write did not run after it has", async () => {
    await assert.rejects(remote("late+write").tools.audit(), { status: 200, message: `Slow down.${STARTED}` });
  });

  test("do not stop a write halfway when they stop waiting for it", async () => {
    const key = unique();
    const transfer = remote("hasty+read+write").tools.transfer({ key, ms: 1500 });
    await assert.rejects(transfer, { message: `Too slow.${STARTED}` });
    await logged(`credited ${key}, cancelled: true`);
  });

  test("fail their call if they panic", async () => {
    await assert.rejects(remote("confused").tools.pad({ bytes: 1 }), { kind: "panicked" });
    await logged("a hook asked for `alloc::string::String`, but `Bank` is provided with `User, Branches`");
  });
});

test("a provider's anyhow error is logged with its causes, and hidden", async () => {
  const { error } = await (await postMcp(`${server.url}mcp`, call("pad", {}), bearer("unlucky"))).json();
  const [, reference] = /^The server failed .* reference (\w+)\.$/.exec(error.message);
  await until(() => new RegExp(`${reference}.*looking up a token.*no secret table`).test(server.log()));
});

test("each call is a span and an event, with the caller's trace and without its arguments", async () => {
  const [key, ...traces] = [unique(), ...[1, 2].map(() => unique().replaceAll("-", ""))];
  const [inMeta, inHeader] = traces.map((trace) => `00-${trace}-00f067aa0ba902b7-01`);
  const headers = { ...bearer("read+write"), traceparent: inHeader };
  await postMcp(`${server.url}mcp`, call("transfer", { key, ms: 0 }, { traceparent: inMeta, baggage: "a=1" }), headers);
  await postMcp(`${server.url}mcp`, call("pad", { bytes: key }), headers);
  await logged(traces[1]);
  const lines = stripVTControlCharacters(server.log()).split("\n");
  const [[ok, ...more], [failed]] = traces.map((trace) => lines.filter((line) => line.includes(trace)));
  assert.deepEqual(more, []);
  const fields = ['otel.name="tools/call transfer"', 'mcp.method.name="tools/call"', 'gen_ai.tool.name="transfer"'];
  for (const field of [
    ...fields,
    'jsonrpc.request.id="1"',
    'parent_span_id="00f067aa0ba902b7"',
    "duration_ms=",
    'outcome="ok"',
  ])
    assert.ok(ok.includes(field), `${field} is not in ${ok}`);
  assert.match(failed, /error.type="tool_error".*outcome="invalid"/);
  assert.ok(!ok.includes(key) && !failed.includes(key));
  assert.ok(lines.includes("baggage a=1"));
});

test("titles, icons, instructions and a tool's _meta reach the client", async (t) => {
  const mcp = await connect(t, "none");
  const { title, icons } = mcp.client.getServerVersion();
  assert.deepEqual([title, icons], ["The bank", [{ src: "https://example.com/bank.png" }]]);
  assert.equal(mcp.client.getInstructions(), `It is at ${server.url.slice(0, -1)}.`);
  const [meet] = await mcp.listTools();
  assert.deepEqual([meet.icons, meet._meta], [[{ src: "https://example.com/meet.png" }], { cost: 3 }]);
});

test("an allowed origin's preflight is answered, and no other's", async () => {
  const ask = (Origin) =>
    fetch(`${server.url}mcp`, {
      method: "OPTIONS",
      headers: { Origin, "Access-Control-Request-Headers": "authorization" },
    });
  const { status, headers } = await ask("http://localhost:5173");
  const allowed = ["origin", "headers", "credentials"].map((what) => headers.get(`access-control-allow-${what}`));
  assert.deepEqual([status, ...allowed], [204, "http://localhost:5173", "authorization", null]);
  const other = await ask("http://localhost:5174");
  assert.deepEqual([other.status, other.headers.get("access-control-allow-origin")], [403, null]);
});

describe("only the caller", () => {
  test("can use its answer to a question, in 2026-07-28", async () => {
    async function confirmAs(path, token) {
      const post = async (as, more) => {
        const params = { name: "close", arguments: { branch: "north" }, ...more };
        return (
          await postMcp(server.url + path, request(1, "tools/call", params, { elicitation: {} }), bearer(as))
        ).json();
      };
      const { requestState } = (await post("write")).result;
      const { result, error } = await post(token, { requestState, inputResponses: { confirm: { action: "accept" } } });
      return result?.content[0].text ?? error.code;
    }
    assert.equal(await confirmAs("mcp", "write"), "write closed north");
    assert.equal(await confirmAs("mcp", "write+renewed"), -32602);
    assert.equal(await confirmAs("identified", "write+renewed"), "write+renewed closed north");
    assert.equal(await confirmAs("identified", "write+other"), -32602);
  });

  test("can answer or cancel its call, in earlier revisions", async () => {
    const token = `write+${unique()}`;
    const { Accept } = headersFor(call("close"));
    const headers = { Accept, "Content-Type": "application/json", "Mcp-Session-Id": "s-asks" };
    const post = (as, message) =>
      fetch(`${server.url}mcp`, {
        method: "POST",
        headers: { ...headers, ...bearer(as) },
        body: JSON.stringify({ jsonrpc: "2.0", ...message }),
      });
    const open = await post(token, {
      id: 1,
      method: "tools/call",
      params: { name: "close", arguments: { branch: "north" } },
    });
    const { value } = await open.body.pipeThrough(new TextDecoderStream()).getReader().read();
    const answer = { id: JSON.parse(value.replace("data: ", "")).id, result: { action: "accept" } };
    await post("write", { method: "notifications/cancelled", params: { requestId: 1 } });
    assert.equal((await post("write", answer)).status, 409);
    assert.equal((await post(token, answer)).status, 202);
    await logged(`"${token} closed north"|false`);
  });
});

test("at SIGTERM a write finishes without its client, a question ends, and new calls are refused", async (t) => {
  const [key, own] = [unique(), await start()];
  let isAsked;
  const mcp = await connect(t, "write", { at: own, version: "v1", elicit: () => new Promise(() => (isAsked = true)) });
  const asking = mcp.callTool("close", { branch: "north" });
  await until(() => isAsked);
  (await transferring("remote()", key, 2000, own))();
  const closed = own.close();
  assert.equal((await asking).content[0].text, NOBODY_TO_ASK);
  await assert.rejects(remote("write", own).tools.audit(), { kind: "unavailable", status: 503, retryAfter: 1 });
  assert.deepEqual(await closed, [0, null]);
  assert.ok(own.log().includes(`credited ${key}`));
});

for (const version of VERSIONS) {
  test(`${version} gets from rmcp's types what rmcp would send`, async (t) => {
    const mcp = await connectStdio(fixture, { version, args: ["ported"] });
    t.after(mcp.close);
    const [answer, mirror, promise] = await mcp.listTools();
    assert.deepEqual(promise.outputSchema, mirror.outputSchema);
    assert.deepEqual((await mcp.callTool("promise", { how: "so" })).structuredContent, { how: "so" });
    assert.match((await mcp.callTool("promise", { how: 1 })).content[0].text, /breaks its own output schema/);
    assert.deepEqual(
      [answer.inputSchema.required, answer.outputSchema, mirror.outputSchema.required],
      [["how"], undefined, ["how"]],
    );
    const blocks = [
      { type: "text", text: "One" },
      { type: "image", data: "AQI=", mimeType: "image/png" },
    ];
    for (const [how, expected] of Object.entries({ well: false, badly: true })) {
      const { content, isError, structuredContent } = await mcp.callTool("answer", { how });
      assert.deepEqual([content, isError, structuredContent], [blocks, expected, undefined]);
    }
    assert.equal((await mcp.callTool("answer", { how: "in data" })).structuredContent.n, 1);
    await assert.rejects(mcp.callTool("answer", { how: "oddly" }), { code: -32602, data: { how: "oddly" } });
    assert.deepEqual((await mcp.callTool("mirror", { mode: "so" })).structuredContent, { how: "so" });
    assert.match((await mcp.callTool("mirror", { how: "x".repeat(11) })).content[0].text, /- how: expected/);
    assert.deepEqual((await mcp.callTool("block")).content, [{ type: "text", text: "Block" }]);
  });
}
