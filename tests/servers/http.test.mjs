// Both HTTP endpoints as a plain HTTP client sees them: guards, limits, the provider and replicas.
import assert from "node:assert/strict";
import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { text as readText } from "node:stream/consumers";
import { after, describe, test } from "node:test";
import { connectHttp, headersFor, listen, request, until, VERSIONS } from "../support/mcp.mjs";
import {
  bare,
  fixture,
  INTERNAL_ERROR,
  MAX_INPUT_BYTES,
  NOBODY_TO_ASK,
  postMcp,
  postPage,
} from "../support/office.mjs";
import { unique, untilMarked } from "../support/office.mjs";

const [server, replica] = await Promise.all([1, 2].map(() => listen(fixture, { args: ["http"] })));
const observer = await connectHttp(`${server.url}mcp`);
after(() => Promise.all([observer.close(), server.close(), replica.close()]));
const { host, port } = new URL(server.url);

const call = (name, input, rest) => request(1, "tools/call", { name, arguments: input, ...rest }, { elicitation: {} });

const ENDPOINTS = {
  mcp: (name, input) => ({ headers: headersFor(call(name)), body: JSON.stringify(call(name, input)) }),
  page: (name, input) => ({
    headers: { "Content-Type": "application/json", "Webmcp-Tool": name },
    body: JSON.stringify(input),
  }),
};

/** `fetch` would not send these headers. Every request goes to the test's own server. */
async function send(path, { method = "POST", headers, body, end = true }) {
  const sending = httpRequest(server.url + path, { method, headers, agent: false });
  sending[end ? "end" : "write"](body);
  const [response] = await once(sending, "response");
  const { error } = JSON.parse(await readText(response));
  sending.destroy();
  return { status: response.statusCode, headers: response.headers, error: error?.message ?? error };
}

for (const [endpoint, compose] of Object.entries(ENDPOINTS)) {
  describe(`the ${endpoint} endpoint`, () => {
    /** Also checks that the tool ran if, and only if, the request was accepted. */
    async function mark(headers, { prefix = "", method } = {}) {
      const key = unique();
      const message = compose("mark", { key });
      const body = method ? undefined : message.body;
      const response = await send(prefix + endpoint, { method, headers: { ...message.headers, ...headers }, body });
      assert.equal(await bare(observer, "is_marked", { key }), response.status === 200);
      return response;
    }
    async function expect(status, cases, options) {
      for (const headers of cases) assert.equal((await mark(headers, options)).status, status, JSON.stringify(headers));
    }

    test("answers at loopback, to its own pages and to clients that are not browsers", async () => {
      await expect(200, [
        {},
        { Origin: `http://${host}`, "Sec-Fetch-Site": "same-origin" },
        { Host: `LOCALHOST:${port}`, Origin: `http://localhost:${port}` },
        { Host: `[::1]:${port}` },
        { "Content-Type": "Application/JSON; charset=utf-8" },
      ]);
      assert.match((await mark({})).headers["cache-control"], /no-store/);
    });

    test("refuses foreign hosts and origins, and names the setting", async () => {
      await expect(403, [
        { Host: "other.example", Origin: "http://other.example" },
        { Host: "localhost.other.example" },
        { Host: "127.0.0.1.other.example" },
        { Host: "other.example", "X-Forwarded-Host": "localhost" },
        { Origin: "null" },
        { Origin: "" },
        { Origin: "http://127.0.0.1:1" },
        { Origin: "http://localhost:5173" },
        { Origin: `http://${host}`, "Sec-Fetch-Site": "cross-site" },
        { "Sec-Fetch-Site": "cross-site" },
      ]);
      assert.match((await mark({ Host: "app.example.com:8443" })).error, /\.allow_host\("app\.example\.com"\)/);
      assert.match(
        (await mark({ Origin: "https://other.example" })).error,
        /\.allow_origin\("https:\/\/other\.example"\)/,
      );
    });

    test("allows exactly the host and the origin that it is given", async () => {
      const options = { prefix: "public/" };
      const allowed = [
        { Host: "app.example.com" },
        { Host: "app.example.com", Origin: "https://app.example.com" },
        { Origin: "https://app.example.com" },
        { Origin: "http://localhost:5173", "Sec-Fetch-Site": "same-site" },
      ];
      const refused = [
        { Host: "sub.app.example.com" },
        { Host: "app.example.com", Origin: "https://app.example.com:8443" },
        { Host: "app.example.com", Origin: "https://app.example.com.other.example" },
        { Origin: "http://localhost:5174" },
      ];
      await expect(200, allowed, options);
      await expect(403, refused, options);
    });

    test("refuses what a form can send", async () => {
      const types = [
        "text/plain",
        "application/x-www-form-urlencoded",
        "multipart/form-data",
        "text/plain; application/json",
      ];
      await expect(
        415,
        types.map((type) => ({ "Content-Type": type })),
      );
      await expect(405, [{}], { method: "GET" });
    });

    test("refuses a large body in the checker's words, without waiting for its end", async () => {
      const over = await observer.callTool("echo", { text: "x".repeat(MAX_INPUT_BYTES) });
      const { headers, body } = compose("echo", { text: "x".repeat(8_000_000) });
      const responses = [
        await send(endpoint, { headers, body }),
        await send(endpoint, { headers, body, end: false }),
        await send(endpoint, { headers: { ...headers, "Content-Length": 1e10 }, body: "{", end: false }),
      ];
      for (const { status, error } of responses) assert.deepEqual([status, error], [413, over.content[0].text]);
      assert.equal(
        (await send(endpoint, compose("echo", { text: "x".repeat(MAX_INPUT_BYTES - 11) }))).error,
        undefined,
      );
    });

    test("a closed connection cancels the call", async () => {
      const [key, controller] = [unique(), new AbortController()];
      const calling = fetch(server.url + endpoint, {
        method: "POST",
        ...compose("hang", { key }),
        signal: controller.signal,
      });
      await untilMarked(observer, key);
      controller.abort();
      await assert.rejects(calling.then((response) => response.text()));
      await untilMarked(observer, `${key} stopped`);
    });

    test("the provider refuses with its own status, and keeps its failures to itself", async () => {
      const { headers, body } = compose("whoami", {});
      const as = (role, tenant = 1) =>
        send(`tenants/${tenant}/${endpoint}`, { headers: { ...headers, Authorization: `Bearer ${role}` }, body });
      const anonymous = await send(`tenants/1/${endpoint}`, { headers, body });
      assert.deepEqual(
        [anonymous.status, anonymous.error, anonymous.headers["www-authenticate"]],
        [401, "Sign in first.", "Bearer"],
      );
      assert.equal((await as("admin", "not-a-number")).status, 400);
      for (const role of ["failing", "panicking"]) {
        const { status, error } = await as(role);
        assert.equal(status, 500);
        assert.match(error, /^The server failed with an internal error\. Its log has it under the reference \w{12}\.$/);
      }
      await until(() => /ERROR.*is down/.test(server.log()) && /ERROR.*is on fire/.test(server.log()));
    });
  });
}

describe("the page's protocol", () => {
  async function post(tool, body, headers, path = "page") {
    const response = await postPage(server.url + path, tool, body, headers);
    return [response.status, await response.json()];
  }

  test("gives the bare result, or the failure", async () => {
    assert.deepEqual(await post("echo", '{"text":"hi"}'), [200, { result: "hi" }]);
    const [status, { error, kind }] = await post("explode", "{}");
    assert.deepEqual([status, kind], [200, "panicked"]);
    assert.match(error, INTERNAL_ERROR);
    assert.equal((await post("echo", Uint8Array.of(0xff)))[0], 400);
  });

  test("runs a confirm tool only when the page has asked, and checks without running", async () => {
    const body = JSON.stringify({ text: unique() });
    await post("pin_note", body);
    assert.deepEqual(await post("unpin_note", body), [200, { error: NOBODY_TO_ASK, kind: "declined" }]);
    assert.deepEqual(await post("unpin_note", body, { "Webmcp-Check": "1" }), [200, { result: JSON.parse(body) }]);
    assert.deepEqual(await post("unpin_note", body, { "Webmcp-Confirmed": "1" }), [200, { result: true }]);
  });

  test("streams progress when asked", async () => {
    const response = await postPage(`${server.url}page`, "report_steps", '{"steps":[5]}', {
      Accept: "application/x-ndjson",
    });
    const lines = (await response.text())
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    assert.deepEqual(lines, [{ progress: { progress: 5, total: 100, message: "step 5" } }, { result: 1 }]);
  });

  test("has only its own toolset's visible tools", async () => {
    assert.deepEqual(await post("echo", '{"text":"hi"}', {}, "smaller/page"), [200, { result: "hi" }]);
    assert.equal((await post("list_notes", "{}", {}, "smaller/page"))[0], 404);
    const guest = { Authorization: "Bearer guest", "Webmcp-Check": "1" };
    assert.equal((await post("close_account", '{"reason":"x"}', guest, "tenants/1/page"))[0], 404);
  });
});

for (const version of VERSIONS) {
  test(`${version}: the provided value decides the tools, and an agent can neither see nor set it`, async (t) => {
    const connect = (tenant, role) =>
      connectHttp(`${server.url}tenants/${tenant}/mcp`, { version, headers: { Authorization: `Bearer ${role}` } });
    const [admin, guest] = await Promise.all([connect(1, "admin"), connect(2, "guest")]);
    t.after(() => Promise.all([admin.close(), guest.close()]));

    assert.deepEqual(
      (await admin.listTools()).map(({ name }) => name),
      ["whoami", "close_account"],
    );
    assert.deepEqual(
      (await guest.listTools()).map(({ name, inputSchema }) => [name, inputSchema.properties]),
      [["whoami", {}]],
    );
    assert.deepEqual([await bare(admin, "whoami"), await bare(guest, "whoami")], ["admin of 1", "guest of 2"]);
    assert.equal((await guest.callTool("whoami", { member: { tenant: 1 } })).isError, true);

    const refusal = (name) => guest.callTool(name, { reason: "x" }).catch(({ message }) => message.replace(name, ""));
    assert.equal(await refusal("close_account"), await refusal("never_existed"));
  });
}

test("over MCP, only a call's arguments may be large", async () => {
  const bulk = Array.from({ length: 40_000 }, () => 0);
  const post = (message, headers) => postMcp(`${server.url}mcp`, message, headers);
  assert.equal((await post(call("report_steps", { steps: bulk }))).status, 200);
  assert.equal((await (await post(call("no_such_tool", { bulk }))).json()).error.code, -32602);
  assert.equal((await post(call("report_steps", { steps: bulk }), { "Mcp-Name": "echo" })).status, 400);
  assert.equal((await post(call("list_notes", {}, { _meta: { bulk } }))).status, 400);
  assert.equal((await post(request(1, "tools/list", { bulk }))).status, 400);
});

describe("MCP across replicas", () => {
  const admin = { Authorization: "Bearer admin" };
  const post = async (url, message) => (await postMcp(url, message, admin)).json();

  test("the list of tools is never cached publicly", async () => {
    const { result } = await post(`${server.url}tenants/1/mcp`, request(1, "tools/list"));
    assert.deepEqual([result.cacheScope, result.ttlMs], ["private", 0]);
  });

  test("an answer counts at any replica, for that call only", async () => {
    const input = { reason: "moving" };
    const { requestState } = (await post(`${server.url}tenants/1/mcp`, call("close_account", input))).result;
    const inputResponses = { confirm: { action: "accept", content: {} } };
    const again = (path, ...rest) => post(replica.url + path, call(...rest, { requestState, inputResponses }));

    assert.deepEqual((await again("tenants/1/mcp", "close_account", input)).result.structuredContent, {
      result: "closed 1: moving",
    });
    assert.equal((await again("tenants/1/mcp", "close_account", { reason: "other" })).error.code, -32602);
    assert.equal((await again("tenants/2/mcp", "close_account", input)).error.code, -32602);
    const unasked = await post(`${replica.url}tenants/1/mcp`, call("close_account", input, { inputResponses }));
    assert.equal(unasked.result.resultType, "input_required");
  });

  test("an old client's answer at the wrong replica is refused, with the remedy", async () => {
    const headers = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };
    const body = JSON.stringify({ jsonrpc: "2.0", id: "unknown", result: { action: "accept" } });
    const { status, error } = await send("mcp", { headers, body });
    assert.equal(status, 409);
    assert.match(error, /Mcp-Session-Id/);
  });

  test("one old client cannot cancel another's call", async (t) => {
    const [owner, other] = await Promise.all([1, 2].map(() => connectHttp(`${server.url}mcp`, { version: "v1" })));
    t.after(() => Promise.all([owner.close(), other.close()]));
    const text = unique();
    const waiting = bare(owner, "wait_for_note", { text });
    await untilMarked(observer, text);
    await other.client.notification({ method: "notifications/cancelled", params: { requestId: 1 } });
    await other.callTool("pin_note", { text });
    assert.equal(await waiting, true);
  });
});
