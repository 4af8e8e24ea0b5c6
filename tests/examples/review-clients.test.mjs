// examples/review's accounts, as the official TypeScript and Python clients meet them.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import * as v2 from "@modelcontextprotocol/client";
import { ClientCredentialsProvider as CredentialsV1 } from "@modelcontextprotocol/sdk/client/auth-extensions.js";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { startIssuer } from "../support/issuer.mjs";
import { connectHttp, VERSIONS } from "../support/mcp.mjs";
import { connectPython, REVISIONS } from "../support/python.mjs";
import { addComment, bearer, READ, scratch, sign, startReview, WRITE } from "../support/review.mjs";

const CALLS_PER_MINUTE = 8;
const issuer = await startIssuer(sign);
const server = await startReview(await scratch(), { ISSUER: issuer.url, CALLS_PER_MINUTE: String(CALLS_PER_MINUTE) });
const url = `${server.url}mcp/contexts/retry-uploads`;
after(() => Promise.all([server.close(), issuer.close()]));

/** The client has no token. It gets one from the issuer that the server's metadata names, if that is ours. */
async function signInWithTypeScript(version) {
  const [Client, Transport, Credentials] =
    version === "v1"
      ? [ClientV1, HttpV1, CredentialsV1]
      : [v2.Client, v2.StreamableHTTPClientTransport, v2.ClientCredentialsProvider];
  // With this grant, v1 asks only for the scopes that it is given, and not for those that it finds.
  const scope = version === "v1" ? `${READ} ${WRITE}` : undefined;
  const authProvider = new Credentials({
    clientId: "tests",
    clientSecret: "unchecked",
    expectedIssuer: issuer.url,
    scope,
  });
  const client = new Client(
    { name: "tests", version: "0.0.0" },
    { versionNegotiation: { mode: { pin: "2026-07-28" } } },
  );
  await client.connect(new Transport(new URL(url), { authProvider }));
  return { listTools: async () => (await client.listTools()).tools, close: () => client.close() };
}

const clients = [
  ...VERSIONS.map((version) => ({
    name: `TypeScript ${version}`,
    connect: (token, elicit) => connectHttp(url, { version, headers: bearer(token), elicit }),
    signIn: () => signInWithTypeScript(version),
  })),
  ...REVISIONS.map((revision) => ({
    name: `Python ${revision}`,
    connect: (token, elicit) => connectPython(url, { revision, token, elicit }),
    signIn: () => connectPython(url, { revision }),
  })),
];

const ALL_TOOLS = ["delete_review_comment", "get_review_comments", "resolve_review_comment"];
const names = async (mcp) => (await mcp.listTools()).map(({ name }) => name).toSorted();
const comments = async (mcp) => (await mcp.callTool("get_review_comments")).structuredContent.comments;

for (const client of clients) {
  describe(client.name, () => {
    async function connect(t, token, elicit) {
      const mcp = await client.connect(token, elicit);
      t.after(() => mcp.close());
      return mcp;
    }

    test("a writer has every tool, and a deletion waits for the person", async (t) => {
      const token = await server.token(`${client.name} writer`, READ, WRITE);
      const id = await addComment(server.url, token, "retry-uploads");
      const [answers, questions] = [["decline", "accept"], []];
      const mcp = await connect(t, token, ({ message }) => {
        questions.push(message);
        return { action: answers.shift(), content: {} };
      });
      const comment = async () => (await comments(mcp)).find((it) => it.id === id);
      assert.deepEqual(await names(mcp), ALL_TOOLS);

      const declined = await mcp.callTool("delete_review_comment", { comment_id: id });
      assert.deepEqual([declined.isError, (await comment()).author], [true, `${client.name} writer`]);
      assert.match(declined.content[0].text, /declined/);

      const accepted = await mcp.callTool("delete_review_comment", { comment_id: id });
      assert.deepEqual([accepted.isError, await comment()], [false, undefined]);
      assert.deepEqual(questions, Array(2).fill(`Allow "Delete review comment" to run?\n\n{"comment_id":"${id}"}`));
    });

    test("a reader has one tool, and can read why it gets a 403 and then a 429", async (t) => {
      const mcp = await connect(t, await server.token(`${client.name} reader`, READ));
      assert.deepEqual(await names(mcp), ["get_review_comments"]);
      await assert.rejects(mcp.callTool("resolve_review_comment", { comment_id: "c-1" }), /comments:write/);

      for (let calls = 1; calls < CALLS_PER_MINUTE; calls++) assert.equal((await comments(mcp))[0].id, "c-1");
      await assert.rejects(comments(mcp), /Too many calls\. Try again in \d+ seconds\./);
      assert.deepEqual(await names(mcp), ["get_review_comments"]);
    });

    test("it can read why it gets a 401", async (t) => {
      const expired = sign({ iss: issuer.url, aud: url, sub: "late", scope: READ, exp: 1 });
      // While it connects, TypeScript v2 has a message of its own, and keeps the server's beside it.
      await assert.rejects(connect(t, expired).then(names), ({ data, message }) =>
        /This token has expired/.test(data?.text ?? message),
      );
    });

    test("a 401 leads it to the metadata, the issuer and a token that works", async (t) => {
      const mcp = await client.signIn();
      t.after(() => mcp.close());
      assert.deepEqual(await names(mcp), ALL_TOOLS);
      assert.deepEqual(issuer.grants.splice(0), [{ resource: url, scope: `${READ} ${WRITE}` }]);
    });
  });
}
