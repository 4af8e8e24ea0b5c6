// Starts examples/review, and makes tokens for it.
import { createHmac, randomBytes } from "node:crypto";
import { mkdtemp } from "node:fs/promises";
import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { binary, run } from "./cli.mjs";
import { listen } from "./mcp.mjs";

export const review = binary("review");
const SECRET = randomBytes(32).toString("hex");

export const READ = "comments:read";
export const WRITE = "comments:write";

export const bearer = (token) => ({ Authorization: `Bearer ${token}` });

/** A directory that lasts as long as this process. */
export async function scratch() {
  const dir = await mkdtemp(join(tmpdir(), "review-"));
  process.on("exit", () => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** Servers started in one directory share a database. `token(name, ...scopes)` runs the example's own command. */
export async function startReview(dir, settings = {}) {
  const env = { ADDRESS: "127.0.0.1:0", DATABASE: join(dir, "review.sqlite"), TOKEN_SECRET: SECRET, ...settings };
  const server = await listen(review, { env });
  async function token(...args) {
    const { stdout } = await run(review, ["token", ...args], { env: { ...env, ADDRESS: new URL(server.url).host } });
    return stdout.trim();
  }
  return { ...server, token };
}

/** A token as another program would make it. Unless the claims say otherwise, it lasts an hour. */
export function sign(claims, { secret = SECRET, alg = "HS256" } = {}) {
  const parts = [{ alg }, { exp: Math.floor(Date.now() / 1000) + 3600, ...claims }];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${signed}.${alg === "none" ? "" : createHmac("sha256", secret).update(signed).digest("base64url")}`;
}

/** Calls a tool as `remote()` does, and gives the response. */
export function post(url, token, tool, input = {}) {
  return fetch(url, {
    method: "POST",
    headers: {
      "Content-Type": "application/json",
      "Webmcp-Tool": tool,
      Origin: new URL(url).origin,
      ...(token && bearer(token)),
    },
    body: JSON.stringify(input),
  });
}

/** Adds a comment, and gives its id. */
export async function addComment(url, token, context) {
  const comment = { context, file: "a.rs", line: 1, text: "Rename this." };
  return (await (await post(`${url}tools/workspace`, token, "add_comment", comment)).json()).result;
}

/** Runs SQL on the servers' database, and gives the rows. */
export function query(dir, sql) {
  using database = new DatabaseSync(join(dir, "review.sqlite"), { returnArrays: true, timeout: 5000 });
  return database.prepare(sql).all();
}
