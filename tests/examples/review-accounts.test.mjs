// examples/review's tokens, audit log, rate limit and shutdown, on the wire.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { after, test } from "node:test";
import { run } from "../support/cli.mjs";
import { connectHttp, headersFor, request, until, VERSIONS } from "../support/mcp.mjs";
import { bearer, post, query, READ, review, scratch, sign, startReview, WRITE } from "../support/review.mjs";

const dir = await scratch();
const origin = "https://review.example.com";
const settings = { PUBLIC_URL: origin, ISSUER: "https://login.example.com", CALLS_PER_MINUTE: "5" };
const [server, replica] = await Promise.all([startReview(dir, settings), startReview(dir, settings)]);
after(() => Promise.all([server.close(), replica.close()]));

const path = "mcp/contexts/retry-uploads";
const claims = { iss: settings.ISSUER, aud: origin, sub: "reader", scope: READ };
const callFromPage = (token, tool, input, { url } = server) =>
  post(`${url}tools/contexts/retry-uploads`, token, tool, input);

function send(token, message, at = path) {
  const headers = { ...headersFor(message), ...(token && bearer(token)) };
  return fetch(server.url + at, { method: "POST", headers, body: JSON.stringify(message) });
}

test("it neither serves nor signs without a long secret", async () => {
  for (const args of [[], ["token", "reader", READ]]) {
    for (const TOKEN_SECRET of [undefined, "short"]) {
      const env = { TOKEN_SECRET, ADDRESS: "127.0.0.1:0" };
      const { status, stdout, stderr } = await run(review, args, { cwd: dir, env, allowFailure: true });
      assert.deepEqual([status, stdout], [1, ""]);
      assert.match(stderr, /Set TOKEN_SECRET/);
    }
  }
});

test("a token needs the right signature, times, issuer and audience", async () => {
  const list = (token) => send(token, request(1, "tools/list"));
  for (const aud of [origin, `${origin}/${path}`, ["https://other.example.com", origin]]) {
    assert.equal((await list(sign({ ...claims, aud }))).status, 200);
  }
  const wrongClaims = [
    ...["exp", "iss", "aud", "sub"].map((name) => ({ [name]: undefined })),
    { exp: 1 },
    { nbf: Math.floor(Date.now() / 1000) + 600 },
    { iss: "https://other.example.com" },
    { aud: "https://other.example.com" },
    { aud: `${origin}/mcp/contexts/search-page` },
  ];
  for (const token of [
    "nonsense",
    sign(claims, { secret: "another".repeat(8) }),
    sign(claims, { alg: "none" }),
    ...wrongClaims.map((wrong) => sign({ ...claims, ...wrong })),
  ]) {
    const { status, headers } = await list(token);
    assert.equal(status, 401, token);
    assert.match(headers.get("WWW-Authenticate"), /^Bearer error="invalid_token"/);
  }
  await until(() => /a token was refused.*InvalidAudience/.test(server.log()));
});

test("without a token, every endpoint answers 401, even for a context that does not exist", async () => {
  for (const at of ["tools/workspace", "tools/contexts/retry-uploads", "tools/contexts/none"]) {
    assert.equal((await post(server.url + at, undefined, "get_account")).status, 401);
  }
  const { status, headers } = await send(undefined, request(1, "tools/list"));
  const metadata = `.well-known/oauth-protected-resource/${path}`;
  assert.deepEqual(
    [status, headers.get("WWW-Authenticate")],
    [401, `Bearer resource_metadata="${origin}/${metadata}"`],
  );
  assert.deepEqual(await (await fetch(server.url + metadata)).json(), {
    resource: `${origin}/${path}`,
    authorization_servers: [settings.ISSUER],
    bearer_methods_supported: ["header"],
    scopes_supported: [READ, WRITE],
  });
});

test("a reader's write gets a 403 that names the scope, at every endpoint", async () => {
  const [token, input] = [sign(claims), { comment_id: "c-2" }];
  const comment = { context: "retry-uploads", file: "a.rs", line: 1, text: "No." };
  for (const { status, headers } of [
    await send(token, request(1, "tools/call", { name: "resolve_review_comment", arguments: input })),
    await callFromPage(token, "delete_review_comment", input),
    await post(`${server.url}tools/workspace`, token, "add_comment", comment),
    await post(`${server.url}tools/workspace`, token, "switch_comments", { context: "retry-uploads", on: false }),
  ]) {
    assert.equal(status, 403);
    assert.match(headers.get("WWW-Authenticate"), /^Bearer error="insufficient_scope", scope="comments:write"/);
  }
});

test("the audit log has writes, failures and refusals", async () => {
  const [reader, writer] = [await server.token("audited", READ), await server.token("audited", READ, WRITE)];
  await callFromPage(reader, "get_review_comments");
  await callFromPage(reader, "resolve_review_comment", { comment_id: "c-1" });
  await callFromPage(writer, "resolve_review_comment", { comment_id: "c-1" });
  await callFromPage(writer, "delete_review_comment", { comment_id: "c-1" });
  await send(writer, request(1, "tools/call", { name: "get_review_comments", arguments: { include_resolved: [] } }));
  await callFromPage(writer, "resolve_review_comment", { comment_id: "c-2" });

  const rows = await query(dir, "SELECT tool, arguments, outcome, error FROM audit WHERE account = 'audited'");
  assert.deepEqual(
    rows.map((row) => row.slice(0, 3)),
    [
      ["resolve_review_comment", null, "unavailable"],
      ["resolve_review_comment", '{"comment_id":"c-1"}', "ok"],
      ["delete_review_comment", '{"comment_id":"c-1"}', "declined"],
      ["get_review_comments", null, "invalid"],
      ["resolve_review_comment", '{"comment_id":"c-2"}', "unavailable"],
    ],
  );
  assert.match(rows[0][3], /comments:write/);
  assert.match(rows[4][3], /Too many calls/);
  assert.deepEqual(await query(dir, "SELECT resolved FROM comments WHERE id IN ('c-1', 'c-2') ORDER BY id"), [
    [1],
    [0],
  ]);
});

test("replicas share an account's limit, which refuses only calls, and only for that minute", async () => {
  const token = await server.token("busy", READ);
  const read = (at) => callFromPage(token, "get_review_comments", {}, at);
  const burst = await Promise.all(Array.from({ length: 12 }, (_, n) => read(n % 2 ? server : replica)));
  assert.deepEqual(burst.map(({ status }) => status).toSorted(), [...Array(5).fill(200), ...Array(7).fill(429)]);

  for (const { status, headers } of [
    await read(),
    await send(token, request(1, "tools/call", { name: "get_review_comments" })),
  ]) {
    const wait = Number(headers.get("Retry-After"));
    assert.ok(status === 429 && wait >= 1 && wait <= 60, `${status}, after ${wait}`);
  }

  for (const version of VERSIONS) {
    const mcp = await connectHttp(server.url + path, { version, headers: bearer(token) });
    assert.equal((await mcp.listTools()).length, 1);
    await mcp.close();
  }
  const cancellation = await fetch(server.url + path, {
    method: "POST",
    headers: { "Content-Type": "application/json", Accept: "application/json, text/event-stream", ...bearer(token) },
    body: JSON.stringify({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } }),
  });
  assert.equal(cancellation.status, 202);
  assert.equal((await callFromPage(await server.token("idle", READ), "get_review_comments")).status, 200);

  await query(dir, "UPDATE usage SET ends = ends - 60");
  assert.equal((await read()).status, 200);
});

test("a confirmation outlives the renewal of a token, and is no good to another account", async () => {
  const call = { name: "delete_review_comment", arguments: { comment_id: "c-3" } };
  async function attempt(who, more) {
    const message = request(1, "tools/call", { ...call, ...more }, { elicitation: { form: {} } });
    return (await send(sign({ ...claims, scope: WRITE, ...who }), message)).json();
  }
  const { requestState } = (await attempt({ sub: "asker", jti: "first" })).result;
  const answer = { requestState, inputResponses: { confirm: { action: "accept", content: {} } } };
  assert.match((await attempt({ sub: "other" }, answer)).error.message, /not for this caller/);
  assert.equal((await attempt({ sub: "asker", jti: "second" }, answer)).result.isError, false);
});

test("at SIGTERM it refuses new calls, and answers the one that is running", async () => {
  const token = await server.token("waiting", READ);
  const wait = (input) => post(`${replica.url}tools/workspace`, token, "wait_for_change", input);
  const seen = (await (await wait()).json()).result;
  const waiting = wait({ seen });
  await until(async () => (await query(dir, "SELECT calls FROM usage WHERE account = 'waiting'"))[0][0] === 2);

  const closed = replica.close("SIGTERM");
  // Each try is by a new account, which the rate limit does not refuse first.
  const newcomer = () => sign({ ...claims, sub: randomUUID() });
  await until(async () => (await post(`${replica.url}tools/workspace`, newcomer(), "get_account")).status === 503);
  await query(dir, "UPDATE contexts SET comments_on = 1 WHERE id = 'bump-deps'");
  assert.deepEqual(await (await waiting).json(), { result: seen + 1 });
  await closed;
});
