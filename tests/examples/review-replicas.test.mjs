// Two review servers behind nginx, with no sticky routing, one of which is killed.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../support/cli.mjs";
import { connectHttp, listen, until, VERSIONS } from "../support/mcp.mjs";
import { bare, fixture } from "../support/office.mjs";
import { addComment, bearer, READ, scratch, startReview, WRITE } from "../support/review.mjs";

async function freeAddress() {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return `127.0.0.1:${port}`;
}

/** Runs the example's own configuration, on free ports. */
async function startNginx(dir, replicas, routing = "") {
  const address = await freeAddress();
  const site = (await readFile(join(root, "examples/review/nginx.conf"), "utf8"))
    .replace("127.0.0.1:3001", new URL(replicas[0].url).host)
    .replace("127.0.0.1:3002", new URL(replicas[1].url).host)
    .replace("upstream review {", (opening) => opening + routing)
    .replace("127.0.0.1:8080", address);
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  await writeFile(
    join(dir, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; events {}
     http { ${temporary.join(" ")} add_header X-Replica $upstream_addr always; access_log off; ${site} }`,
  );
  const nginx = spawn("nginx", ["-p", dir, "-c", "nginx.conf", "-e", "error.log"], { stdio: "inherit" });
  await once(nginx, "spawn");
  await until(async () => (await readFile(join(dir, "nginx.pid"), "utf8").catch(() => "")).trim());
  return { url: `http://${address}/`, close: () => nginx.kill() && once(nginx, "close") };
}

for (const version of VERSIONS) {
  test(`${version}: one client is served by both, then by the survivor, and no acknowledged write is lost`, async (t) => {
    const dir = await scratch();
    const settings = { PUBLIC_URL: "https://review.example.com" };
    const replicas = await Promise.all([startReview(dir, settings), startReview(dir, settings)]);
    const token = await replicas[0].token("writer", READ, WRITE);
    t.after(() => Promise.all(replicas.map((replica) => replica.close())));
    const nginx = await startNginx(dir, replicas);
    t.after(nginx.close);

    const servedBy = new Set();
    const realFetch = fetch;
    t.mock.method(globalThis, "fetch", async (...args) => {
      const response = await realFetch(...args);
      servedBy.add(response.headers.get("X-Replica"));
      return response;
    });

    const comments = [];
    while (comments.length < 48) comments.push(await addComment(nginx.url, token, "search-page"));

    const mcp = await connectHttp(`${nginx.url}mcp/contexts/search-page`, { version, headers: bearer(token) });
    t.after(() => mcp.close());
    const open = async () => (await mcp.callTool("get_review_comments")).structuredContent.comments.map(({ id }) => id);
    const resolve = async (id) =>
      (await mcp.callTool("resolve_review_comment", { comment_id: id })).structuredContent.comment_id;

    servedBy.clear();
    for (const id of comments.splice(0, 8)) {
      assert.equal(await resolve(id), id);
      assert.equal((await open()).includes(id), false, "one replica reads what the other wrote");
    }
    assert.equal(servedBy.size, 2);

    // The kill lands among running writes. Those that it interrupts fail, and are not acknowledged.
    const writes = comments.splice(0, 32).map(resolve);
    const settled = Promise.allSettled(writes);
    await Promise.any(writes);
    await replicas[0].close("SIGKILL");
    const acknowledged = (await settled).flatMap(({ value }) => value ?? []);
    for (const id of comments) acknowledged.push(await resolve(id));

    const stillOpen = await open();
    assert.ok(acknowledged.length > comments.length);
    assert.deepEqual(
      acknowledged.filter((id) => stillOpen.includes(id)),
      [],
    );
  });
}

for (const [version, routing] of [
  ["v2", ""],
  ["v1", "hash $http_mcp_session_id consistent;"],
]) {
  test(`${version}: confirm works behind nginx, with ${routing ? "the documented" : "no sticky"} routing`, async (t) => {
    const replicas = await Promise.all([1, 2].map(() => listen(fixture, { args: ["http"] })));
    t.after(() => Promise.all(replicas.map((replica) => replica.close())));
    const nginx = await startNginx(await scratch(), replicas, routing);
    t.after(nginx.close);
    const options = {
      version,
      headers: { Authorization: "Bearer admin" },
      elicit: () => ({ action: "accept", content: {} }),
    };
    const mcp = await connectHttp(`${nginx.url}tenants/4/mcp`, options);
    t.after(() => mcp.close());
    for (const reason of ["a", "b", "c"])
      assert.equal(await bare(mcp, "close_account", { reason }), `closed 4: ${reason}`);
  });
}
